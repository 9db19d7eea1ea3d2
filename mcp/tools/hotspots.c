// Tools that read a profile: its hotspots, a function's calls and its source.
#include "base/files.h"
#include "mcp/tools/tools.h"
#include "measure/import/importer.h"
#include "measure/params.h"
#include "report/annotate/listing.h"
#include "report/figures.h"
#include "report/run/function.h"

// "name (file:line)", which the caller frees.
static char *name_and_place(const struct hp_profile *profile, uint32_t function, const char *file,
                            uint32_t line)
{
    HP_AUTO_FREE char *name = hp_short_name(hp_function_name(profile, function), HP_NAME_COLUMNS);
    if (line)
        return hp_format("%s (%s:%u)", name, hp_basename(file), line);
    return function == HP_CALL_TRUNCATED
               ? HP_MOVE(name)
               : hp_format("%s (%s)", name, hp_module_name(profile, function));
}

static void say_cause(struct hp_reply *reply, const hp_shown_findings *findings,
                      const struct hp_selection *selection)
{
    HP_AUTO_FREE char *lead = hp_findings_lead(findings, selection);
    if (*lead)
        hp_tool_say(reply, "%s", lead);
}
static struct hp_error *get_hotspots(struct hp_reply *reply)
{
    HP_TRY(hp_runs_load_named(&reply->call, &reply->outcome.run));
    return hp_tool_report(reply);
}

const struct hp_tool hp_hotspots_tool = {
    .name = "get_hotspots",
    .title = "Read a run's hotspots",
    .summary = "Give a stored run's diagnosis and hottest code, by any grouping, or its call tree.",
    .params = HP_PARAMS(&hp_param_run, HP_TOP_N, &hp_param_by, &hp_param_sort, &hp_param_own,
                        HP_LIKE(hp_param_tree, .help = "add the call tree"), HP_SCOPE_PARAMS),
    .keys = HP_KEYS(HP_REPORT_KEYS,
                    {"by_thread", HP_KEY_OBJECTS, "with group_by thread: the busiest threads"},
                    {"by_file", HP_KEY_OBJECTS, "with group_by file: file, self_pct, total_pct"},
                    {"by_line", HP_KEY_OBJECTS, "with group_by line: the same, and line"},
                    {"call_tree", HP_KEY_OBJECTS, "each node before its callees, with depth"}),
    .run = get_hotspots,
    .trim = hp_tool_trim_report,
};

static void say_share(struct hp_reply *reply, const struct hp_focus *focus,
                      const struct hp_calls *calls)
{
    const struct hp_selection *selection = &focus->selection;
    const struct hp_function *function =
        &selection->profile->functions.items[hp_focus_function(focus)];
    HP_AUTO_FREE char *name = name_and_place(selection->profile, hp_focus_function(focus),
                                             function->file, function->line);
    hp_tool_say(reply, "%s takes %.1f%% itself, and %.1f%% with what it calls.", name,
                hp_account_pct(&selection->account, calls->self_weight),
                hp_account_pct(&selection->account, calls->total_weight));
}

static void say_edges(struct hp_reply *reply, const struct hp_report *report, const char *side,
                      const hp_call_edges *edges)
{
    if (!edges->count)
        return;
    const struct hp_call_edge *first = edges->items;
    HP_AUTO_FREE char *name =
        name_and_place(report->run->profile, first->function,
                       first->site ? first->site->file : NULL, first->site ? first->site->line : 0);
    hp_tool_say(reply, "Its main %s is %s, for %.0f%% of that.", side, name,
                hp_ratio_pct(first->weight, report->calls.total_weight));
    double top = hp_arg_number(&reply->call, &hp_param_top);
    if (top > 0 && edges->count > top)
        HP_PUSH(reply->cuts,
                hp_format("it has %zu %ss; inspect_function with a larger top_n gives more",
                          edges->count, side));
}

static struct hp_error *inspect_function(struct hp_reply *reply)
{
    const struct hp_report *report;
    HP_TRY(hp_runs_load_named(&reply->call, &reply->outcome.run));
    HP_TRY(hp_tool_make_report(reply, &report));
    say_share(reply, &report->focus, &report->calls);
    say_edges(reply, report, "caller", &report->calls.callers);
    say_edges(reply, report, "callee", &report->calls.callees);
    hp_tool_suggest(reply, "annotate_function gives a function's hot lines.");
    return NULL;
}

static void trim_edges(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    (void)reply, (void)view;
    hp_tool_shorten_names(hp_json_get(data, "function"), "callers");
    hp_tool_shorten_names(hp_json_get(data, "function"), "callees");
}

