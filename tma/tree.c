#include "tma/tree.h"

#include "base/stats.h"
#include "tma/evaluate.h"

// Groups take turns every few milliseconds, so less than this is only a handful of turns.
#define STEADY_SECONDS 0.02

double hp_tma_core_seconds(const struct hp_tma_core_study *core, const hp_counter_groups *groups)
{
    return core->sets.count ? groups->items[core->first_group].wanted_seconds : 0;
}

static double share_of(const struct hp_counter_group *group)
{
    return group->wanted_seconds > 0 ? fmin(group->running_seconds / group->wanted_seconds, 1) : 0;
}

// Returns the least share of any group.
static double take_readings(const struct hp_tma_core_study *core, const hp_counter_groups *groups,
                            struct hp_tma_readings *readings)
{
    double least = core->sets.count ? 1 : 0;
    for (size_t i = 0; i < core->sets.count; i++) {
        const struct hp_counter_group *group = &groups->items[core->first_group + i];
        struct hp_tma_tally tally = {.share = share_of(group)};
        struct hp_tma_lineup lineup;
        hp_tma_line_up(core->model->definitions, &core->sets.items[i], &lineup);
        for (size_t n = 0; n < lineup.count; n++) {
            hp_tma_set_add(&tally.events, lineup.events[n]);
            tally.counts[lineup.events[n]] = group->values[n];
        }
        least = fmin(least, tally.share);
        if (tally.share > 0)
            HP_PUSH(readings->tallies, tally);
    }
    return least;
}

static char *explain_absence(const struct hp_tma_value *value)
{
    return value->missing.name ? hp_format("%s %s", value->missing.name, value->missing.obstacle)
                               : hp_strdup("its formula divides by a count that was zero");
}

// NULL if the value rests on no assumption.
static char *qualify(const struct hp_tma_model *model, const struct hp_tma_value *value)
{
    if (model->estimate)
        return hp_strdup("an estimate");
    if (value->assumes_latency)
        return hp_strdup("uses the vendor's typical latencies, not measured ones");
    return value->replaced.name ? hp_format("derived from other events, because %s %s",
                                            value->replaced.name, value->replaced.obstacle)
                                : NULL;
}

// `idleness` is the reason for every absent value, unless it is NULL.
static void add_metrics(const struct hp_tma_core_study *core,
                        const struct hp_tma_readings *readings, const char *idleness,
                        struct hp_string_table *strings, struct hp_topdown_tree *tree)
{
    const struct hp_tma_model *model = core->model;
    HP_AUTO_FREE struct hp_tma_value *results = hp_alloc(model->metrics.count, sizeof(*results));
    HP_AUTO_FREE double *values = hp_alloc(model->metrics.count, sizeof(*values));
    for (size_t i = 0; i < model->metrics.count; i++) {
        const struct hp_tma_metric *metric = &model->metrics.items[i];
        results[i].value = NAN;
        if (hp_tma_plan_covers(&core->plan, metric) && !idleness)
            results[i] = hp_tma_evaluate(core->plan.binding, readings, metric);
        values[i] = results[i].value;
    }

    for (size_t i = 0; i < model->metrics.count; i++) {
        const struct hp_tma_metric *metric = &model->metrics.items[i];
        if (!hp_tma_plan_covers(&core->plan, metric))
            continue;
        bool absent = isnan(values[i]);
        HP_AUTO_FREE char *remark =
            absent ? explain_absence(&results[i]) : qualify(model, &results[i]);
        double over = absent ? NAN : hp_tma_over_threshold(model, values, metric);
        HP_PUSH(tree->metrics,
                {.name = hp_intern(strings, metric->name),
                 .path = hp_intern(strings, metric->path),
                 .unit = hp_intern(strings, metric->unit),
                 .level = metric->level,
                 .value = hp_round(values[i], 6),
                 .reason = absent ? hp_intern(strings, idleness ? idleness : remark) : NULL,
                 .over_threshold = over,
                 .counted_pct = absent ? NAN : hp_round(100 * results[i].share, 1),
                 .note = !absent && remark ? hp_intern(strings, remark) : NULL});
    }
}

