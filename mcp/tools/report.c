// A report as a tool's reply: its finding, its next step, and what its data can do without.
#include "mcp/tools/tools.h"
#include "profile/function_search.h"
#include "report/figures.h"
#include "report/run/function.h"
#include "report/run/own_code.h"

enum {
    LONGEST_COMMAND = 400,
    LEAST_SECOND_PCT = 10,
};

static void say_second(struct hp_reply *reply, const struct hp_report *report)
{
    const struct hp_profile *profile = report->run->profile;
    if (report->diagnosis.next != HP_NEXT_LINES || report->own_code.count < 2)
        return;
    const struct hp_own_cost *cost = &report->own_code.items[1];
    const struct hp_frame *frame = &profile->frames.items[cost->frame];
    double pct = hp_account_pct(&report->through.account, cost->weight);
    HP_AUTO_FREE char *name =
                          hp_short_name(hp_function_name(profile, cost->function), HP_NAME_COLUMNS),
                      *place = hp_place_of(frame->file, frame->line,
                                           hp_module_name(profile, cost->function));
    if (pct >= LEAST_SECOND_PCT)
        hp_tool_say(reply, "Then comes %s (%s), with %.0f%%.", name, place, pct);
}

static void suggest(struct hp_reply *reply, const struct hp_report *report)
{
    const struct hp_diagnosis *diagnosis = &report->diagnosis;
    if (diagnosis->next == HP_NEXT_TREE || diagnosis->next == HP_NEXT_PROCESSES) {
        hp_tool_suggest(reply, "get_hotspots with %s.",
                        diagnosis->next == HP_NEXT_TREE
                            ? "call_tree gives the parts that the time divides into"
                            : "group_by process gives each process");
        return;
    }
    if (diagnosis->next == HP_NEXT_SLOWEST_PROCESS)
        hp_tool_suggest(reply, "get_hotspots with process=%u gives the slowest one's functions.",
                        report->processes.items->life.pid);
    if (!diagnosis->next || diagnosis->next == HP_NEXT_SLOWEST_PROCESS)
        return;
    HP_AUTO_FREE char *bare =
                          hp_bare_name(hp_function_name(report->run->profile, diagnosis->function)),
                      *name = hp_short_name(bare, HP_NAME_COLUMNS);
    if (diagnosis->next == HP_NEXT_LINES)
        hp_tool_suggest(reply,
                        "change %s, then give compare_commands the old and the new command; "
                        "annotate_function gives its other lines.",
                        name);
    else
        hp_tool_suggest(reply, "inspect_function on %s%s gives its callers.", name,
                        diagnosis->next == HP_NEXT_WAITS ? " with event=wait" : "");
}

struct hp_error *hp_tool_make_report(struct hp_reply *reply, const struct hp_report **out)
{
    struct hp_report_options options = hp_report_options_of(&reply->call);
    HP_TRY(hp_report(reply->outcome.run, &options, &reply->outcome.answer));
    *out = (const struct hp_report *)reply->outcome.answer;
    return NULL;
}

struct hp_error *hp_tool_report(struct hp_reply *reply)
{
    const struct hp_report *report;
    HP_TRY(hp_tool_make_report(reply, &report));
    hp_tool_say(reply, "%s",
                report->diagnosis.text ? report->diagnosis.text : "The run has no samples.");
    if (report->diagnosis.text)
        say_second(reply, report);
    hp_tool_say_ending(reply);
    double top = hp_arg_number(&reply->call, &hp_param_top);
    if (top > 0 && report->functions.count > top && !report->options.by &&
        !report->options.with_tree)
        HP_PUSH(reply->cuts,
                hp_format("the run has %zu functions; %sa larger top_n gives more",
                          report->functions.count,
                          reply->tool == &hp_hotspots_tool ? "" : "get_hotspots with "));
    suggest(reply, report);
    return NULL;
}

void hp_tool_shorten_names(const cJSON *object, const char *key)
{
    HP_EACH_JSON (row, hp_json_get(object, key)) {
        cJSON_DeleteItemFromObjectCaseSensitive(row, "signature");
        const char *name = hp_json_text(row, "name");
        HP_AUTO_FREE char *shorter = strlen(name) > HP_NAME_COLUMNS && strchr(name, '<')
                                         ? hp_short_name(name, HP_NAME_COLUMNS)
                                         : NULL;
        if (shorter)
            cJSON_ReplaceItemInObjectCaseSensitive(row, "name",
                                                   hp_allocated(cJSON_CreateString(shorter)));
    }
}

bool *hp_tool_path_outline(const struct hp_report *report, struct hp_view *view)
{
    return hp_hot_path_outline(
        &report->hot_path,
        hp_view_room(view, "hot_path", HP_MIN(report->hot_path.count, HP_PATH_STEPS)));
}

static void trim_path(const struct hp_report *report, struct hp_view *view, cJSON *path)
{
    HP_AUTO_FREE bool *kept = hp_tool_path_outline(report, view);
    size_t skipped = 0;
    cJSON *step = hp_json_first(path);
    for (size_t i = 0; step; i++) {
        cJSON *next = step->next;
        if (!kept[i])
            cJSON_Delete(cJSON_DetachItemViaPointer(path, step));
        else if (skipped)
            hp_json_add_number(step, "skipped", skipped);
        skipped = kept[i] ? 0 : skipped + 1;
        step = next;
    }
}

static void drop_from_rows(const cJSON *rows, const char *key)
{
    HP_EACH_JSON (row, rows)
        cJSON_DeleteItemFromObjectCaseSensitive(row, key);
}

void hp_tool_trim_findings(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    (void)reply, (void)view;
    drop_from_rows(hp_json_get(data, "findings"), "figures");
}

void hp_tool_trim_report(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    static const char *const lists[] = {"own_code", "functions", "hot_path", "call_tree"};
    trim_path((const struct hp_report *)reply->outcome.answer, view, hp_json_get(data, "hot_path"));
    for (size_t i = 0; i < HP_COUNT(lists); i++)
        hp_tool_shorten_names(data, lists[i]);
    hp_tool_trim_findings(reply, view, data);
    drop_from_rows(hp_json_get(data, "own_code"), "self_pct");
    drop_from_rows(hp_json_get(data, "hot_path"), "own");
    if (!hp_json_first(hp_json_get(data, "waits")))
        cJSON_DeleteItemFromObjectCaseSensitive(data, "waiting");
    HP_EACH_JSON (process, hp_json_get(data, "processes")) {
        const char *command = hp_json_text(process, "command");
        HP_AUTO_FREE char *shorter =
            strlen(command) > LONGEST_COMMAND ? hp_text_elide(command, LONGEST_COMMAND) : NULL;
        if (shorter)
            hp_json_add_string(process, "command", shorter);
    }
}
