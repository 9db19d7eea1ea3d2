#include "report/bench/changes.h"

#include "base/stats.h"
#include "base/text.h"

static bool has_status(const struct hp_bench_result *row, const char *status)
{
    return hp_equal(row ? row->status : "missing", status);
}

static bool both_are_empty(const struct hp_bench_change *change)
{
    return change->old && change->new && change->old->optimised_away && change->new->optimised_away;
}

// The errors of separate runs are independent, so on a logarithmic scale they add in quadrature.
static void find_ratio(struct hp_bench_change *change, bool paired)
{
    const struct hp_bench_result *old = change->old, *new = change->new;
    if (!old || !new || both_are_empty(change)) {
        change->ratio = change->low = change->high = NAN;
    } else if (paired) {
        *change =
            (struct hp_bench_change){old, new, new->ratio, new->ratio_low, .high = new->ratio_high};
    } else {
        change->ratio = new->median_ns / old->median_ns;
        change->low = change->ratio / exp(hypot(log(new->ci_low_ns / new->median_ns),
                                                log(old->ci_high_ns / old->median_ns)));
        change->high = change->ratio * exp(hypot(log(new->ci_high_ns / new->median_ns),
                                                 log(old->ci_low_ns / old->median_ns)));
    }
}

static enum hp_verdict judge(const struct hp_bench_change *change, double threshold_pct)
{
    if (has_status(change->new, "missing"))
        return HP_REMOVED;
    if (has_status(change->new, "crashed") || has_status(change->new, "timed_out") ||
        has_status(change->new, "failed"))
        return HP_BROKEN;
    if (has_status(change->old, "missing"))
        return HP_ADDED;
    if (isnan(change->low))
        return HP_VERDICT_UNKNOWN;
    double margin = 1 + threshold_pct / 100;
    return change->low > margin        ? HP_REGRESSED
           : change->high < 1 / margin ? HP_IMPROVED
                                       : HP_UNCHANGED;
}

// Noise must not fail a build, so the slowdown also has to be certain.
static bool exceeds_limit(const struct hp_bench_change *change, struct hp_change_rules rules)
{
    return !isnan(rules.fail_above_pct) &&
           (change->verdict == HP_BROKEN ||
            (hp_round(100 * (change->ratio - 1), 2) > rules.fail_above_pct &&
             change->low > 1 + fmin(rules.threshold_pct, rules.fail_above_pct) / 100));
}

hp_bench_changes hp_bench_changes_find(const struct hp_bench_results *old,
                                       const struct hp_bench_results *new,
                                       struct hp_change_rules rules)
{
    hp_bench_changes changes = {0};
    HP_EACH (row, new->rows)
        HP_PUSH(changes, {hp_bench_result_named(old, row->name), .new = row});
    HP_EACH (row, old->rows)
        if (!hp_bench_result_named(new, row->name))
            HP_PUSH(changes, {.old = row});
    HP_EACH (change, changes) {
        find_ratio(change, rules.paired);
        change->verdict = judge(change, rules.threshold_pct);
        change->fails_gate = exceeds_limit(change, rules);
    }
    return changes;
}

enum hp_verdict hp_bench_changes_verdict(const hp_bench_changes *changes)
{
    bool any[HP_BROKEN + 1] = {0};
    HP_EACH (change, *changes)
        any[change->verdict] = true;
    if (any[HP_BROKEN])
        return HP_BROKEN;
    if (any[HP_IMPROVED] || any[HP_REGRESSED])
        return !any[HP_IMPROVED] ? HP_REGRESSED : !any[HP_REGRESSED] ? HP_IMPROVED : HP_CHANGED;
    return any[HP_UNCHANGED] ? HP_UNCHANGED : HP_VERDICT_UNKNOWN;
}

char *hp_bench_change_reason(const struct hp_bench_change *change)
{
    const struct hp_bench_result *sides[] = {change->new, change->old};
    for (size_t i = 0; i < HP_COUNT(sides); i++)
        if (!has_status(sides[i], "ok") && !has_status(sides[i], "missing"))
            return hp_format("%s: %s", i ? "old" : "new", sides[i]->reason ? sides[i]->reason : "");
    return both_are_empty(change) ? hp_strdup("both are no slower than an empty loop") : NULL;
}