const struct hp_tool hp_inspect_tool = {
    .name = "inspect_function",
    .title = "Callers and callees",
    .summary = "Give a function's callers and callees, with call sites and shares.",
    .params = HP_PARAMS(
        HP_LIKE(hp_param_function, .required = true, .help = "its name, or the end of that"),
        &hp_param_run, HP_TOP_N, HP_SCOPE_PARAMS),
    .keys =
        HP_KEYS(HP_RUN_ID_KEY, {"function", HP_KEY_OBJECT,
                                "name, self_pct, total_pct, and its callers and callees, each with "
                                "name, file, line, pct of the run and share_pct of the function"}),
    .run = inspect_function,
    .keeps = " run_id stored command ending exit_status signal event frequency samples cpu_seconds "
             "wall_seconds quality warnings notes selection stretch function findings ",
    .trim = trim_edges,
};

static const struct hp_param instructions_param =
    HP_FLAG("instructions", "add the disassembly", .fallback = "false");

static void say_hottest_line(struct hp_reply *reply, const struct hp_listing *listing)
{
    const struct hp_listing_row *hottest = NULL;
    size_t sampled = 0;
    HP_EACH (line, listing->lines) {
        sampled += line->spot.total_weight > 0;
        if (line->spot.total_weight > (hottest ? hottest->spot.total_weight : 0))
            hottest = line;
    }
    if (!hottest)
        return;
    HP_AUTO_FREE char *text = hp_strdup(hottest->text ? hottest->text : ""),
                      *source = hp_text_elide(hp_trim(text), HP_NAME_COLUMNS);
    hp_tool_say(reply,
                *source ? "The hottest line is %s:%u, with %.0f%% of the function: `%s`."
                        : "The hottest line is %s:%u, with %.0f%% of the function.",
                hp_basename(hottest->spot.file), hottest->spot.line,
                hp_ratio_pct(hottest->spot.total_weight, listing->calls.total_weight), source);
    double top = hp_arg_number(&reply->call, &hp_param_top);
    if (top > 0 && sampled > top)
        HP_PUSH(reply->cuts, hp_format("the function has %zu sampled lines; annotate_function with "
                                       "a larger top_n gives more",
                                       sampled));
}

static struct hp_error *annotate_function(struct hp_reply *reply)
{
    HP_TRY(hp_runs_load_named(&reply->call, &reply->outcome.run));
    const struct hp_listing_options options = {hp_scope_of(&reply->call),
                                               .with_instructions =
                                                   hp_arg_flag(&reply->call, &instructions_param)};
    HP_TRY(hp_annotate(reply->outcome.run, &options, &reply->outcome.answer));
    const struct hp_listing *listing = (const struct hp_listing *)reply->outcome.answer;
    say_hottest_line(reply, listing);
    say_share(reply, &listing->focus, &listing->calls);
    say_cause(reply, &listing->findings, &listing->focus.selection);
    hp_tool_suggest(reply, "after a change, give compare_commands the old and the new command.");
    return NULL;
}

const struct hp_tool hp_annotate_tool = {
    .name = "annotate_function",
    .title = "Annotated source",
    .summary = "Give a function's hottest source lines and their shares; it needs a build with -g.",
    .params = HP_PARAMS(HP_LIKE(hp_param_function, .help = "default: the hottest"), &hp_param_run,
                        &instructions_param, HP_TOP_N, HP_SCOPE_PARAMS),
    .keys = HP_KEYS(HP_RUN_ID_KEY, {"function", HP_KEY_OBJECT, "name, self_pct, total_pct"},
                    {"lines", HP_KEY_OBJECTS,
                     "file, line, text, self_pct of the run, share_pct of the function"},
                    {"instructions", HP_KEY_OBJECTS, "address, text, line and the same shares"},
                    HP_FINDINGS_KEY),
    .isolated = true, // it maps binaries, which may be rebuilt meanwhile
    .run = annotate_function,
    .trim = hp_tool_trim_findings,
};

static struct hp_error *import_profile(struct hp_reply *reply)
{
    HP_TRY(hp_import_and_keep(hp_arg_text(&reply->call, &hp_param_file), &reply->call.progress,
                              hp_keeping_of(&reply->call), &reply->outcome.run));
    hp_tool_suggest(reply, "cpu_utilization_profiler with this run_id gives a trace's threads.");
    return hp_tool_report(reply);
}

const struct hp_tool hp_import_tool = {
    .name = "import_profile",
    .title = "Import a recording",
    .summary = "Store another tool's recording as a run, and give its hotspots.",
    .params = HP_PARAMS(
        HP_LIKE(hp_param_file,
                .help =
                    "perf.data, `perf script` text, folded stacks, pprof, a trace or a saved run"),
        &hp_param_labels, HP_TOP_N),
    .keys = HP_KEYS(HP_REPORT_KEYS),
    .effects = HP_EFFECT_CALLER_PATHS | HP_EFFECT_STORES,
    .more = "get_hotspots",
    .run = import_profile,
    .trim = hp_tool_trim_report,
};
