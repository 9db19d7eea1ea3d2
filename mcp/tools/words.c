#include "mcp/tools/words.h"

#include "base/text.h"

enum {
    TEXT_COLUMNS = 200
};

struct hp_error *hp_tool_render(const struct hp_op *op, const struct hp_call *call,
                                const struct hp_result *result, char **out)
{
    size_t size;
    HP_SCOPED(hp_file_cleanup) FILE *text = hp_allocated(open_memstream(out, &size));
    return hp_op_render(op, (struct hp_view){.call = call, .result = result, .width = TEXT_COLUMNS},
                        text);
}

struct hp_error *hp_tool_write_delegate(const struct hp_result *result, enum hp_format format,
                                        FILE *out)
{
    struct hp_call call = {.args = result->delegate_args, .format = format};
    struct hp_result own = *result;
    if (own.delegate_key)
        own.data = hp_json_get(own.data, own.delegate_key);
    return hp_op_render(
        own.delegate, (struct hp_view){.call = &call, .result = &own, .width = TEXT_COLUMNS}, out);
}

void hp_tool_write_lead(const struct hp_view *view, FILE *out)
{
    fprintf(out, "%s\n", hp_json_text(view->data, "finding"));
    if (hp_json_string(view->data, "run_id"))
        fprintf(out, "Run ID: %s\n", hp_json_text(view->data, "run_id"));
}

void hp_tool_write_notes(const struct hp_view *view, FILE *out, const char *middle)
{
    const cJSON *note;
    cJSON_ArrayForEach (note, hp_json_get(view->data, "warnings")) {
        // Only its start, since `middle` may have wrapped it.
        HP_AUTO_FREE char *start = hp_strndup(note->valuestring, TEXT_COLUMNS / 2);
        if (!strstr(middle, start))
            fprintf(out, "Warning: %s\n", note->valuestring);
    }
    cJSON_ArrayForEach (note, hp_json_get(view->data, "cut"))
        fprintf(out, "Cut: %s\n", note->valuestring);
    if (hp_json_string(view->data, "next"))
        fprintf(out, "Next: %s\n", hp_json_text(view->data, "next"));
}

struct hp_error *hp_tool_write_brief(const struct hp_view *view, FILE *out)
{
    hp_tool_write_lead(view, out);
    hp_tool_write_notes(view, out, "");
    return NULL;
}

struct hp_error *hp_tool_write_text(const struct hp_view *view, FILE *out)
{
    HP_AUTO_FREE char *body = NULL;
    size_t size;
    FILE *stream = hp_allocated(open_memstream(&body, &size));
    struct hp_error *error = hp_tool_write_delegate(view->result, HP_FORMAT_TEXT, stream);
    fclose(stream);
    HP_TRY(error);

    hp_tool_write_lead(view, out);
    fputc('\n', out);
    // Without the lines that the lead and the notes stand in for.
    HP_AUTO_FREE char *lines = hp_strdup(body);
    bool after_blank = true;
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        if ((!*line && after_blank) || hp_starts_with(line, "Run ID:") ||
            hp_starts_with(line, "Stored as run ") || hp_starts_with(line, "  More: hotprof ") ||
            hp_equal(line, hp_json_text(view->data, "finding")))
            continue;
        fprintf(out, "%s\n", line);
        after_blank = !*line;
    }
    hp_tool_write_notes(view, out, body);
    return NULL;
}

char *hp_tool_reword(const char *advice)
{
    static const char *const tools_for_commands[][2] = {
        {"`hotprof list`", "list_profiling_runs"},
        {"`hotprof record`", "profile_for_hotspots or profile_process"},
        {"`hotprof PROGRAM`", "profile_for_hotspots"},
        {"`hotprof collect`", "collect_topdown"},
        {"`hotprof doctor`", "check_machine"},
        {"`hotprof explain --list`", "the resource topdown://metrics"},
        {"; `hotprof help` lists hotprof's own commands", ", or give a full path"},
        {"--repeat ", "repeat set to "},
        {" -F", " frequency_hz"},
    };
    char *text = hp_strdup(advice);
    for (size_t i = 0; i < HP_COUNT(tools_for_commands); i++) {
        const char *command = tools_for_commands[i][0], *at = strstr(text, command);
        if (!at)
            continue;
        HP_AUTO_FREE char *before = text;
        text = hp_format("%.*s%s%s", (int)(at - before), before, tools_for_commands[i][1],
                         at + strlen(command));
    }
    return text;
}

char *hp_tool_describe_error(const struct hp_error *error)
{
    HP_AUTO_FREE char *hint = error->hint ? hp_tool_reword(error->hint) : NULL;
    return hp_error_describe(&(struct hp_error){error->code, error->errnum, error->message, hint});
}

char *hp_tool_failure(const cJSON *args, const struct hp_error *error)
{
    (void)args;
    HP_AUTO_FREE char *why = hp_tool_describe_error(error);
    const char *run = strstr(why, "run '");
    if (error->code != HP_ERROR_NOT_FOUND)
        return hp_format("Error: %s", why);
    if (run && strstr(run, "' not found"))
        return hp_format("R%s", run + 1);
    if (strstr(why, " is stored"))
        return hp_format("No run found: %s", why);
    return hp_format("%s%s", hp_starts_with(why, "Unknown metric") ? "" : "Error: ", why);
}
