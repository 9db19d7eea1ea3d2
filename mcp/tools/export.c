// The tool that writes a run's stacks to a file.
#include "base/text.h"
#include "mcp/catalogue.h"
#include "mcp/tools/output_file.h"
#include "mcp/tools/tools.h"
#include "report/compare/hotspots.h"
#include "store/runs.h"

static const struct hp_param param_output_path = {
    .name = "output_path",
    .required = true,
    .help = "the file to write, on the server's machine; an existing one is replaced",
};

static const struct hp_param param_format = {
    .name = "format",
    .fallback = "html",
    .choices = (const char *const[]){"html", "folded", "pprof", NULL},
    .help = "a self-contained page, folded stacks, or a profile for pprof",
};

static const struct hp_param param_baseline = {
    .name = "baseline_run_id", .help = "colour the graph by the change since this run; html only"};

static struct hp_error *answer(struct hp_reply *reply)
{
    const struct hp_call *call = &reply->call;
    struct hp_outcome *outcome = &reply->outcome;
    const char *baseline = hp_arg_text(call, &param_baseline);
    struct hp_report_options options = hp_report_options_of(call);
    HP_TRY(hp_runs_load_named(call, &outcome->run));
    if (!baseline)
        return hp_report(outcome->run, &options, &outcome->answer);
    HP_TRY(hp_runs_load(hp_arg_text(call, &hp_param_db), baseline, (struct hp_run_filter){0},
                        &outcome->baseline));
    return hp_compare_hotspots(outcome->baseline, outcome->run, &options.scope, 1, NAN,
                               &outcome->answer);
}

static struct hp_error *export(struct hp_reply *reply)
{
    enum hp_format format = 0;
    while (!hp_equal(hp_format_names[format], hp_arg_text(&reply->call, &param_format)))
        format++;
    HP_TRY(answer(reply));
    HP_AUTO_FREE char *bytes = NULL, *path = NULL;
    size_t size;
    struct hp_view view = {hp_allocated(open_memstream(&bytes, &size)), hp_mcp_wording(reply->tool),
                           .top = 0};
    struct hp_error *error = hp_answer_write(reply->outcome.answer, format, &view);
    fclose(view.out);
    HP_TRY(error ? hp_error_hint(error, "choose html") : NULL);
    HP_TRY(hp_output_file_prepare(hp_arg_text(&reply->call, &param_output_path), &path));
    HP_TRY(hp_output_file_write(path, bytes, size));

    hp_tool_say(reply, "Wrote %s, %zu bytes of %s.", path, size, hp_format_names[format]);
    hp_json_add_string(reply->extra, "run_id", reply->outcome.run->id);
    hp_json_add_string(reply->extra, "path", path);
    hp_json_add_number(reply->extra, "bytes", size);
    return NULL;
}

static void write_text(const struct hp_reply *reply, struct hp_view *view)
{
    hp_tool_write_lead(reply, view);
    hp_write_notes(view, &reply->outcome.answer->notes, HP_NOTE_CODE_COUNT);
}

const struct hp_tool hp_export_tool = {
    .name = "export_flame_graph",
    .title = "Export a flame graph",
    .summary = "Write a stored run's flame graph to a file, for a person or for another program.",
    .params = HP_PARAMS(&param_output_path, &hp_param_run, &param_format, &param_baseline,
                        &hp_param_of_event, HP_STRETCH_PARAMS),
    .keys = HP_KEYS(HP_RUN_ID_KEY, {"path", HP_KEY_STRING, "the file that was written"},
                    {"bytes", HP_KEY_NUMBER, "its size"}),
    .effects = HP_EFFECT_CALLER_PATHS | HP_EFFECT_WRITES,
    .run = export,
    .keeps = " warnings notes ",
    .write = write_text,
};
