// `hotprof compare`: finds the two runs, and hands them to the comparison that fits both.
#include "base/text.h"
#include "measure/runs.h"
#include "report/compare/comparison.h"
#include "report/run/report.h"

static const struct hp_param run_a = {.name = "run_a",
                                      .positional = true,
                                      .placeholder = "RUN_A",
                                      .help = "the run before: an id or a unique prefix"};
static const struct hp_param run_b = {.name = "run_b",
                                      .positional = true,
                                      .placeholder = "RUN_B",
                                      .help = "the run after; by default the last"};
static const struct hp_param label_a = {.name = "label_a",
                                        .type = HP_PARAM_LABELS,
                                        .placeholder = "KEY=VALUE",
                                        .help = "take as A the newest run with these labels"};
static const struct hp_param label_b = {.name = "label_b",
                                        .type = HP_PARAM_LABELS,
                                        .placeholder = "KEY=VALUE",
                                        .help = "take as B the newest run with these labels"};
static const struct hp_param by = {
    .name = "by",
    .choices = (const char *const[]){"hotspots", "topdown", "bench", NULL},
    .placeholder = "WHAT",
    .help = "compare hotspots, topdown or bench; by default what both runs have",
};
static const struct hp_param threshold = {
    .name = "threshold",
    .type = HP_PARAM_NUMBER,
    .fallback = "1",
    .most = 100,
    .placeholder = "PCT",
    .help = "ignore changes smaller than this",
};
static const struct hp_param fail_above = {
    .name = "fail_above",
    .type = HP_PARAM_NUMBER,
    .placeholder = "PCT",
    .help = "exit with status 1 if B is clearly worse than A, and by more than this",
};

// The comparison that the call names, or else the first that applies; NULL if there is none.
static const struct hp_comparison *choose(const struct hp_call *call,
                                          const struct hp_result *result)
{
    const char *wanted = hp_json_string(call->args, by.name);
    const struct hp_comparison *best = NULL;
    HP_EACH_REGISTERED (hp_comparison, entry) {
        const struct hp_comparison *comparison = *entry;
        if ((!wanted || hp_equal(wanted, comparison->name)) &&
            (!best || comparison->order < best->order) && comparison->applies(result->baseline) &&
            comparison->applies(result->run))
            best = comparison;
    }
    return best;
}

static struct hp_error *load(const struct hp_call *call, const char *name,
                             const struct hp_param *labels, struct hp_run **out)
{
    struct hp_run_filter filter = hp_runs_filter(call->args);
    filter.labels = hp_json_get(call->args, labels->name);
    return hp_runs_load(call, name, &filter, out);
}

static struct hp_error *load_both(const struct hp_call *call, struct hp_result *result)
{
    const char *a = hp_json_string(call->args, run_a.name),
               *b = hp_json_string(call->args, run_b.name);
    bool labelled_a = hp_json_get(call->args, label_a.name),
         labelled_b = hp_json_get(call->args, label_b.name);
    if ((a && labelled_a) || (b && labelled_b))
        return hp_error_create(HP_ERROR_USAGE,
                               "give each run by its id or by its labels, not both");
    if (!a && !(labelled_a && labelled_b))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "two runs are needed"),
            "give RUN_A RUN_B (`hotprof list` shows ids), or both --label-a and --label-b");
    HP_TRY(hp_error_context(load(call, a, &label_a, &result->baseline), "A"));
    return hp_error_context(load(call, b, &label_b, &result->run), "B");
}

static struct hp_error *compare(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(load_both(call, result));
    const struct hp_comparison *comparison = choose(call, result);
    const char *wanted = hp_json_string(call->args, by.name);
    if (!comparison)
        return hp_error_hint(
            hp_error_create(HP_ERROR_FAILED,
                            "runs %.8s (%s) and %.8s (%s) have no %s results in common",
                            result->baseline->id, result->baseline->kind, result->run->id,
                            result->run->kind, wanted ? wanted : "kind of"),
            "both need samples, top-down values or benchmarks; `hotprof report RUN` shows what a "
            "run has");
    if (call->format != HP_FORMAT_JSON && !comparison->render[call->format])
        return hp_error_create(HP_ERROR_USAGE, "a comparison by %s has no format '%s'",
                               comparison->name, hp_format_names[call->format]);
    return comparison->compare(call, result);
}

static struct hp_error *render(const struct hp_view *view, FILE *out)
{
    return choose(view->call, view->result)->render[view->call->format](view, out);
}

static const struct hp_op compare_op = {
    .command = "compare",
    .order = 60,
    .summary = "say whether a change helped, from two stored runs",
    .params = HP_PARAMS(&run_a, &run_b, &label_a, &label_b, &hp_param_filter_process, &by,
                        &threshold, &fail_above, &hp_param_top, &hp_param_db),
    .run = compare,
    .render = {[HP_FORMAT_TEXT] = render, [HP_FORMAT_CSV] = render, [HP_FORMAT_HTML] = render},
};
HP_REGISTER(hp_op, compare_op)
