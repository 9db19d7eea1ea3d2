// Tools that compare two stored runs.
#include <math.h>

#include "base/text.h"
#include "mcp/tools/benchmarks.h"
#include "mcp/tools/params.h"
#include "mcp/tools/tool.h"
#include "mcp/tools/words.h"
#include "measure/runs.h"
#include "report/topdown/analysis.h"
#include "report/topdown/analysis_text.h"

static const struct hp_param param_run_a = {
    .name = "run_id_a",
    .forward = "run_a",
    .required = true,
    .help = "the run before: its id or a unique prefix",
};
static const struct hp_param param_run_b = {
    .name = "run_id_b",
    .forward = "run_b",
    .required = true,
    .help = "the run after",
};
static const struct hp_param param_labels_a = {
    .name = "label_a",
    .forward = "label_a",
    .type = HP_PARAM_LABELS,
    .required = true,
    .help = "labels of the run before",
};
static const struct hp_param param_labels_b = {
    .name = "label_b",
    .forward = "label_b",
    .type = HP_PARAM_LABELS,
    .required = true,
    .help = "labels of the run after",
};
static const struct hp_param param_by = {
    .name = "by",
    .forward = "by",
    .choices = (const char *const[]){"hotspots", "topdown", "bench", NULL},
    .help = "what to compare; by default what both runs have",
};
static const struct hp_param param_top = {
    .name = "top_n",
    .forward = "top",
    .type = HP_PARAM_INTEGER,
    .help = "rows to give, largest change first; 0 is all",
};
static const struct hp_param param_title_a = {
    .name = "label_a",
    .fallback = "Baseline",
    .help = "column title for the first run",
};
static const struct hp_param param_title_b = {
    .name = "label_b",
    .fallback = "Comparison",
    .help = "column title for the second run",
};
static const struct hp_param param_level = {
    .name = "level",
    .type = HP_PARAM_INTEGER,
    .fallback = "2",
    .least = 1,
    .most = 6,
    .help = "depth of the top-down tree",
};

static void say_largest_move(struct hp_result *result, const cJSON *rows)
{
    const cJSON *largest = NULL, *row;
    cJSON_ArrayForEach (row, rows)
        if (fabs(hp_json_number(row, "delta")) > fmax(fabs(hp_json_number(largest, "delta")), 0) &&
            (hp_equal(hp_json_text(row, "direction"), "improved") ||
             hp_equal(hp_json_text(row, "direction"), "regressed")))
            largest = row;
    if (largest)
        hp_tool_say(result,
                    "The largest change is %s, which %s from %.1f%% to %.1f%% of the slots.",
                    hp_json_text(largest, "metric_name"), hp_json_text(largest, "direction"),
                    hp_json_number(largest, "value_a"), hp_json_number(largest, "value_b"));
    else
        hp_tool_say(result, "No significant differences in the shares of the slots.");
}

// The comparison of hotspots opens with its verdict.
static struct hp_error *say_verdict(struct hp_result *result)
{
    HP_AUTO_FREE char *text = NULL;
    struct hp_call call = {.args = result->delegate_args};
    HP_TRY(hp_tool_render(result->delegate, &call, result, &text));
    hp_tool_say(result, "%.*s", (int)strcspn(text, "\n"), text);
    if (cJSON_GetArraySize(hp_json_get(result->data, "functions")) <
        hp_json_number(result->data, "changed_count"))
        hp_tool_note_cut(result, "%.0f functions changed; a larger top_n gives more",
                         hp_json_number(result->data, "changed_count"));
    return NULL;
}

// Those of measuring each run, where the comparison has none of its own.
static void add_warnings(struct hp_result *result)
{
    cJSON *warnings = hp_json_add_array(result->data, "warnings");
    const cJSON *warning;
    cJSON_ArrayForEach (warning, result->baseline->warnings)
        hp_json_add_format(warnings, NULL, "A: %s", warning->valuestring);
    cJSON_ArrayForEach (warning, result->run->warnings)
        hp_json_add_format(warnings, NULL, "B: %s", warning->valuestring);
}

