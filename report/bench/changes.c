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

static struct hp_estimate median_of(const struct hp_bench_result *row)
{
    return (struct hp_estimate){row->median_ns, row->ci_low_ns, row->ci_high_ns};
}

static struct hp_estimate mean_of(const struct hp_bench_result *row)
{
    return (struct hp_estimate){row->own_mean_ns, row->own_mean_low_ns, row->own_mean_high_ns};
}

static struct hp_estimate find_ratio(struct hp_bench_change *change, bool paired)
{
    const struct hp_bench_result *old = change->old, *new = change->new;
    if (!old || !new || both_are_empty(change))
        return (struct hp_estimate){NAN, NAN, NAN};
    if (paired) {
        change->by_mean = new->by_mean;
        return (struct hp_estimate){new->ratio, new->ratio_low, new->ratio_high};
    }
    struct hp_estimate of_medians = hp_estimate_quotient(median_of(old), median_of(new)),
                       of_means = hp_estimate_quotient(mean_of(old), mean_of(new));
    change->by_mean = hp_means_disagree(of_means, of_medians.value);
    return change->by_mean ? of_means : of_medians;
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
    if (isnan(change->ratio.low))
        return HP_VERDICT_UNKNOWN;
    double margin = 1 + threshold_pct / 100;
    return change->ratio.low > margin        ? HP_REGRESSED
           : change->ratio.high < 1 / margin ? HP_IMPROVED
                                             : HP_UNCHANGED;
}

// Noise must not fail a build, so the slowdown also has to be certain.
static bool exceeds_limit(const struct hp_bench_change *change, struct hp_change_rules rules)
{
    return !isnan(rules.fail_above_pct) &&
           (change->verdict == HP_BROKEN ||
            (hp_round(100 * (change->ratio.value - 1), 2) > rules.fail_above_pct &&
             change->ratio.low > 1 + fmin(rules.threshold_pct, rules.fail_above_pct) / 100));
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
        change->ratio = find_ratio(change, rules.paired);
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
