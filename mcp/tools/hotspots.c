// Tools that read a profile: its hotspots, a function's calls and its source.
#include "mcp/tools/hotspots.h"

#include <math.h>

#include "base/files.h"
#include "base/text.h"
#include "mcp/tools/tool.h"
#include "mcp/tools/words.h"
#include "report/text/style.h"

enum {
    NAME_COLUMNS = 100,
    PATH_STEPS = 12,
    NEARLY_ALL_PCT = 99
};

static const double MOSTLY_IDLE_SHARE = 0.3, NOTABLE_WALL_SECONDS = 0.2;

// "name (file:line)", which the caller frees.
static char *name_and_place(const cJSON *row)
{
    HP_AUTO_FREE char *printable = hp_text_printable(hp_json_text(row, "name"));
    HP_AUTO_FREE char *name = hp_short_name(printable, NAME_COLUMNS);
    if (hp_json_string(row, "file"))
        return hp_format("%s (%s:%.0f)", name, hp_basename(hp_json_text(row, "file")),
                         hp_json_number(row, "line"));
    return hp_json_string(row, "module") ? hp_format("%s (%s)", name, hp_json_text(row, "module"))
                                         : HP_MOVE(name);
}

static void say_hottest(struct hp_result *result)
{
    const cJSON *data = result->data;
    const cJSON *hottest = cJSON_GetArrayItem(hp_json_get(data, "functions"), 0);
    double cpu = hp_json_number(data, "cpu_seconds"), wall = hp_json_number(data, "wall_seconds");
    if (!hottest) {
        hp_tool_say(result, "The run has no samples.");
    } else {
        HP_AUTO_FREE char *name = name_and_place(hottest);
        bool is_time = !isnan(hp_json_number(hottest, "self_seconds")) && !isnan(cpu);
        hp_tool_say(result, "%s is the hottest function, with %.1f%% of the %s%s.", name,
                    hp_json_number(hottest, "self_pct"),
                    is_time ? hp_seconds(cpu).text : hp_json_text(data, "event"),
                    is_time ? " of CPU time" : "");
    }
    if (hp_json_get(hottest, "own_caller")) {
        HP_AUTO_FREE char *caller = name_and_place(hp_json_get(hottest, "own_caller"));
        hp_tool_say(result, "Its main caller in the program is %s.", caller);
    }
    if (wall >= NOTABLE_WALL_SECONDS && cpu < MOSTLY_IDLE_SHARE * wall)
        hp_tool_say(result, "The target was on a CPU for only %.0f%% of %s.", 100 * cpu / wall,
                    hp_seconds(wall).text);
}

// The end of the path is what matters, and signatures repeat the names at length.
static void trim_report(struct hp_result *result)
{
    cJSON *path = hp_json_get(result->data, "hot_path"), *row;
    int surplus = cJSON_GetArraySize(path) - PATH_STEPS;
    for (int i = 0; i < surplus; i++)
        cJSON_DeleteItemFromArray(path, 0);
    if (surplus > 0)
        hp_tool_note_cut(
            result, "hot_path: its first %d steps; get_hotspots with call_tree has them", surplus);

    const cJSON *functions = hp_json_get(result->data, "functions");
    cJSON_ArrayForEach (row, functions)
        cJSON_DeleteItemFromObjectCaseSensitive(row, "signature");
    cJSON_ArrayForEach (row, hp_json_get(result->data, "call_tree"))
        cJSON_DeleteItemFromObjectCaseSensitive(row, "signature");
    double count = hp_json_number(result->data, "function_count");
    if (cJSON_GetArraySize(functions) < count)
        hp_tool_note_cut(result,
                         "the run has %.0f functions; get_hotspots with a larger top_n gives more",
                         count);
}

void hp_tool_present_report(struct hp_result *result)
{
    say_hottest(result);
    hp_tool_say_ending(result);
    trim_report(result);
    if (hp_json_number(result->data, "samples") > 0)
        hp_json_add_string(result->data, "next",
                           "inspect_function gives a function's callers and callees, and "
                           "annotate_function its hot lines.");
}

