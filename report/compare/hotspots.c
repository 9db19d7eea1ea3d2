// The comparison of two profiles: the total first, then the functions that changed.
#include <math.h>

#include "base/text.h"
#include "profile/compare.h"
#include "profile/selection.h"
#include "report/compare/comparison.h"
#include "report/compare/hotspots_views.h"
#include "report/html/html.h"

enum {
    TEXT_ROWS = 12,
    FEW_SAMPLES = 100,
    NOTABLE_PCT = 10
};

static const char *const verdicts[] = {"unchanged", "improved", "regressed"};

static bool applies(const struct hp_run *run)
{
    return run->profile && run->profile->events.count;
}

static void add_change(cJSON *row, const struct hp_change *change)
{
    double delta = change->b - change->a;
    hp_json_add_rounded(row, "a", change->a, 6);
    hp_json_add_rounded(row, "b", change->b, 6);
    hp_json_add_rounded(row, "delta", delta, 6);
    hp_json_add_rounded(row, "delta_low", delta - change->margin, 6);
    hp_json_add_rounded(row, "delta_high", delta + change->margin, 6);
    hp_json_add_rounded(row, "delta_pct", 100 * delta / change->a, 2);
    hp_json_add_rounded(row, "margin_pct", 100 * change->margin / change->a, 2);
    hp_json_add_string(row, "direction", isnan(change->margin) ? NULL : verdicts[change->verdict]);
}

static void add_side(cJSON *row, const struct hp_run *run, size_t repeats)
{
    hp_json_add_string(row, "run_id", run->id);
    hp_json_add_string(row, "command", run->command);
    hp_json_add_number(row, "repeats", repeats);
}

static void warn_of_side(cJSON *warnings, const char *side, const struct hp_run *run)
{
    struct hp_account account =
        hp_selection_account(&(struct hp_selection){.profile = run->profile});
    const struct hp_event_totals *event = run->profile->events.items;
    double unseen = hp_account_pct(&account, event->lost_weight + event->kernel_unseen_weight +
                                                 event->unsampled_weight);
    if (run->ending == HP_ENDING_SIGNALLED || (run->ending == HP_ENDING_EXITED && run->ending_code))
        hp_json_add_format(warnings, NULL,
                           "The program failed in %s, so it may not have done the same work.",
                           side);
    if (account.samples < FEW_SAMPLES)
        hp_json_add_format(warnings, NULL,
                           "%s has only %.0f samples, so only large changes can show. Fix: give it "
                           "more work, or raise -F.",
                           side, (double)account.samples);
    else if (unseen >= NOTABLE_PCT)
        hp_json_add_format(
            warnings, NULL,
            "%.0f%% of %s is in the total but in no function; `hotprof report %.8s` says why.",
            unseen, side, run->id);
}

static bool ran_to_its_end(const struct hp_run *run)
{
    return run->ending != HP_ENDING_TIME_LIMIT && run->ending != HP_ENDING_INTERRUPTED;
}

static void add_warnings(cJSON *warnings, const struct hp_run *a, const struct hp_run *b,
                         bool has_spread)
{
    if (!has_spread)
        hp_json_add_string(warnings, NULL,
                           "The intervals cover sampling error only, not the variation from run to "
                           "run. Fix: record both with --repeat 5.");
    if (hp_equal(a->id, b->id))
        hp_json_add_string(warnings, NULL, "A and B are the same run.");
    if (!ran_to_its_end(a) || !ran_to_its_end(b))
        hp_json_add_format(warnings, NULL,
                           "Measuring was stopped before the work ended (after %.3g s and %.3g s), "
                           "so times compare only if both did the same work meanwhile.",
                           a->wall_seconds, b->wall_seconds);
    warn_of_side(warnings, "A", a);
    warn_of_side(warnings, "B", b);
}

static void add_functions(const struct hp_call *call, const struct hp_run_comparison *comparison,
                          cJSON *data)
{
    double top = hp_json_number(call->args, "top");
    size_t most = top > 0                                        ? (size_t)top
                  : isnan(top) && call->format == HP_FORMAT_TEXT ? TEXT_ROWS
                                                                 : SIZE_MAX;
    cJSON *lists[] = {hp_json_add_array(data, "functions"),
                      hp_json_add_array(data, "unchanged_functions")};
    size_t counts[2] = {0};
    HP_EACH (function, comparison->functions) {
        bool unchanged = function->self.verdict == HP_UNCHANGED;
        if (counts[unchanged]++ >= most)
            continue;
        cJSON *row = hp_json_add_object(lists[unchanged], NULL);
        hp_json_add_string(row, "name", function->name);
        hp_json_add_string(row, "module", function->module);
        add_change(row, &function->self);
    }
    hp_json_add_number(data, "changed_count", counts[0]);
    hp_json_add_number(data, "unchanged_count", counts[1]);
}

static struct hp_error *compare(const struct hp_call *call, struct hp_result *result)
{
    const struct hp_run *a = result->baseline, *b = result->run;
    HP_SCOPED(hp_run_comparison_deinit) struct hp_run_comparison comparison = {0};
    HP_TRY(hp_runs_compare(a, b, hp_json_number(call->args, "threshold"), &comparison));

    cJSON *data = result->data;
    bool has_spread = comparison.repeats_a > 1 && comparison.repeats_b > 1;
    hp_json_add_string(data, "verdict", verdicts[comparison.total.verdict]);
    add_side(hp_json_add_object(data, "a"), a, comparison.repeats_a);
    add_side(hp_json_add_object(data, "b"), b, comparison.repeats_b);
    hp_json_add_string(data, "unit",
                       comparison.in_seconds ? "seconds" : b->profile->events.items[0].name);
    hp_json_add_string(data, "intervals_cover", has_spread ? "run_to_run" : "sampling_only");
    add_change(hp_json_add_object(data, "total"), &comparison.total);
    add_change(hp_json_add_object(data, "wall_seconds"), &comparison.wall);
    add_functions(call, &comparison, data);
    cJSON *warnings = hp_json_add_array(data, "warnings");
    add_warnings(warnings, a, b, has_spread);
    if (has_spread && comparison.total.verdict == HP_UNCHANGED &&
        100 * comparison.total.margin > NOTABLE_PCT * comparison.total.a)
        hp_json_add_string(warnings, NULL,
                           "The repeats vary so much that a sizeable change could be hidden. Fix: "
                           "raise --repeat, or use a less busy machine.");

    double limit_pct = hp_json_number(call->args, "fail_above");
    result->exit_status = comparison.total.verdict == HP_REGRESSED &&
                          comparison.total.b > comparison.total.a * (1 + limit_pct / 100);
    if (!isnan(limit_pct))
        hp_json_add_bool(data, "failed", result->exit_status);
    return NULL;
}

static const struct hp_comparison hotspots_comparison = {
    .name = "hotspots",
    .order = 20,
    .applies = applies,
    .compare = compare,
    .render = {[HP_FORMAT_TEXT] = hp_hotspot_changes_write_text,
               [HP_FORMAT_CSV] = hp_hotspot_changes_write_csv,
               [HP_FORMAT_HTML] = hp_html_write_comparison},
};
HP_REGISTER(hp_comparison, hotspots_comparison)
