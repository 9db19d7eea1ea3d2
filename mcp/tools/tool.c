#include "mcp/tools/tool.h"

#include <math.h>

#include "base/text.h"
#include "mcp/tools/words.h"
#include "measure/runs.h"
#include "report/run/report.h"

const char *hp_tool_string(const struct hp_call *call, const struct hp_param *param)
{
    const char *text = hp_json_text(call->args, param->name);
    return *text ? text : NULL;
}

static cJSON *forwarded_args(const struct hp_call *call, const struct hp_op *delegate,
                             const cJSON *fixed)
{
    cJSON *args = hp_allocated(cJSON_CreateObject());
    HP_AUTO_VEC hp_params theirs = hp_op_params(delegate);
    HP_EACH (param, theirs)
        if (*param == &hp_param_db)
            hp_json_add_string(args, hp_param_db.name, call->database);
    HP_AUTO_VEC hp_params ours = hp_op_params(call->op);
    const cJSON *value;
    HP_EACH (param, ours) {
        value = hp_json_get(call->args, (*param)->name);
        bool is_blank = cJSON_IsString(value) && !*value->valuestring && !(*param)->required;
        if ((*param)->forward && value && !is_blank)
            hp_json_add(args, (*param)->forward, cJSON_Duplicate(value, true));
    }
    cJSON_ArrayForEach (value, fixed)
        hp_json_add(args, value->string, cJSON_Duplicate(value, true));
    return args;
}

struct hp_error *hp_tool_delegate(const struct hp_call *call, const char *command,
                                  const cJSON *fixed, const char *list_key,
                                  struct hp_result *result)
{
    const struct hp_op *delegate = hp_op_find_command(command);
    if (!delegate)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "this build has no command '%s'", command);
    HP_AUTO(cJSON) cJSON *args = forwarded_args(call, delegate, fixed);
    HP_TRY(hp_op_validate(delegate, args));
    struct hp_call inner = *call;
    inner.args = args;
    hp_result_deinit(result);
    HP_TRY(hp_op_run(delegate, &inner, result));
    result->delegate = delegate;
    result->delegate_args = HP_MOVE(args);
    if (cJSON_IsArray(result->data)) {
        cJSON *list = result->data;
        result->data = hp_allocated(cJSON_CreateObject());
        result->delegate_key = list_key;
        hp_json_add(result->data, list_key, list);
    }
    cJSON *warning;
    cJSON_ArrayForEach (warning, hp_json_get(result->data, "warnings")) {
        HP_AUTO_FREE char *original = warning->valuestring;
        warning->valuestring = hp_tool_reword(original);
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

void hp_tool_say_ending(struct hp_result *result)
{
    const cJSON *data = result->data;
    const char *ending = hp_json_text(data, "ending");
    if (!isnan(hp_json_number(data, "exit_status")))
        hp_tool_say(result, "The program exited with status %.0f.",
                    hp_json_number(data, "exit_status"));
    else if (hp_json_string(data, "signal"))
        hp_tool_say(result, "The program was killed by %s.", hp_json_text(data, "signal"));
    else if (hp_equal(ending, "time_limit"))
        hp_tool_say(result, "Measuring ended at the time limit.");
    else if (hp_equal(ending, "interrupted"))
        hp_tool_say(result, "Measuring was stopped early.");
}

struct hp_error *hp_tool_add_ending(struct hp_result *result)
{
    HP_AUTO(cJSON) cJSON *report = hp_allocated(cJSON_CreateObject());
    HP_TRY(hp_report_build(&(struct hp_call){0}, result->run, report));
    hp_tool_keep_only(report, " ending exit_status signal ");
    const cJSON *member;
    cJSON_ArrayForEach (member, report)
        hp_json_add(result->data, member->string, cJSON_Duplicate(member, true));
    return NULL;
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

void hp_tool_keep_only(cJSON *object, const char *keys)
{
    for (cJSON *member = object->child, *next; member; member = next) {
        next = member->next;
        HP_AUTO_FREE char *word = hp_format(" %s ", member->string);
        if (!strstr(keys, word))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    }
}