// Where all groups ran, nothing else would say why.
static void warn_of_empty_root(const struct hp_topdown_tree *tree, hp_notes *notes)
{
    HP_EACH (metric, tree->metrics) {
        if (metric->level == 1 && metric->reason) {
            hp_warn(notes, HP_NOTE_TOPDOWN_MISSING, "On %s, %s of level 1 is missing: %s.",
                    tree->model_title, metric->name, metric->reason);
            return;
        }
    }
}

static void warn(const struct hp_tma_core_study *core, double seconds, double least_share,
                 hp_notes *notes)
{
    const struct hp_tma_model *model = core->model;
    if (model->estimate)
        hp_warn(notes, HP_NOTE_TOPDOWN_ESTIMATE,
                "Top-down on %s is an estimate, of level 1 only: %s.", model->title,
                model->estimate);
    if (core->pmu->is_unknown_to_kernel)
        hp_fix(hp_warn(notes, HP_NOTE_TOPDOWN_UNRELIABLE,
                       "This kernel is older than %s, and may put events on counters that cannot "
                       "count them.",
                       model->title),
               "use a newer kernel");
    if (least_share == 0)
        hp_fix(
            hp_warn(notes, HP_NOTE_TOPDOWN_MISSING,
                    "On %s, some of the %zu groups of counters never ran, so their metrics are "
                    "missing.",
                    model->title, core->sets.count),
            "measure for longer or at a lower level, or stop other programs that use the counters");
    else if (least_share < 0.9 && least_share * seconds < STEADY_SECONDS)
        hp_fix(hp_warn(notes, HP_NOTE_TOPDOWN_ROUGH,
                       "On %s, %zu groups of counters took turns and some had only %.1f ms, so "
                       "values are rough.",
                       model->title, core->sets.count, least_share * seconds * 1000),
               "measure for longer or at a lower level");
}

void hp_tma_add_tree(const struct hp_tma_core_study *core, const hp_counter_groups *groups,
                     double wall_seconds, struct hp_topdown *topdown, hp_notes *notes)
{
    struct hp_tma_readings readings = {
        .constants = {[HP_TMA_SMT_ON] = core->pmu->smt,
                      [HP_TMA_CPU_COUNT] = core->pmu->cpu_count,
                      [HP_TMA_MILLISECONDS] = wall_seconds * 1000,
                      [HP_TMA_TSC_TICKS] = wall_seconds * core->cpu->tsc_hz}};
    double least_share = take_readings(core, groups, &readings);
    double seconds = hp_tma_core_seconds(core, groups);
    const char *idleness = seconds > 0 || !core->sets.count ? NULL
                           : core->cpu->pmu_count > 1
                               ? "the target did not run on this kind of core"
                               : "the target did not run while it was measured";
    struct hp_string_table *strings = &topdown->strings;
    struct hp_topdown_tree tree = {
        .pmu = hp_intern(strings, core->pmu->name),
        .model = hp_intern(strings, core->model->name),
        .model_title = hp_intern(strings, core->model->title),
        .estimate = core->model->estimate ? hp_intern(strings, core->model->estimate) : NULL,
        .core_seconds = hp_round(seconds, 6),
        .groups = core->sets.count,
        .counted_pct = seconds > 0 ? hp_round(100 * least_share, 1) : NAN,
    };
    add_metrics(core, &readings, idleness, strings, &tree);
    HP_PUSH(topdown->trees, tree);
    if (seconds > 0)
        warn(core, seconds, least_share, notes);
    if (!idleness && (least_share > 0 || !core->sets.count))
        warn_of_empty_root(&tree, notes);
    free(readings.tallies.items);
}
