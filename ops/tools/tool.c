#include "ops/tools/tool.h"

#include <math.h>

#include "base/text.h"
#include "ops/runs/runs.h"

enum {
    TEXT_COLUMNS = 160
};

cJSON *hp_tool_database_args(const struct hp_call *call)
{
    cJSON *args = hp_allocated(cJSON_CreateObject());
    if (call->database)
        hp_json_add_string(args, hp_param_db.name, call->database);
    return args;
}

static cJSON *forwarded_args(const struct hp_call *call, const struct hp_op *delegate,
                             const cJSON *fixed)
{
    cJSON *args = hp_allocated(cJSON_CreateObject());
    const cJSON *value;
    HP_AUTO_VEC hp_params theirs = hp_op_params(delegate);
    HP_EACH (param, theirs)
        if (*param == &hp_param_db)
            hp_json_add_string(args, hp_param_db.name, call->database);
    HP_AUTO_VEC hp_params ours = hp_op_params(call->op);
    HP_EACH (param, ours)
        if ((*param)->forward && (value = hp_json_get(call->args, (*param)->name)))
            hp_json_add(args, (*param)->forward, cJSON_Duplicate(value, true));
    cJSON_ArrayForEach (value, fixed)
        hp_json_add(args, value->string, cJSON_Duplicate(value, true));
    return args;
}

struct hp_error *hp_tool_delegate(const struct hp_call *call, const char *command,
                                  const cJSON *fixed, const char *key, struct hp_result *result)
{
    const struct hp_op *delegate = hp_allocated((void *)hp_op_find_command(command));
    HP_AUTO(cJSON) cJSON *args = forwarded_args(call, delegate, fixed);
    HP_TRY(hp_op_validate(delegate, args));
    struct hp_call inner = *call;
    inner.args = args;
    hp_result_deinit(result);
    HP_TRY(hp_op_run(delegate, &inner, result));
    result->delegate = delegate;
    result->delegate_args = HP_MOVE(args);
    result->delegate_key = key;
    if (key) {
        cJSON *answer = result->data;
        result->data = hp_allocated(cJSON_CreateObject());
        hp_json_add(result->data, key, answer);
    }
    return NULL;
}

void hp_tool_say(struct hp_result *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    HP_AUTO_FREE char *sentence = hp_vformat(format, arguments);
    va_end(arguments);
    const char *earlier = hp_json_text(result->data, "finding");
    hp_json_add_format(result->data, "finding", "%s%s%s", earlier, *earlier ? " " : "", sentence);
    cJSON *finding = cJSON_DetachItemFromObjectCaseSensitive(result->data, "finding");
    cJSON_InsertItemInArray(result->data, 0, finding);
}

void hp_tool_say_ending(struct hp_result *result, const cJSON *report)
{
    const char *ending = hp_json_text(report, "ending");
    if (!isnan(hp_json_number(report, "exit_status")))
        hp_tool_say(result, "The program exited with status %.0f.",
                    hp_json_number(report, "exit_status"));
    else if (hp_json_string(report, "signal"))
        hp_tool_say(result, "The program was killed by %s.", hp_json_text(report, "signal"));
    else if (hp_equal(ending, "time_limit"))
        hp_tool_say(result, "Measuring ended at the time limit.");
    else if (hp_equal(ending, "interrupted"))
        hp_tool_say(result, "Measuring was stopped early.");
}

void hp_tool_note_cut(struct hp_result *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    HP_AUTO_FREE char *note = hp_vformat(format, arguments);
    va_end(arguments);
    cJSON *notes = hp_json_get(result->data, "cut");
    hp_json_add_string(notes ? notes : hp_json_add_array(result->data, "cut"), NULL, note);
}

void hp_tool_write_lead(const struct hp_view *view, FILE *out)
{
    fprintf(out, "%s\n", hp_json_text(view->data, "finding"));
    if (hp_json_string(view->data, "run_id"))
        fprintf(out, "Run ID: %s\n", hp_json_text(view->data, "run_id"));
}

void hp_tool_write_notes(const struct hp_view *view, FILE *out)
{
    const cJSON *note;
    cJSON_ArrayForEach (note, hp_json_get(view->data, "cut"))
        fprintf(out, "Cut: %s\n", note->valuestring);
    if (hp_json_string(view->data, "next"))
        fprintf(out, "Next: %s\n", hp_json_text(view->data, "next"));
}

struct hp_error *hp_tool_write_text(const struct hp_view *view, FILE *out)
{
    struct hp_result result = *view->result;
    struct hp_call call = *view->call;
    call.args = result.delegate_args;
    if (result.delegate_key)
        result.data = hp_json_get(result.data, result.delegate_key);
    HP_AUTO_FREE char *body = NULL;
    HP_TRY(hp_tool_render(result.delegate, &call, &result, &body));

    // Callers look for one line with the id.
    HP_AUTO_FREE char *id_line = hp_format("Run ID: %s\n", hp_json_text(view->data, "run_id"));
    char *repeat = strstr(body, id_line);
    if (repeat && (repeat == body || repeat[-1] == '\n'))
        memmove(repeat, repeat + strlen(id_line), strlen(repeat + strlen(id_line)) + 1);
    hp_tool_write_lead(view, out);
    fprintf(out, "\n%s\n", body);
    hp_tool_write_notes(view, out);
    return NULL;
}

struct hp_error *hp_tool_render(const struct hp_op *op, const struct hp_call *call,
                                const struct hp_result *result, char **out)
{
    size_t size;
    HP_SCOPED(hp_file_cleanup) FILE *text = hp_allocated(open_memstream(out, &size));
    return hp_op_render(op, (struct hp_view){.call = call, .result = result, .width = TEXT_COLUMNS},
                        text);
}

char *hp_tool_failure(const cJSON *args, const struct hp_error *error)
{
    (void)args;
    HP_AUTO_FREE char *why = hp_error_describe(error);
    return hp_format("Error: %s", why);
}
