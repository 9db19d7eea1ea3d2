// `hotprof collect`.
#include <math.h>

#include "measure/collect.h"
#include "measure/params.h"
#include "measure/runs.h"
#include "report/run/report.h"
#include "report/text/style.h"
#include "report/topdown/counted.h"
#include "tma/section.h"

static int count_values(const cJSON *section)
{
    int count = 0;
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(section, "metrics"))
        count += !isnan(hp_json_number(row, "value"));
    return count;
}

static struct hp_error *collect(const struct hp_call *call, struct hp_result *result)
{
    bool interrupted;
    HP_TRY(hp_collect(call, &result->run, &result->exit_status, &interrupted));
    struct hp_run *run = result->run;
    hp_runs_keep(call, run);

    const cJSON *section = hp_json_get(run->sections, HP_TOPDOWN_SECTION), *member;
    cJSON_ArrayForEach (member, section)
        hp_json_add(result->data, member->string, cJSON_Duplicate(member, true));
    hp_runs_describe(run, result->data);
    hp_json_add_number(result->data, "samples", count_values(section));
    hp_json_add_bool(result->data, "stored", run->stored);
    hp_json_add(result->data, "warnings", cJSON_Duplicate(run->warnings, true));
    return NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *data = view->data;
    hp_ink_printf(view, out, HP_INK_BOLD, "%s", hp_json_text(data, "command"));
    const struct hp_run *run = view->result->run;
    fprintf(out, ": counted for %s%s\n", hp_seconds(run->wall_seconds).text,
            run->system_wide ? ", across all processes" : "");
    hp_topdown_write_text(view, out, data);
    if (cJSON_GetArraySize(hp_json_get(data, "warnings")))
        fputc('\n', out);
    hp_write_warnings(view, out, hp_json_get(data, "warnings"));
    // Scripts take the rest of this line for the id.
    if (hp_json_bool(data, "stored"))
        fprintf(out, "\nRun ID: %s\n", hp_json_text(data, "run_id"));
    return NULL;
}

static const struct hp_op collect_op = {
    .command = "collect",
    .order = 20,
    .summary = "count why the CPU is slow: the top-down tree of a program, process or system",
    .details = "It needs hardware counters. Without a program or a duration it counts for 30s.",
    .params = HP_PARAMS(HP_TARGET_PARAMS, &hp_param_level, &hp_param_all_metrics, HP_KEEP_PARAMS),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .run = collect,
    .render = {[HP_FORMAT_TEXT] = write_text, [HP_FORMAT_HTML] = hp_report_write_html},
};
HP_REGISTER(hp_op, collect_op)
