#include "report/compare/compare.h"

#include "base/text.h"
#include "report/bench/bench.h"
#include "report/compare/hotspots.h"
#include "report/topdown/comparison.h"

static bool has_benchmarks(const struct hp_run *run)
{
    return run->benchmarks;
}

struct hp_error *hp_compare(const struct hp_run *a, const struct hp_run *b,
                            const struct hp_compare_options *options, enum hp_compared *by,
                            struct hp_answer **out)
{
    static const struct {
        const char *name;
        bool (*applies)(const struct hp_run *run);
    } ways[] = {{"bench", has_benchmarks},
                {"hotspots", hp_run_has_samples},
                {"topdown", hp_run_has_topdown}};
    for (*by = 0; *by < HP_COUNT(ways); ++*by)
        if ((!options->by || hp_equal(options->by, ways[*by].name)) && ways[*by].applies(a) &&
            ways[*by].applies(b))
            break;
    if (*by == HP_COUNT(ways))
        return hp_error_hint(
            hp_error_create(HP_ERROR_FAILED,
                            "runs %.8s (%s) and %.8s (%s) have no %s results in common", a->id,
                            a->kind, b->id, b->kind, options->by ? options->by : "kind of"),
            "both need samples, top-down values or benchmarks; {report} shows what a run has");
    HP_TRY(hp_gate_check(options->gate));
    double threshold_pct = !isnan(options->threshold_pct) ? options->threshold_pct
                           : hp_runs_pairing(a, b)        ? 0.5
                                                          : 1;
    if (*by == HP_COMPARED_HOTSPOTS)
        return hp_compare_hotspots(a, b, &options->scope, threshold_pct, options->gate, out);
    const struct hp_scope *scope = &options->scope;
    if (hp_scope_has_stretch(scope) || scope->event || scope->thread || options->gate.figures)
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "a comparison by %s is of whole runs", ways[*by].name),
            "choose no time, event, thread or figure{|}compare samples, with "
            "{compare_by=hotspots}");
    return *by == HP_COMPARED_TOPDOWN
               ? hp_compare_topdown(a, b, threshold_pct, options->gate.fail_above_pct, out)
               : hp_compare_benchmarks(a, b, threshold_pct, options->gate.fail_above_pct, out);
}
