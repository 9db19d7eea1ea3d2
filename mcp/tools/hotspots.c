// Tools that read a profile: its hotspots, a function's calls and its source.
#include "base/files.h"
#include "mcp/tools/tools.h"
#include "measure/import/importer.h"
#include "measure/params.h"
#include "report/annotate/listing.h"
#include "report/figures.h"
#include "report/run/function.h"
#include "report/waits/waits.h"
#include "report/waits/wording.h"

enum {
    NAME_COLUMNS = 100
};

static const double MOSTLY_IDLE_SHARE = 0.3, NOTABLE_WALL_SECONDS = 0.2;

#define FUNCTION_PARAM                                                                             \
    HP_LIKE(hp_param_function, .required = true,                                                   \
            .help = "a function's name; the end of a qualified name will do")

// "name (file:line)", which the caller frees.
static char *name_and_place(const struct hp_profile *profile, uint32_t function, const char *file,
                            uint32_t line)
{
    HP_AUTO_FREE char *name = hp_short_name(hp_function_name(profile, function), NAME_COLUMNS);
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

static void say_hottest(struct hp_reply *reply, const struct hp_report *report)
{
    const struct hp_selection *selection = &report->focus.selection;
    const struct hp_hotspot *hottest = report->functions.count ? report->functions.items : NULL;
    double cpu = report->cpu_seconds, wall = report->wall_seconds;
    HP_AUTO_FREE char *waiting =
        hp_waits_matter(&report->waits) ? hp_waits_verdict(report->run, &report->waits) : NULL;
    if (waiting)
        hp_tool_say(reply, "%s", waiting);
    if (hottest && hp_selection_has_waits(selection)) {
        HP_AUTO_FREE char *name =
            hp_short_name(hp_function_name(selection->profile, hottest->function), NAME_COLUMNS);
        hp_tool_say(reply, "%s takes %s of the %s.", name,
                    hp_share(&selection->account, hottest->self_weight).text,
                    hp_selection_time_name(selection));
    } else if (hottest) {
        HP_AUTO_FREE char *name = name_and_place(selection->profile, hottest->function,
                                                 hottest->hot_file, hottest->hot_line);
        bool is_time = !isnan(selection->account.seconds_per_weight + cpu);
        hp_tool_say(reply, "%s is the hottest function, with %.1f%% of the %s%s.", name,
                    hp_account_pct(&selection->account, hottest->self_weight),
                    is_time ? hp_seconds(cpu).text : selection->event->name,
                    is_time ? " of CPU time" : "");
    } else {
        hp_tool_say(reply, hp_stretch_is_whole(report->stretch) ? "The run has no samples."
                                                                : "That stretch has no samples.");
    }
    if (hottest && hottest->own_caller != HP_NO_FUNCTION) {
        HP_AUTO_FREE char *caller =
            hp_short_name(hp_function_name(selection->profile, hottest->own_caller), NAME_COLUMNS);
        hp_tool_say(reply, "Its main caller in the program is %s.", caller);
    }
    say_cause(reply, &report->findings, selection);
    if (!waiting && wall >= NOTABLE_WALL_SECONDS && cpu < MOSTLY_IDLE_SHARE * wall)
        hp_tool_say(reply, "The target was on a CPU for only %.0f%% of %s.", 100 * cpu / wall,
                    hp_seconds(wall).text);
}

static struct hp_error *make_report(struct hp_reply *reply, const struct hp_report **out)
{
    struct hp_report_options options = hp_report_options_of(&reply->call);
    HP_TRY(hp_report(reply->outcome.run, &options, &reply->outcome.answer));
    *out = (const struct hp_report *)reply->outcome.answer;
    return NULL;
}

struct hp_error *hp_tool_report(struct hp_reply *reply)
{
    const struct hp_report *report;
    HP_TRY(make_report(reply, &report));
    say_hottest(reply, report);
    hp_tool_say_ending(reply);
    if (report->hot_path.count > HP_PATH_STEPS)
        HP_PUSH(reply->cuts,
                hp_format("hot_path: its first %zu steps; get_hotspots with call_tree has them",
                          report->hot_path.count - HP_PATH_STEPS));
    double top = hp_arg_number(&reply->call, &hp_param_top);
    if (top > 0 && report->functions.count > top)
        HP_PUSH(reply->cuts,
                hp_format("the run has %zu functions; get_hotspots with a larger top_n gives more",
                          report->functions.count));
    if (report->focus.selection.account.samples)
        reply->next = "inspect_function gives a function's callers and callees, and "
                      "annotate_function its hot lines.";
    return NULL;
}

// Signatures repeat the names at length.
static void drop_signatures(const cJSON *object, const char *key)
{
    HP_EACH_JSON (row, hp_json_get(object, key))
        cJSON_DeleteItemFromObjectCaseSensitive(row, "signature");
}

// The end of the path is what matters.
void hp_tool_trim_report(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    (void)reply;
    cJSON *path = hp_json_get(data, "hot_path");
    int count = cJSON_GetArraySize(path);
    for (int kept = hp_view_room(view, "hot_path", HP_MIN(count, HP_PATH_STEPS)); count > kept;
         count--)
        cJSON_DeleteItemFromArray(path, 0);
    drop_signatures(data, "functions");
    drop_signatures(data, "call_tree");
}

static struct hp_error *get_hotspots(struct hp_reply *reply)
{
    HP_TRY(hp_runs_load_named(&reply->call, &reply->outcome.run));
    return hp_tool_report(reply);
}

const struct hp_tool hp_hotspots_tool = {
    .name = "get_hotspots",
    .title = "Read a run's hotspots",
    .summary = "Give a stored run's hottest functions, modules or threads, or its call tree.",
    .params =
        HP_PARAMS(&hp_param_run, HP_TOP_N, &hp_param_by,
                  HP_LIKE(hp_param_tree, .help = "add the call tree, without branches under 1%"),
                  HP_SCOPE_PARAMS),
    .keys = HP_KEYS(HP_REPORT_KEYS,
                    {"by_thread", HP_KEY_OBJECTS, "with group_by thread: the busiest threads"},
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
    HP_TRY(make_report(reply, &report));
    say_share(reply, &report->focus, &report->calls);
    say_edges(reply, report, "caller", &report->calls.callers);
    say_edges(reply, report, "callee", &report->calls.callees);
    reply->next = "annotate_function gives a function's hot lines.";
    return NULL;
}

static void trim_edges(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    (void)reply, (void)view;
    drop_signatures(hp_json_get(data, "function"), "callers");
    drop_signatures(hp_json_get(data, "function"), "callees");
}

const struct hp_tool hp_inspect_tool = {
    .name = "inspect_function",
    .title = "Callers and callees",
    .summary = "Say who calls a function and what it calls, with the call sites and their shares.",
    .params = HP_PARAMS(FUNCTION_PARAM, &hp_param_run, HP_TOP_N, HP_SCOPE_PARAMS),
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
                      *source = hp_text_elide(hp_trim(text), NAME_COLUMNS);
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
    reply->next = "after a change, profile again and give both run ids to compare_runs.";
    return NULL;
}

const struct hp_tool hp_annotate_tool = {
    .name = "annotate_function",
    .title = "Annotated source",
    .summary = "Give a function's top_n hottest source lines, among their neighbours, with each "
               "line's share of the time.",
    .details = "Lines need a build with -g. The source is read as it is now, and a warning says if "
               "it has changed.",
    .params =
        HP_PARAMS(FUNCTION_PARAM, &hp_param_run, &instructions_param, HP_TOP_N, HP_SCOPE_PARAMS),
    .keys = HP_KEYS(HP_RUN_ID_KEY, {"function", HP_KEY_OBJECT, "name, self_pct, total_pct"},
                    {"lines", HP_KEY_OBJECTS,
                     "file, line, text, self_pct of the run, share_pct of the function"},
                    {"instructions", HP_KEY_OBJECTS, "address, text, line and the same shares"},
                    HP_FINDINGS_KEY),
    .isolated = true, // it maps binaries, which may be rebuilt meanwhile
    .run = annotate_function,
};

static struct hp_error *import_profile(struct hp_reply *reply)
{
    HP_TRY(hp_import_file(hp_arg_text(&reply->call, &hp_param_file), &reply->call.progress,
                          &reply->outcome.found));
    reply->outcome.run = hp_keep_all(hp_keeping_of(&reply->call), &reply->outcome.found);
    reply->next = "cpu_utilization_profiler with this run_id gives a trace's threads.";
    return hp_tool_report(reply);
}

const struct hp_tool hp_import_tool = {
    .name = "import_profile",
    .title = "Import a recording",
    .summary = "Store another tool's recording as a run, and give its hotspots.",
    .params = HP_PARAMS(
        HP_LIKE(hp_param_file,
                .help = "perf.data, `perf script` text, folded stacks, pprof, a Perfetto or ftrace "
                        "trace or a saved run, plain or compressed, on the server's machine"),
        &hp_param_labels, HP_TOP_N),
    .keys = HP_KEYS(HP_REPORT_KEYS),
    .effects = HP_EFFECT_CALLER_PATHS | HP_EFFECT_STORES,
    .more = "get_hotspots",
    .run = import_profile,
    .trim = hp_tool_trim_report,
};
