#include "report/bench/changes.h"

#include <math.h>

#include "base/text.h"

struct ratio {
    double value, low, high;
};

const cJSON *hp_bench_row_named(const cJSON *rows, const char *name)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, rows)
        if (hp_equal(hp_json_text(row, "name"), name))
            return row;
    return NULL;
}

static bool has_status(const cJSON *row, const char *status)
{
    return hp_equal(row ? hp_json_text(row, "status") : "missing", status);
}

static double log_distance(const cJSON *row, const char *bound)
{
    return log(hp_json_number(row, bound) / hp_json_number(row, "median_ns"));
}

// The errors of separate runs are independent, so on a logarithmic scale they add in quadrature.
static struct ratio unpaired_ratio(const cJSON *old, const cJSON *new)
{
    double ratio = hp_json_number(new, "median_ns") / hp_json_number(old, "median_ns");
    return (struct ratio){
        ratio, ratio / exp(hypot(log_distance(new, "ci_low_ns"), log_distance(old, "ci_high_ns"))),
        ratio * exp(hypot(log_distance(new, "ci_high_ns"), log_distance(old, "ci_low_ns")))};
}

static struct ratio ratio_of(const cJSON *old, const cJSON *new, bool paired)
{
    if (hp_json_bool(old, "optimised_away") && hp_json_bool(new, "optimised_away"))
        return (struct ratio){NAN, NAN, NAN};
    return paired ? (struct ratio){hp_json_number(new, "ratio"), hp_json_number(new, "ratio_low"),
                                   hp_json_number(new, "ratio_high")}
                  : unpaired_ratio(old, new);
}

static const char *verdict_of(const cJSON *old, const cJSON *new, struct ratio ratio,
                              double threshold_pct)
{
    if (has_status(new, "missing"))
        return "removed";
    if (has_status(new, "crashed") || has_status(new, "timed_out") || has_status(new, "failed"))
        return "broken";
    if (has_status(old, "missing"))
        return "added";
    if (isnan(ratio.low))
        return "not_measured";
    double margin = 1 + threshold_pct / 100;
    return ratio.low > margin ? "slower" : ratio.high < 1 / margin ? "faster" : "no_change";
}

static cJSON *add_change(const cJSON *old, const cJSON *new, struct hp_change_rules rules,
                         cJSON *changes)
{
    struct ratio ratio = ratio_of(old, new, rules.paired);
    cJSON *change = hp_json_add_object(changes, NULL);
    hp_json_add_string(change, "name", hp_json_text(new ? new : old, "name"));
    hp_json_add_string(change, "verdict", verdict_of(old, new, ratio, rules.threshold_pct));
    hp_json_add_number(change, "old_ns", hp_json_number(old, "median_ns"));
    hp_json_add_number(change, "new_ns", hp_json_number(new, "median_ns"));
    hp_json_add_rounded(change, "ratio", ratio.value, 6);
    hp_json_add_rounded(change, "ratio_low", ratio.low, 6);
    hp_json_add_rounded(change, "ratio_high", ratio.high, 6);
    hp_json_add_rounded(change, "change_pct", 100 * (ratio.value - 1), 2);
    if (!has_status(new, "ok") && !has_status(new, "missing"))
        hp_json_add_format(change, "reason", "new: %s", hp_json_text(new, "reason"));
    else if (!has_status(old, "ok") && !has_status(old, "missing"))
        hp_json_add_format(change, "reason", "old: %s", hp_json_text(old, "reason"));
    else if (hp_json_bool(old, "optimised_away") && hp_json_bool(new, "optimised_away"))
        hp_json_add_string(change, "reason", "both are no slower than an empty loop");
    return change;
}

static bool has_verdict(const cJSON *change, const char *verdict)
{
    return hp_equal(hp_json_text(change, "verdict"), verdict);
}

// Noise must not fail a build, so the slowdown also has to be certain.
static bool passes_limit(const cJSON *change, struct hp_change_rules rules)
{
    return has_verdict(change, "broken") ||
           (hp_json_number(change, "change_pct") > rules.fail_above_pct &&
            hp_json_number(change, "ratio_low") >
                1 + fmin(rules.threshold_pct, rules.fail_above_pct) / 100);
}

static const char *overall_verdict(const cJSON *changes)
{
    bool broken = false, slower = false, faster = false, measured = false;
    const cJSON *change;
    cJSON_ArrayForEach (change, changes) {
        broken |= has_verdict(change, "broken");
        slower |= has_verdict(change, "slower");
        faster |= has_verdict(change, "faster");
        measured |= has_verdict(change, "no_change");
    }
    if (broken)
        return "broken";
    if (slower || faster)
        return !faster ? "slower" : !slower ? "faster" : "mixed";
    return measured ? "no_change" : "not_measured";
}

bool hp_bench_changes_add(const cJSON *old_rows, const cJSON *new_rows,
                          struct hp_change_rules rules, cJSON *data)
{
    cJSON *changes = hp_json_add_array(data, "changes");
    const cJSON *row;
    cJSON_ArrayForEach (row, new_rows)
        add_change(hp_bench_row_named(old_rows, hp_json_text(row, "name")), row, rules, changes);
    cJSON_ArrayForEach (row, old_rows)
        if (!hp_bench_row_named(new_rows, hp_json_text(row, "name")))
            add_change(row, NULL, rules, changes);
    hp_json_add_string(data, "verdict", overall_verdict(changes));
    if (isnan(rules.fail_above_pct))
        return false;

    hp_json_add_number(data, "fail_above", rules.fail_above_pct);
    cJSON *failed = hp_json_add_array(data, "failed");
    cJSON_ArrayForEach (row, changes)
        if (passes_limit(row, rules))
            hp_json_add_string(failed, NULL, hp_json_text(row, "name"));
    return failed->child;
}
