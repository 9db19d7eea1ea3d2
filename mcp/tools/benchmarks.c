#include "mcp/tools/benchmarks.h"

#include <math.h>

#include "base/text.h"
#include "mcp/tools/params.h"
#include "mcp/tools/tool.h"
#include "mcp/tools/words.h"
#include "report/text/style.h"

enum {
    NAMED_IN_FINDING = 3
};

static const struct hp_param param_executable = {
    .name = "executable",
    .forward = "program",
    .required = true,
    .help = "a program built with <hotprof/bench.h>",
};
static const struct hp_param param_arguments = {
    .name = "executable_arguments",
    .forward = "arguments",
    .type = HP_PARAM_LIST,
    .help = "further arguments for it",
};
static const struct hp_param param_baseline = {
    .name = "baseline_executable",
    .forward = "vs",
    .help = "an older build to interleave with, which gives each ratio with its interval",
};
static const struct hp_param param_filter = {
    .name = "filter",
    .forward = "filter",
    .help = "run only benchmarks whose name matches this regular expression",
};
static const struct hp_param param_profile = {
    .name = "profile",
    .forward = "profile",
    .type = HP_PARAM_FLAG,
    .fallback = "false",
    .help = "add each benchmark's hotspots, from inside its timed loop",
};
static const struct hp_param param_time = {
    .name = "seconds_each",
    .forward = "time",
    .type = HP_PARAM_DURATION,
    .least = 0.001,
    .help = "stop repeating a benchmark after this long, 2 by default",
};

void hp_tool_say_benchmark_changes(struct hp_result *result)
{
    int changed = 0;
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(result->data, "changes")) {
        const char *verdict = hp_json_text(row, "verdict");
        if ((hp_equal(verdict, "faster") || hp_equal(verdict, "slower")) &&
            changed++ < NAMED_IN_FINDING)
            hp_tool_say(result, "%s is %s: %.3f times the time (%.3f to %.3f).",
                        hp_json_text(row, "name"), verdict, hp_json_number(row, "ratio"),
                        hp_json_number(row, "ratio_low"), hp_json_number(row, "ratio_high"));
    }
    if (!changed)
        hp_tool_say(result, "No benchmark clearly changed.");
    if (changed > NAMED_IN_FINDING)
        hp_tool_say(result, "%d more changed.", changed - NAMED_IN_FINDING);
}

// Single repetitions are for statistics, and would crowd out the other benchmarks.
static void drop_number_lists(cJSON *benchmarks)
{
    cJSON *row;
    cJSON_ArrayForEach (row, benchmarks) {
        for (cJSON *member = row->child, *next; member; member = next) {
            next = member->next;
            if (cJSON_IsArray(member) && cJSON_IsNumber(member->child))
                cJSON_Delete(cJSON_DetachItemViaPointer(row, member));
        }
    }
}

static struct hp_error *run_benchmark(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_tool_delegate(call, "bench", NULL, NULL, result));
    cJSON *benchmarks = hp_json_get(result->data, "benchmarks");
    drop_number_lists(benchmarks);
    drop_number_lists(hp_json_get(hp_json_get(result->data, "baseline"), "benchmarks"));
    if (result->baseline)
        hp_tool_say_benchmark_changes(result);
    hp_tool_say(result, "%d benchmark(s) ran.", cJSON_GetArraySize(benchmarks));
    int timed = 0, failed = 0;
    const cJSON *row;
    cJSON_ArrayForEach (row, benchmarks) {
        double seconds = hp_json_number(row, "median_ns") / 1e9;
        if (isnan(seconds) && failed++ < NAMED_IN_FINDING)
            hp_tool_say(result, "%s has no time: %s.", hp_json_text(row, "name"),
                        hp_json_text(row, "status"));
        else if (!isnan(seconds) && !result->baseline && timed++ < NAMED_IN_FINDING)
            hp_tool_say(result, "%s takes %s.", hp_json_text(row, "name"),
                        hp_seconds(seconds).text);
    }
    HP_TRY(hp_tool_add_ending(result));
    hp_tool_say_ending(result);
    return NULL;
}

static const struct hp_op benchmark_tool = {
    .tool = "run_benchmark",
    .order = 1500,
    .title = "Run microbenchmarks",
    .summary = "Run a program's microbenchmarks, alone or against an older build, and give each "
               "median time with its confidence interval.",
    .details = "The run is stored, and compare_runs understands it.",
    .params = HP_PARAMS(&param_executable, &param_arguments, &param_baseline, &param_filter,
                        &param_profile, &param_time, &hp_tool_param_cwd, &hp_tool_param_env,
                        &hp_tool_param_labels),
    .fields = HP_FIELDS(
        HP_ENDING_FIELDS,
        {"benchmarks", HP_FIELD_OBJECTS, "name, status, median_ns, ci_low_ns, ci_high_ns"},
        {"changes", HP_FIELD_OBJECTS,
         "with a baseline: name, ratio of new to old time, its interval, verdict"}),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .run = run_benchmark,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, benchmark_tool)
