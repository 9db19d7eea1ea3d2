#include "tma/study.h"

#include <string.h>

#include "tma/tree.h"

struct hp_tma_study {
    struct hp_cpu cpu;
    struct hp_tma_core_study cores[HP_MOST_CORE_PMUS];
    size_t core_count;
    const char *unknown_pmu; // one without a model, or NULL
    hp_counter_groups groups;
};

static struct hp_error *require_a_root(const struct hp_tma_core_study *core)
{
    struct hp_tma_lack missing = {"every group of events", "is refused by the kernel"};
    HP_EACH (metric, core->model->metrics) {
        if (metric->level != 1)
            continue;
        struct hp_tma_binding *binding = core->plan.binding;
        struct hp_tma_lack own =
            hp_tma_bind(binding, hp_tma_binding_formula(binding, metric))->missing;
        if (own.name)
            missing = own;
        else if (core->sets.count)
            return NULL;
    }
    return hp_error_create(HP_ERROR_UNSUPPORTED, "the top-down tree of %s cannot be counted: %s %s",
                           core->model->title, missing.name, missing.obstacle);
}

struct hp_error *hp_tma_study_create(const struct hp_cpu *cpu, struct hp_tma_request request,
                                     struct hp_tma_study **out)
{
    HP_AUTO(hp_tma_study) struct hp_tma_study *study = HP_NEW(struct hp_tma_study);
    study->cpu = *cpu;
    for (size_t i = 0; i < cpu->pmu_count; i++) {
        const char *model = hp_tma_model_for(cpu->id, cpu->pmus[i].name);
        if (!model) {
            study->unknown_pmu = cpu->pmus[i].name;
            continue;
        }
        struct hp_tma_core_study *core = &study->cores[study->core_count++];
        *core = (struct hp_tma_core_study){
            .cpu = &study->cpu, .pmu = &study->cpu.pmus[i], .request = request};
        HP_TRY(hp_tma_core_study_init(core, model, &study->groups));
    }
    if (!study->core_count)
        return hp_error_create(HP_ERROR_UNSUPPORTED,
                               "hotprof has no top-down model of this CPU: %s (%s)", cpu->id,
                               cpu->name);
    HP_TRY(require_a_root(&study->cores[0]));
    *out = HP_MOVE(study);
    return NULL;
}

void hp_tma_study_destroy(struct hp_tma_study *study)
{
    if (!study)
        return;
    for (size_t i = 0; i < study->core_count; i++)
        hp_tma_core_study_deinit(&study->cores[i]);
    free(study->groups.items);
    free(study);
}

hp_counter_groups *hp_tma_study_groups(struct hp_tma_study *study)
{
    return &study->groups;
}

// The vendors' lists do not say what an event counts, but its name does. A wrong guess costs
// precision or interrupts, and shifts no value.
static double pace_of(const struct hp_tma_event *event)
{
    static const struct {
        const char *part;
        double pace;
    } kinds[] = {
        {"SLOTS", 4},         {"TOPDOWN", 4},     {"MISP", 1 / 32.0},       {"CLEARS", 1 / 32.0},
        {"resync", 1 / 32.0}, {"XCLK", 1 / 64.0}, {"ONE_THREAD", 1 / 64.0}, {"CYCLES", 1},
        {"UOPS", 4},          {"_ops", 4},        {"op_disp", 4},           {"per_slot", 4},
        {"BUBBLES.CORE", 4},
    };
    const uint64_t counts_cycles = 0xff000000; // by a threshold
    for (size_t i = 0; i < HP_COUNT(kinds) && !(event->config & counts_cycles); i++)
        if (strcasestr(event->name, kinds[i].part))
            return kinds[i].pace;
    return 1;
}

hp_tma_sampled_events hp_tma_study_events(const struct hp_tma_study *study)
{
    hp_tma_sampled_events events = {0};
    for (const struct hp_tma_core_study *core = study->cores;
         core < study->cores + study->core_count; core++) {
        const struct hp_tma_definitions *definitions = core->model->definitions;
        HP_EACH (set, core->sets) {
            size_t group = core->first_group + (set - core->sets.items);
            struct hp_tma_lineup lineup;
            hp_tma_line_up(definitions, set, &lineup);
            for (size_t i = 0; i < lineup.count; i++) {
                const struct hp_tma_event *event = &definitions->events.items[lineup.events[i]];
                HP_PUSH(events, {{core->pmu->name, core->model->name, event->name, core->pmu->smt,
                                  .group = group},
                                 study->groups.items[group].attrs[i],
                                 pace_of(event)});
            }
        }
    }
    return events;
}

static const struct hp_tma_core_study *busiest_core(const struct hp_tma_study *study)
{
    const struct hp_tma_core_study *busiest = study->cores;
    // Counters of the whole system run on idle CPUs too, so their time says nothing.
    for (size_t i = 1; i < study->core_count && !busiest->request.system_wide; i++)
        if (hp_tma_core_seconds(&study->cores[i], &study->groups) >
            hp_tma_core_seconds(busiest, &study->groups))
            busiest = &study->cores[i];
    return busiest;
}

struct hp_topdown *hp_tma_study_conclude(const struct hp_tma_study *study, double wall_seconds,
                                         hp_notes *notes)
{
    const struct hp_tma_core_study *busiest = busiest_core(study);
    struct hp_topdown *topdown = HP_NEW(struct hp_topdown);
    topdown->level = busiest->request.level;
    topdown->cpu_id = hp_intern(&topdown->strings, study->cpu.id);
    topdown->user_only = study->cpu.user_only;
    hp_tma_add_tree(busiest, &study->groups, wall_seconds, topdown, notes);
    for (size_t i = 0; i < study->core_count; i++)
        if (&study->cores[i] != busiest)
            hp_tma_add_tree(&study->cores[i], &study->groups, wall_seconds, topdown, notes);

    if (study->unknown_pmu)
        hp_warn(notes, HP_NOTE_TOPDOWN_MISSING,
                "Top-down leaves out the time on %s: hotprof has no model of those cores.",
                study->unknown_pmu);
    if (hp_tma_core_seconds(busiest, &study->groups) == 0)
        hp_fix(
            hp_warn(
                notes, HP_NOTE_TOPDOWN_MISSING,
                "There is no top-down tree, because the target did not run while it was measured."),
            "measure it under load");
    return topdown;
}
