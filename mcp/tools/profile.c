// Tools that record a profile.
#include "base/files.h"
#include "base/text.h"
#include "mcp/tools/hotspots.h"
#include "mcp/tools/output_file.h"
#include "mcp/tools/tool.h"
#include "mcp/tools/uprof_report.h"
#include "mcp/tools/words.h"

static const struct hp_param param_executable = {
    .name = "executable",
    .required = true,
    .help = "the program to run: a path, or a name in PATH; no shell is involved",
};
static const struct hp_param param_arguments = {
    .name = "executable_arguments",
    .type = HP_PARAM_LIST,
    .required = true,
    .help = "its arguments, which may be none",
};
static const struct hp_param param_output_dir = {
    .name = "output_dir",
    .help = "also write report.csv in this directory, which is created if need be",
};
static const struct hp_param param_time_limit = {
    .name = "time_limit_seconds",
    .forward = "duration",
    .type = HP_PARAM_DURATION,
    .fallback = "180",
    .least = 0.001,
    .help = "end the program after this long, and keep its profile",
};
static const struct hp_param param_repeat = {
    .name = "repeat",
    .forward = "repeat",
    .type = HP_PARAM_INTEGER,
    .fallback = "1",
    .least = 1,
    .most = 1000,
    .help = "run it this many times, so that compare_runs knows the noise; 5 is usually enough",
};
static const struct hp_param param_frequency = {
    .name = "frequency_hz",
    .forward = "frequency",
    .type = HP_PARAM_INTEGER,
    .least = 1,
    .most = 100000,
    .help = "samples per second of CPU time, 999 by default; raise it for short runs",
};
static const struct hp_param param_event = {
    .name = "event",
    .forward = "event",
    .help = "an event to sample in place of CPU time, such as cache-misses or page-faults",
};
static const struct hp_param param_process = {
    .name = "process",
    .forward = "process",
    .help = "a pid, several with commas, or a process name; required unless system_wide is set",
};
static const struct hp_param param_system_wide = {
    .name = "system_wide",
    .forward = "system_wide",
    .type = HP_PARAM_FLAG,
    .fallback = "false",
    .help = "sample every process, which needs privileges",
};
static const struct hp_param param_duration = {
    .name = "duration_seconds",
    .forward = "duration",
    .type = HP_PARAM_DURATION,
    .fallback = "10",
    .least = 0.001,
    .help = "how long to sample",
};

// The run is stored by now, so a failure here is only a warning.
static void save_report(const struct hp_call *call, struct hp_result *result, const char *path)
{
    hp_json_add_string(result->data, "report_path", path);
    hp_json_add_format(result->data, "results_path", "%.*s",
                       (int)HP_MAX(hp_basename(path) - path - 1, 1), path);
    HP_AUTO_FREE char *text = NULL;
    HP_AUTO(hp_error) struct hp_error *error = hp_tool_render(call->op, call, result, &text);
    error = error ? error : hp_output_file_write(path, text, strlen(text));
    if (!error)
        return;
    hp_json_add_string(result->data, "report_path", NULL);
    hp_json_add_format(hp_json_get(result->data, "warnings"), NULL,
                       "There is no report.csv: %s. Fix: choose another output_dir.",
                       error->message);
}

static struct hp_error *profile_program(const struct hp_call *call, struct hp_result *result)
{
    const char *directory = hp_tool_string(call, &param_output_dir);
    HP_AUTO_FREE char *path = NULL;
    if (directory) {
        HP_AUTO_FREE char *wanted = hp_format("%s/report.csv", directory);
        HP_TRY(hp_output_file_prepare(wanted, &path));
    }
    HP_AUTO(cJSON) cJSON *fixed = hp_allocated(cJSON_CreateObject());
    hp_tool_add_command(fixed, hp_json_text(call->args, param_executable.name),
                        hp_json_get(call->args, param_arguments.name));
    HP_TRY(hp_tool_delegate(call, "record", fixed, NULL, result));
    hp_tool_keep_only(result->data,
                      " run_id stored command ending exit_status signal event frequency "
                      "samples cpu_seconds wall_seconds quality warnings modules "
                      "hot_path function_count functions repeats topdown ");
    hp_tool_present_report(result);
    HP_TRY(hp_uprof_add_tables(result, hp_json_number(call->args, hp_tool_param_top.name)));
    if (path)
        save_report(call, result, path);
    return NULL;
}

static char *describe_failure(const cJSON *args, const struct hp_error *error)
{
    HP_AUTO_FREE char *why = hp_tool_describe_error(error);
    HP_AUTO_FREE char *program = hp_text_printable(hp_json_text(args, param_executable.name));
    return hp_format("Profiling of %.1000s failed: %s", *program ? program : "the program", why);
}

static const struct hp_op program_tool = {
    .tool = "profile_for_hotspots",
    .order = 1010,
    .title = "Profile a program",
    .summary = "Run a program and say where its CPU time goes: the hottest functions with their "
               "source lines, and the hottest processes, modules and threads.",
    .details =
        "Child processes are included, and the run is stored. Any optimised build will do; "
        "-g adds source lines. The program gets no input, and its exit status and the end of "
        "its output come back.",
    .params = HP_PARAMS(&param_executable, &param_arguments, &param_output_dir, &hp_tool_param_cwd,
                        &hp_tool_param_env, &param_time_limit, &hp_tool_param_labels, &param_repeat,
                        &param_frequency, &param_event, &hp_tool_param_top),
    .fields =
        HP_FIELDS(HP_REPORT_FIELDS, {"processes", HP_FIELD_OBJECTS, "name, pid, self_seconds"},
                  {"threads", HP_FIELD_OBJECTS, "name, tid, self_seconds"},
                  {"report_path", HP_FIELD_STRING, "with output_dir: the report.csv"},
                  {"results_path", HP_FIELD_STRING, "with output_dir: that directory"}),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES | HP_EFFECT_CALLER_PATHS | HP_EFFECT_WRITES,
    .more = "get_hotspots",
    .describe_failure = describe_failure,
    .run = profile_program,
    .render = {[HP_FORMAT_TEXT] = hp_uprof_write_report},
};
HP_REGISTER(hp_op, program_tool)

static struct hp_error *profile_process(const struct hp_call *call, struct hp_result *result)
{
    if (!hp_tool_string(call, &param_process) && !hp_json_bool(call->args, param_system_wide.name))
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "nothing to measure"),
                             "give process, or set system_wide");
    HP_TRY(hp_tool_delegate(call, "record", NULL, NULL, result));
    hp_tool_present_report(result);
    return NULL;
}

static const struct hp_op process_tool = {
    .tool = "profile_process",
    .order = 1020,
    .title = "Profile a running process",
    .summary = "Sample a running process, or the whole system, for a while and give its hotspots.",
    .details = "The process is not stopped or changed, and the run is stored.",
    .params = HP_PARAMS(&param_process, &param_duration, &param_system_wide, &hp_tool_param_labels,
                        &param_frequency, &param_event, &hp_tool_param_top),
    .fields = HP_FIELDS(HP_REPORT_FIELDS),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .more = "get_hotspots",
    .run = profile_process,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, process_tool)
