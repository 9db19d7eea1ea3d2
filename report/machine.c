#include "report/machine.h"

#include "report/figures.h"
#include "report/topdown/kernels.h"
#include "report/topdown/probes.h"

struct machine {
    struct hp_answer answer;
    struct hp_checkup checkup;
    bool verified, all_landed;
    struct hp_landings landings;
    struct hp_probes probes;
};

static const char *const verdict_names[] = {"not_measured", "as_expected", "unexpected"};

static enum hp_probe_verdict verdict_of(const struct hp_landing *landing)
{
    return landing->as_expected ? HP_PROBE_AS_EXPECTED
           : landing->found     ? HP_PROBE_UNEXPECTED
                                : HP_PROBE_NOT_MEASURED;
}

static void add_obstacle(const struct hp_error *error, const struct hp_view *view, cJSON *object)
{
    hp_json_add_string(object, "cause", error ? error->message : NULL);
    hp_add_phrase(object, "fix", view, error ? error->hint : NULL);
}

static void add_landing(const struct hp_landing *landing, const struct hp_view *view, cJSON *row)
{
    const struct hp_bench_result *benchmark = landing->benchmark;
    hp_json_add_string(row, "name", landing->name);
    hp_json_add_format(row, "expected", "%s.%s", landing->root, landing->child);
    hp_json_add_string(row, "found", landing->found ? landing->found->path : NULL);
    hp_json_add_number(row, "found_pct", landing->found ? landing->found->value : NAN);
    hp_json_add_string(row, "verdict", verdict_names[verdict_of(landing)]);
    hp_json_add_string(row, "model",
                       benchmark && benchmark->topdown ? benchmark->topdown->trees.items[0].model
                                                       : NULL);
    hp_add_phrase(row, "reason", view, benchmark ? benchmark->reason : NULL);
}

static void add_json(const void *self, struct hp_view *view, cJSON *json)
{
    const struct machine *machine = self;
    hp_json_add_number(json, "uid", machine->checkup.uid);
    hp_json_add_number(json, "perf_event_paranoid", machine->checkup.paranoid_level);
    cJSON *rows = hp_json_add_array(json, "checks");
    HP_EACH (check, machine->checkup.checks) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", check->name);
        hp_json_add_string(row, "title", check->title);
        hp_json_add_bool(row, "ok", !check->obstacle);
        add_obstacle(check->obstacle, view, row);
    }
    if (!machine->verified)
        return;
    cJSON *verify = hp_json_add_object(json, "verify");
    rows = hp_json_add_array(verify, "kernels");
    for (size_t i = 0; i < HP_COUNT(machine->landings.each); i++)
        add_landing(&machine->landings.each[i], view, hp_json_add_object(rows, NULL));
    rows = hp_json_add_array(verify, "probes");
    for (size_t i = 0; i < HP_COUNT(machine->probes.each); i++) {
        const struct hp_probe *probe = &machine->probes.each[i];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", probe->name);
        hp_json_add_string(row, "expected", probe->expected);
        hp_json_add_string(row, "found", probe->found);
        hp_json_add_string(row, "verdict", verdict_names[probe->verdict]);
    }
    hp_json_add(verify, "machine", cJSON_Duplicate(machine->checkup.machine, true));
    hp_json_add_bool(verify, "ok", machine->all_landed);
    add_obstacle(machine->checkup.kernels.obstacle, view, verify);
    hp_add_notes(verify, &machine->answer.notes, view);
}

static void write_obstacle(const struct hp_error *error, int indent, struct hp_view *view)
{
    if (!error)
        return;
    HP_AUTO_FREE char *why = hp_format("%*swhy: ", indent, ""),
                      *how = hp_format("%*sfix: ", indent, ""),
                      *fix = hp_word(&view->wording, error->hint);
    hp_write_wrapped(view, why, "%s", error->message);
    if (*fix)
        hp_write_wrapped(view, how, "%s", fix);
}

static void write_landings(const struct machine *machine, struct hp_view *view)
{
    hp_print(view, "\nDoes each kernel land in the top-down node that it should?\n");
    HP_SCOPED(hp_table_deinit)
    struct hp_table table = hp_table_titled("llll", "|kernel|expected|found");
    for (size_t i = 0; i < HP_COUNT(machine->landings.each); i++) {
        const struct hp_landing *landing = &machine->landings.each[i];
        HP_AUTO_FREE char *reason =
            hp_word(&view->wording, landing->benchmark ? landing->benchmark->reason : NULL);
        hp_table_add(&table, landing->as_expected ? HP_INK_GREEN : HP_INK_YELLOW,
                     landing->as_expected ? "yes"
                     : landing->found     ? "no"
                                          : "?");
        hp_table_add(&table, HP_INK_PLAIN, "%s|%s.%s", landing->name, landing->root,
                     landing->child);
        if (landing->found)
            hp_table_add(&table, HP_INK_PLAIN, "%s %.0f%%", landing->found->path,
                         landing->found->value);
        else
            hp_table_add(&table, HP_INK_PLAIN, *reason ? "not measured: %s" : "not measured",
                         reason);
    }
    hp_table_write(&table, view);
    write_obstacle(machine->checkup.kernels.obstacle, 2, view);
}

