#include "tma/tree_json.h"

#include <math.h>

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

static void explain_absence(cJSON *row, const struct hp_tma_value *value, const char *idleness)
{
    if (idleness)
        hp_json_add_string(row, "reason", idleness);
    else if (value->missing.name)
        hp_json_add_format(row, "reason", "%s %s", value->missing.name, value->missing.obstacle);
    else
        hp_json_add_string(row, "reason", "its formula divides by a count that was zero");
}

static void qualify(cJSON *row, const struct hp_tma_model *model, const struct hp_tma_value *value)
{
    hp_json_add_rounded(row, "counted_pct", 100 * value->share, 1);
    if (model->estimate)
        hp_json_add_string(row, "note", "an estimate");
    else if (value->assumes_latency)
        hp_json_add_string(row, "note", "uses the vendor's typical latencies, not measured ones");
    else if (value->replaced.name)
        hp_json_add_format(row, "note", "derived from other events, because %s %s",
                           value->replaced.name, value->replaced.obstacle);
}

// `idleness` is the reason for every absent value, unless it is NULL.
static void add_metrics(const struct hp_tma_core_study *core,
                        const struct hp_tma_readings *readings, const char *idleness, cJSON *rows)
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
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", metric->name);
        hp_json_add_string(row, "path", metric->path);
        hp_json_add_number(row, "level", metric->level);
        hp_json_add_rounded(row, "value", values[i], 6);
        hp_json_add_string(row, "unit", metric->unit);
        if (isnan(values[i])) {
            explain_absence(row, &results[i], idleness);
            continue;
        }
        double over = hp_tma_over_threshold(model, values, metric);
        if (!isnan(over))
            hp_json_add_bool(row, "over_threshold", over != 0);
        qualify(row, model, &results[i]);
    }
}

static void warn(const struct hp_tma_core_study *core, double seconds, double least_share,
                 cJSON *warnings)
{
    const struct hp_tma_model *model = core->model;
    if (model->estimate)
        hp_json_add_format(warnings, NULL, "top-down on %s is an estimate, of level 1 only: %s",
                           model->title, model->estimate);
    if (least_share == 0)
        hp_json_add_format(warnings, NULL,
                           "on %s, some of the %zu groups of counters never ran, so their metrics "
                           "are missing; measure for longer or at a lower level, or stop other "
                           "programs that use the counters",
                           model->title, core->sets.count);
    else if (least_share < 0.9 && least_share * seconds < STEADY_SECONDS)
        hp_json_add_format(warnings, NULL,
                           "on %s, %zu groups of counters took turns and some had only %.1f ms, so "
                           "values are rough; measure for longer or at a lower level",
                           model->title, core->sets.count, least_share * seconds * 1000);
}

void hp_tma_add_tree(const struct hp_tma_core_study *core, const hp_counter_groups *groups,
                     double wall_seconds, cJSON *tree, cJSON *warnings)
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

    hp_json_add_string(tree, "pmu", core->pmu->name);
    hp_json_add_string(tree, "model", core->model->name);
    hp_json_add_string(tree, "model_title", core->model->title);
    if (core->model->estimate)
        hp_json_add_string(tree, "estimate", core->model->estimate);
    hp_json_add_rounded(tree, "core_seconds", seconds, 6);
    hp_json_add_number(tree, "groups", core->sets.count);
    hp_json_add_rounded(tree, "counted_pct", seconds > 0 ? 100 * least_share : NAN, 1);
    add_metrics(core, &readings, idleness, hp_json_add_array(tree, "metrics"));
    if (seconds > 0)
        warn(core, seconds, least_share, warnings);
    free(readings.tallies.items);
}
