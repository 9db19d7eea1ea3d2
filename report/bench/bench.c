#include "report/bench/bench.h"

#include "report/bench/results.h"
#include "report/figures.h"
#include "report/html/pages.h"
#include "report/text/csv.h"

const char *hp_bench_verdict_name(enum hp_verdict verdict)
{
    static const char *const names[] = {[HP_VERDICT_UNKNOWN] = "not_measured",
                                        [HP_UNCHANGED] = "no_change",
                                        [HP_IMPROVED] = "faster",
                                        [HP_REGRESSED] = "slower",
                                        [HP_CHANGED] = "mixed"};
    return verdict < HP_COUNT(names) ? names[verdict] : hp_verdict_name(verdict);
}

static double compared_ns(const struct hp_bench_change *change, const struct hp_bench_result *row)
{
    return !row ? NAN : change->by_mean ? row->own_mean_ns : row->median_ns;
}

static void add_verdict(cJSON *object, enum hp_verdict verdict)
{
    hp_json_add_string(object, "verdict", hp_bench_verdict_name(verdict));
    hp_json_add_string(object, "direction", hp_verdict_name(verdict));
}

static void add_changes(const struct hp_bench_answer *bench, const struct hp_view *view,
                        cJSON *json)
{
    cJSON *rows = hp_json_add_array(json, "changes"), *failed = NULL;
    add_verdict(json, hp_bench_changes_verdict(&bench->changes));
    if (!isnan(bench->fail_above_pct)) {
        hp_json_add_number(json, "fail_above", bench->fail_above_pct);
        failed = hp_json_add_array(json, "failed");
    }
    HP_EACH (change, bench->changes) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", hp_bench_change_name(change));
        add_verdict(row, change->verdict);
        hp_json_add_number(row, "old_ns", compared_ns(change, change->old));
        hp_json_add_number(row, "new_ns", compared_ns(change, change->new));
        hp_json_add_rounded(row, "ratio", change->ratio.value, 6);
        hp_json_add_rounded(row, "ratio_low", change->ratio.low, 6);
        hp_json_add_rounded(row, "ratio_high", change->ratio.high, 6);
        hp_json_add_bool(row, "by_mean", change->by_mean);
        hp_json_add_rounded(row, "change_pct", 100 * (change->ratio.value - 1), 2);
        HP_AUTO_FREE char *reason = hp_bench_change_reason(change);
        if (reason)
            hp_add_phrase(row, "reason", view, reason);
        if (change->fails_gate)
            hp_json_add_string(failed, NULL, hp_bench_change_name(change));
    }
}

static void add_json(const void *self, struct hp_view *view, cJSON *json)
{
    const struct hp_bench_answer *bench = self;
    const struct hp_run *run = bench->run, *baseline = bench->baseline;
    hp_json_add_string(json, "run_id", run->id);
    if (bench->shows_results) {
        hp_json_add_bool(json, "stored", run->stored);
        hp_json_add_string(json, "command", run->command);
        hp_json_add_rounded(json, "wall_seconds", run->wall_seconds, 3);
        hp_add_ending(json, run);
        hp_benchmarks_add_json(run, view, json);
    }
    if (!baseline)
        return;
    hp_json_add_string(json, "baseline_run_id", baseline->id);
    if (bench->shows_results) {
        cJSON *old = hp_json_add_object(json, "baseline");
        hp_json_add_string(old, "run_id", baseline->id);
        hp_json_add_string(old, "command", baseline->command);
        hp_benchmarks_add_json(baseline, view, old);
        hp_add_notes(old, &baseline->notes, view);
    }
    add_changes(bench, view, json);
}

static void write_changes(const struct hp_bench_answer *bench, struct hp_view *view)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrrrrl"};
    hp_table_add(&table, HP_INK_DIM, "benchmark|old|new|new/old|95%% CI|");
    HP_EACH (change, bench->changes) {
        HP_AUTO_FREE char *verdict =
                              hp_text_escape(hp_bench_verdict_name(change->verdict), "_", " "),
                          *phrase = hp_bench_change_reason(change),
                          *reason = phrase ? hp_word(&view->wording, phrase) : NULL;
        hp_table_add(&table, HP_INK_PLAIN, "%s|%s|%s", hp_bench_change_name(change),
                     hp_seconds(compared_ns(change, change->old) / 1e9).text,
                     hp_seconds(compared_ns(change, change->new) / 1e9).text);
        hp_table_add(&table, hp_verdict_ink(change->verdict),
                     isnan(change->ratio.value) ? "-" : "%.3f", change->ratio.value);
        hp_table_add(&table, HP_INK_PLAIN, isnan(change->ratio.low) ? "-" : "%.3f to %.3f",
                     change->ratio.low, change->ratio.high);
        hp_table_add(&table, hp_verdict_ink(change->verdict),
                     reason            ? "%s (%s)"
                     : change->by_mean ? "%s (by the mean: costs come in bursts)"
                                       : "%s",
                     verdict, reason);
    }
    hp_print(view, "\n");
    hp_table_write(&table, view);
}