static void write_probes(const struct machine *machine, struct hp_view *view)
{
    static const char *const marks[] = {"?", "yes", "no"};
    hp_print(view,
             "\nDo precise samples keep true callers, and short functions their own top-down?\n");
    for (size_t i = 0; i < HP_COUNT(machine->probes.each); i++) {
        const struct hp_probe *probe = &machine->probes.each[i];
        hp_ink_print(view, probe->verdict == HP_PROBE_AS_EXPECTED ? HP_INK_GREEN : HP_INK_YELLOW,
                     "  %-4s", marks[probe->verdict]);
        hp_print(view, " %s: %s%s\n", probe->name, i ? "the higher " : "", probe->expected);
    }
}

static void write_bug_report(const struct machine *machine, struct hp_view *view)
{
    hp_print(view, "\nTo paste into a bug report:\n");
    hp_print(view, "\n```\n");
    HP_EACH_JSON (fact, machine->checkup.machine)
        hp_print(view, "%s: %s\n", fact->string, fact->valuestring);
    hp_print(view, "perf_event_paranoid: %d%s\n", machine->checkup.paranoid_level,
             machine->checkup.uid ? "" : ", as root");
    for (size_t i = 0; i < HP_COUNT(machine->landings.each); i++) {
        const struct hp_landing *landing = &machine->landings.each[i];
        hp_print(view, "%s: %s", landing->name, verdict_names[verdict_of(landing)]);
        if (landing->found)
            hp_print(view, ": %s %.0f", landing->found->path, landing->found->value);
        hp_print(view, "\n");
    }
    for (size_t i = 0; i < HP_COUNT(machine->probes.each); i++) {
        const struct hp_probe *probe = &machine->probes.each[i];
        hp_print(view, "%s: %s: %s\n", probe->name, verdict_names[probe->verdict], probe->found);
    }
    hp_print(view, "```\n");
}

static void write_text(const void *self, struct hp_view *view)
{
    const struct machine *machine = self;
    hp_print(view, "As uid %u, at kernel.perf_event_paranoid=%d, hotprof can:\n",
             machine->checkup.uid, machine->checkup.paranoid_level);
    HP_EACH (check, machine->checkup.checks) {
        hp_ink_print(view, check->obstacle ? HP_INK_YELLOW : HP_INK_GREEN, "  %-4s",
                     check->obstacle ? "no" : "yes");
        hp_print(view, " %s\n", check->title);
        write_obstacle(check->obstacle, 9, view);
    }
    if (!machine->verified)
        return;
    write_landings(machine, view);
    write_probes(machine, view);
    write_bug_report(machine, view);
}

static void deinit(void *self)
{
    hp_checkup_deinit(&((struct machine *)self)->checkup);
}

struct hp_answer *hp_machine_answer(struct hp_checkup checkup)
{
    static const struct hp_answer_kind kind = {
        .json = add_json, .text = write_text, .deinit = deinit};
    struct hp_answer *answer;
    struct machine *machine = hp_answer_create(&kind, sizeof(*machine), &answer);
    machine->checkup = checkup;
    machine->verified = checkup.machine;
    machine->probes = hp_probes_judge(&checkup);
    machine->landings =
        hp_kernels_judge(checkup.kernels.run ? checkup.kernels.run->benchmarks : NULL);
    machine->all_landed = true;
    for (size_t i = 0; i < HP_COUNT(machine->landings.each); i++)
        machine->all_landed &= machine->landings.each[i].as_expected;
    // Many guests have no precise events, which is no fault of the model.
    for (size_t i = 0; i < HP_COUNT(machine->probes.each); i++)
        machine->all_landed &= machine->probes.each[i].verdict != HP_PROBE_UNEXPECTED;
    if (checkup.kernels.run)
        hp_notes_merge(&answer->notes, "", &checkup.kernels.run->notes);
    answer->failed =
        checkup.checks.items[0].obstacle || (machine->verified && !machine->all_landed);
    return answer;
}
