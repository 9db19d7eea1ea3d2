#include "report/compare/gate.h"

#include "base/text.h"

static const char *const figure_names[] = {"cpu", "wall", "memory"};

// Returns a bit for each figure, and one more for a word that is none.
static unsigned chosen_figures(struct hp_gate gate)
{
    HP_AUTO_FREE char *words = hp_strdup(gate.figures ? gate.figures : "cpu,wall");
    unsigned chosen = 0;
    for (char *rest = words, *word; (word = strsep(&rest, ","));) {
        size_t figure = 0;
        for (word = hp_trim(word);
             figure < HP_COUNT(figure_names) && strcasecmp(word, figure_names[figure]) != 0;)
            figure++;
        chosen |= 1U << figure;
    }
    return chosen;
}

struct hp_error *hp_gate_check(struct hp_gate gate)
{
    if (gate.figures && isnan(gate.fail_above_pct))
        return hp_error_create(HP_ERROR_USAGE, "{gate} needs {fail_above}");
    return chosen_figures(gate) >> HP_COUNT(figure_names)
               ? hp_error_create(
                     HP_ERROR_USAGE,
                     "{gate} takes cpu, wall or memory, or several with commas, not '%s'",
                     gate.figures)
               : NULL;
}

bool hp_gate_fails(struct hp_gate gate, const struct hp_run_comparison *comparison, bool b_failed,
                   hp_notes *notes)
{
    if (isnan(gate.fail_above_pct))
        return false;
    const struct hp_change *changes[] = {&comparison->total, &comparison->wall,
                                         &comparison->memory};
    const char *titles[] = {comparison->in_seconds ? "CPU time" : "the total", "wall time",
                            "peak memory"};
    size_t before = notes->count;
    bool blind = false;
    if (b_failed)
        hp_warn(notes, HP_NOTE_GATE_FAILED, "Failed: the program failed in B.");
    for (size_t i = 0; i < HP_COUNT(changes); i++) {
        const struct hp_change *change = changes[i];
        if (!(chosen_figures(gate) >> i & 1))
            continue;
        if (change->verdict == HP_REGRESSED &&
            change->b > change->a * (1 + gate.fail_above_pct / 100))
            hp_warn(notes, HP_NOTE_GATE_FAILED, "Failed: %s grew by more than the limit of %g%%.",
                    titles[i], gate.fail_above_pct);
        blind |= gate.figures && change->verdict == HP_VERDICT_UNKNOWN;
    }
    bool fails = notes->count > before;
    if (blind)
        hp_warn(
            notes, HP_NOTE_NOISE_UNKNOWN,
            "A figure that the gate was to check is not known for both runs, and was not checked.");
    return fails;
}