static const struct hp_param param_module = {
    .name = "module",
    .forward = "module",
    .help = "only functions of the programs and libraries that match this glob",
};
static const struct hp_param param_event = {
    .name = "event",
    .forward = "of_event",
    .help = "which of the run's events to show; by default the first",
};
static const struct hp_param param_group_by = {
    .name = "group_by",
    .forward = "by",
    .choices = (const char *const[]){"function", "module", "thread", NULL},
    .help = "what the rows are; by default functions",
};
static const struct hp_param param_call_tree = {
    .name = "call_tree",
    .forward = "tree",
    .type = HP_PARAM_FLAG,
    .help = "add the call tree, without branches under 1%",
};
static const struct hp_param param_function = {
    .name = "function",
    .forward = "function",
    .required = true,
    .help = "a function's name; the end of a qualified name will do",
};
static const struct hp_param param_instructions = {
    .name = "instructions",
    .type = HP_PARAM_FLAG,
    .fallback = "false",
    .help = "add the disassembly",
};
static const struct hp_param param_file = {
    .name = "path",
    .forward = "file",
    .required = true,
    .help = "a perf.data file, a Perfetto trace or a saved run, on the server's machine",
};

static struct hp_error *get_hotspots(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_tool_delegate(call, "report", NULL, NULL, result));
    hp_tool_present_report(result);
    return NULL;
}

static const struct hp_op hotspots_tool = {
    .tool = "get_hotspots",
    .order = 1100,
    .title = "Read a run's hotspots",
    .summary = "Give a stored run's hottest functions, modules or threads, or its call tree.",
    .params = HP_PARAMS(&hp_tool_param_run, &hp_tool_param_top, &param_group_by, &param_call_tree,
                        &hp_tool_param_thread, &param_module, &param_event),
    .fields =
        HP_FIELDS(HP_REPORT_FIELDS,
                  {"by_thread", HP_FIELD_OBJECTS, "with group_by thread: the busiest threads"},
                  {"call_tree", HP_FIELD_TREE, "each node before its callees, with depth"}),
    .run = get_hotspots,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, hotspots_tool)

static void say_share(struct hp_result *result, const cJSON *function)
{
    HP_AUTO_FREE char *name = name_and_place(function);
    hp_tool_say(result, "%s takes %.1f%% itself, and %.1f%% with what it calls.", name,
                hp_json_number(function, "self_pct"), hp_json_number(function, "total_pct"));
}

static void say_edges(struct hp_result *result, const char *side, const char *key,
                      const char *count_key)
{
    const cJSON *function = hp_json_get(result->data, "function"),
                *rows = hp_json_get(function, key);
    cJSON *row;
    cJSON_ArrayForEach (row, rows)
        cJSON_DeleteItemFromObjectCaseSensitive(row, "signature");
    if (!cJSON_GetArraySize(rows))
        return;
    HP_AUTO_FREE char *name = name_and_place(rows->child);
    hp_tool_say(result, "Its main %s is %s, for %.0f%% of that.", side, name,
                hp_json_number(rows->child, "share_pct"));
    if (cJSON_GetArraySize(rows) < hp_json_number(function, count_key))
        hp_tool_note_cut(result, "it has %.0f %s; inspect_function with a larger top_n gives more",
                         hp_json_number(function, count_key), key);
}

static struct hp_error *inspect_function(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_tool_delegate(call, "report", NULL, NULL, result));
    hp_tool_keep_only(result->data,
                      " run_id stored command ending exit_status signal event frequency "
                      "samples cpu_seconds wall_seconds quality warnings selection "
                      "function ");
    say_share(result, hp_json_get(result->data, "function"));
    say_edges(result, "caller", "callers", "caller_count");
    say_edges(result, "callee", "callees", "callee_count");
    hp_json_add_string(result->data, "next", "annotate_function gives a function's hot lines.");
    return NULL;
}

static const struct hp_op inspect_tool = {
    .tool = "inspect_function",
    .order = 1110,
    .title = "Callers and callees",
    .summary = "Say who calls a function and what it calls, with the call sites and their shares.",
    .params = HP_PARAMS(&param_function, &hp_tool_param_run, &hp_tool_param_top,
                        &hp_tool_param_thread, &param_module, &param_event),
    .fields = HP_FIELDS(HP_RUN_ID_FIELD,
                        {"function", HP_FIELD_OBJECT,
                         "name, self_pct, total_pct, and its callers and callees, each with name, "
                         "file, line, pct of the run and share_pct of the function"}),
    .run = inspect_function,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, inspect_tool)

static void say_hottest_line(struct hp_result *result)
{
    const cJSON *hottest = NULL, *line;
    cJSON_ArrayForEach (line, hp_json_get(result->data, "lines"))
        if (hp_json_number(line, "share_pct") > fmax(hp_json_number(hottest, "share_pct"), 0))
            hottest = line;
    if (!hottest)
        return;
    HP_AUTO_FREE char *text = hp_text_printable(hp_json_text(hottest, "text"));
    HP_AUTO_FREE char *source = hp_text_elide(hp_trim(text), NAME_COLUMNS);
    hp_tool_say(result, "The hottest line is %s:%.0f, with %.0f%% of the function%s%s%s.",
                hp_basename(hp_json_text(hottest, "file")), hp_json_number(hottest, "line"),
                hp_json_number(hottest, "share_pct"), *source ? ": `" : "", source,
                *source ? "`" : "");
}