static struct hp_error *compare(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_tool_delegate(call, "compare", NULL, "changes", result));
    hp_json_add_string(result->data, "run_id_a", result->baseline->id);
    hp_json_add_string(result->data, "run_id_b", result->run->id);
    if (hp_equal(result->baseline->id, result->run->id))
        hp_tool_say(result, "A and B are the same run, so this says nothing about a change.");
    if (hp_json_get(result->data, "total"))
        return say_verdict(result);
    if (result->delegate_key) {
        say_largest_move(result, hp_json_get(result->data, result->delegate_key));
        add_warnings(result);
    } else {
        hp_tool_say_benchmark_changes(result);
    }
    return NULL;
}

static const struct hp_field comparison_fields[] = {
    {"run_id_a", HP_FIELD_STRING, "the run before"},
    {"run_id_b", HP_FIELD_STRING, "the run after"},
    {"verdict", HP_FIELD_STRING, "of profiles: improved, regressed or unchanged"},
    {"total", HP_FIELD_OBJECT, "of profiles: CPU time in a and b, delta_pct and margin_pct"},
    {"functions", HP_FIELD_OBJECTS, "of profiles: the functions that changed, with the same"},
    {"changes", HP_FIELD_OBJECTS, "of top-down or benchmark runs: the rows that were compared"},
    {0},
};

static const struct hp_op runs_tool = {
    .tool = "compare_runs",
    .order = 1300,
    .title = "Compare two runs",
    .summary = "Say whether a change helped, from a run before it and a run after.",
    .details =
        "Profiles are compared by CPU time, in total and by function, with margins of error; "
        "top-down runs by node; benchmark runs by benchmark.",
    .params = HP_PARAMS(&param_run_a, &param_run_b, &param_by, &param_top),
    .fields = comparison_fields,
    .run = compare,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, runs_tool)

static const struct hp_op labels_tool = {
    .tool = "compare_by_labels",
    .order = 1310,
    .title = "Compare by labels",
    .summary = "Compare, as compare_runs does, the newest runs that have two sets of labels.",
    .params = HP_PARAMS(&param_labels_a, &param_labels_b, &hp_tool_param_process_filter, &param_by,
                        &param_top),
    .fields = comparison_fields,
    .run = compare,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, labels_tool)

static struct hp_error *load_topdown(const struct hp_call *call, const struct hp_param *id,
                                     struct hp_run **out)
{
    HP_AUTO(cJSON) cJSON *args = hp_allocated(cJSON_CreateObject());
    hp_json_add_string(args, hp_param_db.name, call->database);
    HP_TRY(hp_runs_load(&(struct hp_call){.args = args}, hp_json_text(call->args, id->name), NULL,
                        out));
    return hp_analysis_require(*out);
}

static struct hp_error *compare_funnel(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(load_topdown(call, &param_run_a, &result->baseline));
    HP_TRY(load_topdown(call, &param_run_b, &result->run));
    cJSON_Delete(result->data);
    result->data = hp_analysis_compare_funnels(
        result->baseline, result->run, hp_json_text(call->args, param_title_a.name),
        hp_json_text(call->args, param_title_b.name), hp_json_number(call->args, param_level.name));
    double before = hp_json_number(result->data, "useful_work_a");
    double after = hp_json_number(result->data, "useful_work_b");
    if (!isnan(before + after))
        hp_tool_say(result, "Useful work went from %.1f%% to %.1f%% of the slots.", before, after);
    say_largest_move(result, hp_json_get(result->data, "entries"));
    add_warnings(result);
    return NULL;
}

static struct hp_error *write_funnels(const struct hp_view *view, FILE *out)
{
    hp_tool_write_lead(view, out);
    fputc('\n', out);
    hp_analysis_write_funnels(view, out, view->data);
    hp_tool_write_notes(view, out, "");
    return NULL;
}

static const struct hp_op funnel_tool = {
    .tool = "compare_funnel",
    .order = 1320,
    .title = "Compare two funnels",
    .summary = "Show the pipeline slot funnels of two top-down runs side by side.",
    .params = HP_PARAMS(&param_run_a, &param_run_b, &param_title_a, &param_title_b, &param_level),
    .fields = HP_FIELDS(
        {"useful_work_a", HP_FIELD_NUMBER, "percent of slots that retired before"},
        {"useful_work_b", HP_FIELD_NUMBER, "and after"},
        {"entries", HP_FIELD_TREE, "metric_name, value_a, value_b, delta, direction, unit, level"}),
    .run = compare_funnel,
    .render = {[HP_FORMAT_TEXT] = write_funnels},
};
HP_REGISTER(hp_op, funnel_tool)
