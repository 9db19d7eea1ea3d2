#include "report/topdown/probes.h"

#include "base/text.h"
#include "report/topdown/slot_map.h"

enum {
    LEAST_SAMPLES = 100,
    LEAST_LEAD_PCT = 10, // of a function in its own node, over the other function
};

static const char *name_of(const struct hp_profile *profile, uint32_t frame)
{
    return profile->functions.items[profile->frames.items[frame].function].name;
}

static void judge_callers(const struct hp_run *run, struct hp_probe *probe)
{
    const struct hp_profile *profile = run->profile;
    double all = 0, right = 0, cut = 0;
    HP_AUTO_VEC hp_index_vec frames = {0};
    HP_EACH (sample, profile->samples) {
        hp_profile_expand(profile, sample->stack, &frames);
        const char *leaf = name_of(profile, frames.items[0]);
        if (!hp_starts_with(leaf, "leaf_") || hp_ends_with(leaf, "_caller"))
            continue;
        HP_AUTO_FREE char *caller = hp_format("%s_caller", leaf);
        all += sample->count;
        cut += frames.count == 1 ? sample->count : 0;
        right += frames.count > 1 && hp_equal(name_of(profile, frames.items[1]), caller)
                     ? sample->count
                     : 0;
    }
    snprintf(probe->found, sizeof(probe->found),
             "%.0f samples of %s: %.0f right, %.0f cut, %.0f false", all,
             profile->events.items[0].name, right, cut, all - right - cut);
    probe->verdict = all > right + cut     ? HP_PROBE_UNEXPECTED
                     : all < LEAST_SAMPLES ? HP_PROBE_NOT_MEASURED
                                           : HP_PROBE_AS_EXPECTED;
}

// Had the samples smeared, both functions would have the same values.
static void judge_function(const hp_tma_estimates *own, const hp_tma_estimates *other,
                           struct hp_probe *probe)
{
    const struct hp_tma_estimate *ours = hp_tma_estimate_named(own, probe->expected),
                                 *theirs = hp_tma_estimate_named(other, probe->expected);
    HP_AUTO_FREE char *values = NULL;
    HP_EACH (node, *own)
        hp_append(&values, isnan(node->value) ? "%s%s -" : "%s%s %.0f (%.0f to %.0f)",
                  values ? ", " : "", node->metric->name, node->value, node->low, node->high);
    snprintf(probe->found, sizeof(probe->found), "%s", values ? values : "too few samples");
    if (ours && theirs)
        probe->verdict = !ours->is_unreliable && ours->low > theirs->high &&
                                 ours->value >= theirs->value + LEAST_LEAD_PCT
                             ? HP_PROBE_AS_EXPECTED
                             : HP_PROBE_UNEXPECTED;
}

static void judge_functions(const struct hp_run *run, struct hp_probe pair[2])
{
    HP_SCOPED(hp_selection_deinit)
    struct hp_selection selection = hp_select(run, (struct hp_choice){0});
    HP_SCOPED(hp_notes_deinit) hp_notes notes = {0};
    struct hp_slot_map *slots = hp_slot_map_create(&selection, &notes);
    hp_tma_estimates nodes[2] = {{0}};
    HP_EACH (function, run->profile->functions)
        for (int i = 0; i < 2; i++)
            if (hp_equal(function->name, pair[i].name) && !nodes[i].items)
                nodes[i] = hp_slot_map_of_function(slots, function - run->profile->functions.items);
    for (int i = 0; i < 2; i++)
        judge_function(&nodes[i], &nodes[!i], &pair[i]);
    free(nodes[0].items);
    free(nodes[1].items);
    hp_slot_map_destroy(slots);
}

struct hp_probes hp_probes_judge(const struct hp_checkup *checkup)
{
    struct hp_probes probes = {{{"precise_callers", .expected = "no false caller"},
                                {"waits_for_memory", .expected = "Backend_Bound"},
                                {"mispredicts", .expected = "Bad_Speculation"}}};
    for (size_t i = 0; i < HP_COUNT(probes.each); i++) {
        const struct hp_error *obstacle = (i ? checkup->functions : checkup->callers).obstacle;
        snprintf(probes.each[i].found, sizeof(probes.each[i].found), "%s",
                 obstacle ? obstacle->message : "");
    }
    if (checkup->callers.run)
        judge_callers(checkup->callers.run, probes.each);
    if (checkup->functions.run)
        judge_functions(checkup->functions.run, probes.each + 1);
    return probes;
}