static void note_cooler_lines(struct hp_result *result, int top)
{
    int sampled = 0;
    double shown_pct = 0;
    const cJSON *line;
    cJSON_ArrayForEach (line, hp_json_get(result->data, "lines")) {
        sampled += hp_json_number(line, "share_pct") > 0;
        shown_pct += fmax(hp_json_number(line, "share_pct"), 0);
    }
    if (top && sampled >= top && shown_pct < NEARLY_ALL_PCT)
        hp_tool_note_cut(result,
                         "these lines hold %.0f%% of the function; annotate_function with a larger "
                         "top_n gives more",
                         shown_pct);
}

// Lines are in the order of the source, so cutting their end could lose the hottest. Fewer hot
// ones are asked for instead.
static struct hp_error *annotate_function(const struct hp_call *call, struct hp_result *result)
{
    HP_AUTO(cJSON) cJSON *fixed = hp_allocated(cJSON_CreateObject());
    hp_json_add_bool(fixed, "no_instructions", !hp_json_bool(call->args, param_instructions.name));
    int wanted = hp_json_number(call->args, hp_tool_param_top.name), top = wanted;
    for (;; hp_json_add_number(fixed, "top", top)) {
        HP_TRY(hp_tool_delegate(call, "annotate", fixed, NULL, result));
        HP_AUTO_FREE char *printed = hp_json_print(result->data, false);
        double share = 0.9 * hp_json_number(call->args, "max_bytes") / strlen(printed);
        if (share >= 1 || top == 1)
            break;
        int rows = HP_MAX(cJSON_GetArraySize(hp_json_get(result->data, "lines")),
                          cJSON_GetArraySize(hp_json_get(result->data, "instructions")));
        top = fmax(fmin(top ? top : rows, rows) * fmin(share, 0.7), 1);
    }
    say_hottest_line(result);
    say_share(result, hp_json_get(result->data, "function"));
    if (top != wanted)
        hp_tool_note_cut(result,
                         "only the %d hottest places and their neighbours fit; annotate_function "
                         "with a larger max_bytes gives more",
                         top);
    else
        note_cooler_lines(result, top);
    hp_json_add_string(result->data, "next",
                       "after a change, profile again and give both run ids to compare_runs.");
    return NULL;
}

static const struct hp_op annotate_tool = {
    .tool = "annotate_function",
    .order = 1120,
    .title = "Annotated source",
    .summary = "Give a function's top_n hottest source lines, among their neighbours, with each "
               "line's share of the time.",
    .details = "Lines need a build with -g. The source is read as it is now, and a warning says if "
               "it has changed.",
    .params = HP_PARAMS(&param_function, &hp_tool_param_run, &param_instructions,
                        &hp_tool_param_top, &hp_tool_param_thread, &param_module, &param_event),
    .fields =
        HP_FIELDS(HP_RUN_ID_FIELD, {"function", HP_FIELD_OBJECT, "name, self_pct, total_pct"},
                  {"lines", HP_FIELD_OBJECTS,
                   "file, line, text, self_pct of the run, share_pct of the function"},
                  {"instructions", HP_FIELD_OBJECTS, "address, text, line and the same shares"}),
    .isolated = true, // it maps binaries, which may be rebuilt meanwhile
    .run = annotate_function,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, annotate_tool)

static struct hp_error *import_profile(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_tool_delegate(call, "import", NULL, NULL, result));
    hp_tool_present_report(result);
    if (!hp_json_get(result->data, "next"))
        hp_json_add_string(result->data, "next",
                           "cpu_utilization_profiler with this run_id gives a trace's threads.");
    return NULL;
}

static const struct hp_op import_tool = {
    .tool = "import_profile",
    .order = 1140,
    .title = "Import a recording",
    .summary = "Store a perf.data file or a Perfetto trace as a run, and give its hotspots.",
    .params = HP_PARAMS(&param_file, &hp_tool_param_labels, &hp_tool_param_top),
    .fields = HP_FIELDS(HP_REPORT_FIELDS),
    .effects = HP_EFFECT_CALLER_PATHS | HP_EFFECT_STORES,
    .more = "get_hotspots",
    .run = import_profile,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, import_tool)
