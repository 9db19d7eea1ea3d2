// The tool that writes a run's stacks to a file.
#include "base/output_file.h"
#include "base/text.h"
#include "mcp/catalogue.h"
#include "mcp/tools/tools.h"
#include "report/compare/hotspots.h"
#include "report/export/destination.h"
#include "store/blob.h"
#include "store/runs.h"

static const struct hp_param param_output_path = HP_PARAM(
    "output_path", STRING, NULL,
    "the file to write, on the server's machine; an existing one is replaced", .required = true);
static const struct hp_param param_format = HP_PARAM(
    "format", STRING, NULL,
    "default: by the file's name, or html; hprun is the whole run, to import elsewhere",
    .choices = HP_CHOICES("html", "svg", "folded", "pprof", "firefox", "speedscope", "hprun"));
static const struct hp_param param_baseline = HP_PARAM(
    "baseline_run_id", STRING, NULL, "colour the graph by the change since this run; html only");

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
    return hp_compare_hotspots(outcome->baseline, outcome->run, &options.scope, 1,
                               (struct hp_gate){.fail_above_pct = NAN}, &outcome->answer);
}

static struct hp_error *choose_format(const struct hp_call *call, enum hp_format *out)
{
    const char *name = hp_arg_text(call, &param_format);
    name = name ? name : hp_output_file_format(hp_arg_text(call, &param_output_path));
    // Folded stacks are text.
    name = !name ? "html" : hp_equal(name, "text") ? "folded" : name;
    *out = hp_text_index(name, hp_format_names, HP_FORMAT_COUNT);
    for (const char *const *choice = param_format.choices; *choice; choice++)
        if (hp_equal(*choice, name))
            return NULL;
    return hp_error_hint(
        hp_error_create(HP_ERROR_USAGE, "there is no format '%s', which the file's name implies",
                        name),
        "end the name with .html, .svg, .folded, .pprof or .hprun{|}give {format}");
}

static struct hp_error *export(struct hp_reply *reply)
{
    enum hp_format format;
    HP_TRY(choose_format(&reply->call, &format));
    HP_TRY(answer(reply));
    HP_AUTO_FREE char *bytes = NULL, *path = NULL;
    size_t size;
    HP_SCOPED(hp_notes_deinit) hp_notes disclosures = {0};
    struct hp_view view = {hp_allocated(open_memstream(&bytes, &size)), hp_mcp_wording(reply->tool),
                           .top = 0, .export = hp_export_options_of(&reply->call),
                           .disclosures = &disclosures};
    struct hp_outcome *outcome = &reply->outcome;
    struct hp_error *error = format == HP_FORMAT_HPRUN && !outcome->baseline
                                 ? hp_blobs_write(&(hp_run_list){&outcome->run, 1, 1}, view.out)
                                 : hp_answer_write(outcome->answer, format, &view);
    hp_notes_merge(&outcome->answer->notes, "", &disclosures);
    fclose(view.out);
    HP_TRY(error ? hp_error_hint(error, "choose html") : NULL);
    HP_TRY(hp_make_parents(hp_arg_text(&reply->call, &param_output_path), 0777));
    HP_TRY(hp_output_file_check(hp_arg_text(&reply->call, &param_output_path), &path));
    HP_TRY(hp_destination_check(path, reply->outcome.run));
    HP_TRY(hp_output_file_write(path, bytes, size, 0));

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
    .params =
        HP_PARAMS(&param_output_path, &hp_param_run, &param_format, &param_baseline,
                  &hp_param_of_event, HP_STRETCH_PARAMS, &hp_param_roots, &hp_param_no_source),
    .keys = HP_KEYS(HP_RUN_ID_KEY, {"path", HP_KEY_STRING, "the file that was written"},
                    {"bytes", HP_KEY_NUMBER, "its size"}),
    .effects = HP_EFFECT_CALLER_PATHS | HP_EFFECT_WRITES,
    .run = export,
    .keeps = " warnings notes ",
    .write = write_text,
};
