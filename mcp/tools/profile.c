// Tools that record a profile.
#include "base/files.h"
#include "base/output_file.h"
#include "base/text.h"
#include "mcp/tools/tools.h"
#include "mcp/tools/uprof_report.h"
#include "measure/params.h"

static const struct hp_param param_output_dir =
    HP_PARAM("output_dir", STRING, NULL, "also write report.csv there");
const struct hp_param hp_tool_param_beside =
    HP_FLAG("beside", "do not queue: run beside a profiled server, as its load");

static struct hp_error *record(struct hp_reply *reply)
{
    struct hp_record_options options = hp_record_options_of(&reply->call);
    HP_TRY(hp_record(&options, &reply->outcome.run, &(struct hp_exit){0}));
    hp_keep(hp_keeping_of(&reply->call), reply->outcome.run);
    return hp_tool_report(reply);
}

// The run is stored by now, so a failure here is only a warning.
static void save_report(struct hp_reply *reply, const char *path)
{
    hp_json_add_string(reply->extra, "report_path", path);
    hp_json_add_format(reply->extra, "results_path", "%.*s",
                       (int)HP_MAX(hp_basename(path) - path - 1, 1), path);
    HP_AUTO_FREE char *text = hp_uprof_file(reply);
    HP_AUTO(hp_error) struct hp_error *error = hp_output_file_write(path, text, strlen(text), 0);
    if (!error)
        return;
    hp_json_add_string(reply->extra, "report_path", NULL);
    hp_fix(hp_warn_of_error(&reply->outcome.answer->notes, HP_NOTE_NOT_WRITTEN,
                            "There is no report.csv", error),
           "choose another {output_dir}");
}

static struct hp_error *profile_program(struct hp_reply *reply)
{
    const char *directory = hp_arg_text(&reply->call, &param_output_dir);
    HP_AUTO_FREE char *path = NULL,
                      *wanted = directory ? hp_format("%s/report.csv", directory) : NULL;
    HP_TRY(wanted ? hp_make_parents(wanted, 0777) : NULL);
    HP_TRY(wanted ? hp_output_file_check(wanted, &path) : NULL);
    HP_TRY(record(reply));
    hp_uprof_note_cuts(reply);
    if (path)
        save_report(reply, path);
    return NULL;
}

static void trim(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    hp_tool_trim_report(reply, view, data);
    hp_uprof_add_tables(reply, view, data);
}

static char *describe_failure(const struct hp_call *call, const struct hp_error *error,
                              const struct hp_wording *wording)
{
    const char *given = hp_arg_text(call, &hp_param_executable);
    HP_AUTO_FREE char *why = hp_error_describe(error, wording),
                      *program = hp_text_printable(given && *given ? given : "the program");
    return hp_format("Profiling of %.1000s failed: %s", program, why);
}

const struct hp_tool hp_profile_program_tool = {
    .name = "profile_for_hotspots",
    .title = "Profile a program",
    .summary = "Run a program, with its children, and say why it is slow: the line to edit, waits, "
               "and the hottest functions.",
    .details = "-g adds source lines. It gets no input, and the end of its output comes back.",
    .params = HP_PARAMS(
        &hp_param_executable, HP_LIKE(hp_param_arguments, .required = true, .help = "may be empty"),
        &param_output_dir, &hp_param_cwd, &hp_param_env,
        HP_LIKE(hp_param_duration, .argument = "time_limit_seconds", .fallback = "180"),
        &hp_param_follow, &hp_param_labels, &hp_param_repeat, &hp_param_frequency, &hp_param_event,
        &hp_param_no_waits, &hp_param_no_node_options, &hp_param_interpreter_frames,
        &hp_tool_param_beside, HP_TOP_N),
    .keys = HP_KEYS(HP_REPORT_KEYS, {"threads", HP_KEY_OBJECTS, "name, tid, self_seconds"},
                    {"report_path", HP_KEY_STRING, "with output_dir: the report.csv"},
                    {"results_path", HP_KEY_STRING, "with output_dir: that directory"}),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES | HP_EFFECT_CALLER_PATHS | HP_EFFECT_WRITES,
    .more = "get_hotspots",
    .run = profile_program,
    .keeps = " run_id stored command ending exit_status signal event frequency samples cpu_seconds "
             "wall_seconds quality warnings notes hot_path function_count functions findings "
             "diagnosis own_code processes process_count process_names limited_by waiting waits "
             "repeats topdown ",
    .trim = trim,
    .write = hp_uprof_write_report,
    .describe_failure = describe_failure,
};

static struct hp_error *profile_process(struct hp_reply *reply)
{
    if (!hp_arg(&reply->call, &hp_param_process) && !hp_arg(&reply->call, &hp_param_cgroup) &&
        !hp_arg_flag(&reply->call, &hp_param_system_wide))
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "nothing to measure"),
                             "give {process} or {cgroup}, or set {system_wide}");
    return record(reply);
}

const struct hp_tool hp_profile_process_tool = {
    .name = "profile_process",
    .title = "Profile a running process",
    .summary =
        "Sample a running process with its descendants, or the system, and say why it is slow.",
    .params = HP_PARAMS(&hp_param_process, &hp_param_cgroup, &hp_param_no_children,
                        HP_LIKE(hp_param_duration, .fallback = "10", .help = "how long to sample"),
                        HP_LIKE(hp_param_system_wide, .fallback = "false"), &hp_param_labels,
                        &hp_param_frequency, &hp_param_event, &hp_param_no_waits,
                        &hp_param_interpreter_frames, HP_TOP_N),
    .keys = HP_KEYS(HP_REPORT_KEYS),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .more = "get_hotspots",
    .run = profile_process,
    .trim = hp_tool_trim_report,
};