static void write_text(const void *self, struct hp_view *view)
{
    const struct hp_bench_answer *bench = self;
    const struct hp_run *run = bench->run, *baseline = bench->baseline;
    if (bench->shows_results) {
        size_t count = run->benchmarks->rows.count;
        hp_ink_print(view, HP_INK_BOLD, "%s", run->command);
        hp_print(view, "%s%s: %zu benchmark%s in %s", baseline ? " against " : "",
                 baseline ? baseline->command : "", count, hp_plural(count),
                 hp_seconds(run->wall_seconds).text);
        hp_print(view, run->stored ? ", run %.8s\n" : "\n", run->id);
        hp_benchmarks_write(run, view);
    } else {
        hp_print(view, "Benchmarks of run %.8s (old) and run %.8s (new)\n", baseline->id, run->id);
    }
    if (baseline)
        write_changes(bench, view);
}

static void write_csv(const cJSON *json, FILE *out)
{
    if (hp_json_get(json, "changes"))
        hp_csv_write_rows(out, "name,verdict,old_ns,new_ns,ratio,ratio_low,ratio_high,reason",
                          hp_json_get(json, "changes"));
    else
        hp_benchmarks_write_csv(json, out);
}

static void deinit(void *self)
{
    free(((struct hp_bench_answer *)self)->changes.items);
}

static struct hp_bench_answer *create(const struct hp_run *run, const struct hp_run *baseline,
                                      double threshold_pct, double fail_above_pct,
                                      struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {.json = add_json,
                                               .warns = true,
                                               .text = write_text,
                                               .csv = write_csv,
                                               .page = hp_bench_write_page,
                                               .deinit = deinit};
    struct hp_bench_answer *bench = hp_answer_create(&kind, sizeof(*bench), out);
    *bench =
        (struct hp_bench_answer){bench->answer, run, baseline, .fail_above_pct = fail_above_pct};
    if (!baseline)
        return bench;
    const char *partner = run->benchmarks->baseline_run_id;
    bool paired = partner && hp_equal(partner, baseline->id);
    bench->changes =
        hp_bench_changes_find(baseline->benchmarks, run->benchmarks,
                              (struct hp_change_rules){paired, threshold_pct, fail_above_pct});
    HP_EACH (change, bench->changes) {
        bench->answer.failed |= change->fails_gate;
        if (change->fails_gate)
            hp_warn(&bench->answer.notes, HP_NOTE_GATE_FAILED,
                    "Failed: %s is broken or over %g%% slower.", hp_bench_change_name(change),
                    fail_above_pct);
    }
    if (!paired)
        hp_fix(hp_warn(&bench->answer.notes, HP_NOTE_NOISE_UNKNOWN,
                       "The intervals do not cover drift in the machine between the two runs."),
               "interleave the builds, with {vs} of {bench}");
    return bench;
}

struct hp_answer *hp_bench_answer(const struct hp_run *run, const struct hp_run *baseline,
                                  double threshold_pct, double fail_above_pct)
{
    struct hp_answer *answer;
    create(run, baseline, threshold_pct, fail_above_pct, &answer)->shows_results = true;
    hp_notes_merge(&answer->notes, "", &run->notes);
    answer->failed |= run->ending != HP_ENDING_EXITED || run->ending_code;
    return answer;
}

struct hp_error *hp_compare_benchmarks(const struct hp_run *old, const struct hp_run *new,
                                       double threshold_pct, double fail_above_pct,
                                       struct hp_answer **out)
{
    const struct hp_bench_answer *bench = create(new, old, threshold_pct, fail_above_pct, out);
    HP_EACH (change, bench->changes)
        if (change->old && change->new)
            return NULL;
    return hp_error_create(HP_ERROR_FAILED, "the runs of '%s' and '%s' share no benchmark",
                           old->command, new->command);
}
