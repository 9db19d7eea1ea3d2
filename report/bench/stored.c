#include "report/bench/stored.h"

#include <math.h>

#include "base/text.h"
#include "measure/bench/launch.h"
#include "report/bench/changes.h"
#include "report/bench/text.h"
#include "report/compare/comparison.h"
#include "report/run/report.h"

static const cJSON *rows_of(const struct hp_run *run)
{
    return hp_json_get(hp_json_get(run->sections, HP_BENCH_SECTION), "benchmarks");
}

void hp_bench_describe(const struct hp_call *call, const struct hp_run *run, cJSON *data)
{
    (void)call;
    if (!rows_of(run))
        return;
    cJSON *rows = hp_json_add(data, "benchmarks", cJSON_Duplicate(rows_of(run), true)), *row;
    cJSON_ArrayForEach (row, rows)
        cJSON_DeleteItemFromObjectCaseSensitive(row, "by_repetition");
}

static const struct hp_report_section bench_section = {
    .order = 5, .add_json = hp_bench_describe, .write_text = hp_bench_write_tables};
HP_REGISTER(hp_report_section, bench_section)

static const struct hp_section_table bench_table = {"benchmarks", hp_bench_write_csv};
HP_REGISTER(hp_section_table, bench_table)

static bool applies(const struct hp_run *run)
{
    return rows_of(run);
}

static struct hp_error *compare(const struct hp_call *call, struct hp_result *result)
{
    const cJSON *old_rows = rows_of(result->baseline), *new_rows = rows_of(result->run), *row;
    bool in_common = false;
    cJSON_ArrayForEach (row, new_rows)
        in_common |= hp_bench_row_named(old_rows, hp_json_text(row, "name")) != NULL;
    if (!in_common)
        return hp_error_create(HP_ERROR_FAILED, "the runs of '%s' and '%s' share no benchmark",
                               result->baseline->command, result->run->command);

    const cJSON *section = hp_json_get(result->run->sections, HP_BENCH_SECTION);
    double threshold = hp_json_number(call->args, "threshold");
    const struct hp_change_rules rules = {
        .paired = hp_equal(hp_json_text(section, "baseline_run_id"), result->baseline->id),
        .threshold_pct = isnan(threshold) ? 1 : threshold,
        .fail_above_pct = hp_json_number(call->args, "fail_above"),
    };
    hp_json_add_string(result->data, "baseline_run_id", result->baseline->id);
    hp_json_add_string(result->data, "run_id", result->run->id);
    result->exit_status = hp_bench_changes_add(old_rows, new_rows, rules, result->data);
    cJSON *warnings = hp_json_add_array(result->data, "warnings");
    if (!rules.paired)
        hp_json_add_string(warnings, NULL,
                           "The intervals do not cover drift in the machine between the two runs. "
                           "Fix: interleave the builds, with `hotprof bench --vs OLD NEW`.");
    return NULL;
}

static struct hp_error *write_comparison(const struct hp_view *view, FILE *out)
{
    fprintf(out, "Benchmarks of run %.8s (old) and run %.8s (new)\n",
            hp_json_text(view->data, "baseline_run_id"), hp_json_text(view->data, "run_id"));
    hp_bench_write_changes(view, out);
    hp_bench_write_warnings(view, out);
    return NULL;
}

static const struct hp_comparison bench_comparison = {
    .name = "bench",
    .order = 10,
    .applies = applies,
    .compare = compare,
    .render = {[HP_FORMAT_TEXT] = write_comparison, [HP_FORMAT_CSV] = hp_bench_write_csv},
};
HP_REGISTER(hp_comparison, bench_comparison)
