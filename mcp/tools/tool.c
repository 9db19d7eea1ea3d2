#include "mcp/tools/tool.h"

#include "report/figures.h"

void hp_tool_say(struct hp_reply *reply, const char *format, ...)
{
    HP_AUTO_FREE char *sentence = HP_WITH_ARGUMENTS(hp_vformat, format);
    hp_append(&reply->finding, "%s%s", reply->finding ? " " : "", sentence);
}

void hp_tool_suggest(struct hp_reply *reply, const char *format, ...)
{
    free(reply->next);
    reply->next = HP_WITH_ARGUMENTS(hp_vformat, format);
}

void hp_tool_say_ending(struct hp_reply *reply)
{
    const struct hp_run *run = reply->outcome.run;
    if (run->ending == HP_ENDING_EXITED)
        hp_tool_say(reply, "The program exited with status %d.", run->ending_code);
    else if (run->ending == HP_ENDING_SIGNALLED)
        hp_tool_say(reply, "The program was killed by %s.", hp_signal_name(run->ending_code).text);
    else if (run->ending == HP_ENDING_TIME_LIMIT)
        hp_tool_say(reply, "Measuring ended at the time limit.");
    else if (run->ending == HP_ENDING_INTERRUPTED)
        hp_tool_say(reply, "Measuring was stopped early.");
}

void hp_tool_write_lead(const struct hp_reply *reply, struct hp_view *view)
{
    hp_print(view, "%s\n", reply->finding);
    if (reply->outcome.run && !hp_json_get(reply->extra, "run_id_a"))
        hp_print(view, "Run ID: %s\n", reply->outcome.run->id);
}

void hp_tool_list_cuts(const struct hp_reply *reply, const struct hp_view *view, cJSON *lines)
{
    HP_EACH (cut, reply->cuts)
        hp_json_add_string(lines, NULL, *cut);
    const char *tool = reply->tool->more ? reply->tool->more : reply->tool->name;
    HP_EACH (cut, view->cuts) {
        HP_AUTO_FREE char *part = hp_format(": only %zu of %zu are here", cut->kept, cut->count);
        hp_json_add_format(lines, NULL, "%.40s%s; %s with a larger max_bytes gives more", cut->name,
                           cut->count ? part : "", tool);
    }
}

void hp_tool_write_closing(const struct hp_reply *reply, struct hp_view *view,
                           void (*write)(struct hp_view *view, const char *title, const char *text))
{
    HP_AUTO(cJSON) cJSON *lines = hp_json_array();
    hp_tool_list_cuts(reply, view, lines);
    HP_EACH_JSON (line, lines)
        write(view, "Cut", line->valuestring);
    if (reply->next)
        write(view, "Next", reply->next);
}

void hp_tool_keep_only(cJSON *object, const char *names)
{
    for (cJSON *member = object->child, *next; member; member = next) {
        next = member->next;
        HP_AUTO_FREE char *word = hp_format(" %s ", member->string);
        if (!strstr(names, word))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    }
}
