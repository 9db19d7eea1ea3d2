#include "base/param.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/text.h"

void hp_params_add(hp_params *params, const struct hp_param *const *list)
{
    for (; list && *list; list++) {
        const struct hp_param *own = *list;
        struct hp_param param = own->like ? *own->like : *own;
        param.argument = own->argument    ? own->argument
                         : param.argument ? param.argument
                                          : param.name;
        param.fallback = own->fallback ? own->fallback : param.fallback;
        param.help = own->help ? own->help : param.help;
        param.brief = own->help ? own->brief : param.brief;
        param.least = fmax(param.least, own->least);
        param.required |= own->required;
        HP_PUSH(*params, param);
    }
}

char *hp_param_flag(const struct hp_param *param)
{
    return hp_text_escape(param->flag ? param->flag : param->name, "_", "-");
}

static double unit_seconds(const char *word, size_t length)
{
    static const struct {
        const char *spellings;
        double seconds;
    } units[] = {
        {" us usec ", 1e-6},
        {" ms msec msecs millisecond milliseconds ", 1e-3},
        {" s sec secs second seconds ", 1},
        {" m min mins minute minutes ", 60},
        {" h hr hrs hour hours ", 3600},
        {" d day days ", 86400},
        {" w week weeks ", 604800},
    };
    HP_AUTO_FREE char *wanted = hp_format(" %.*s ", (int)length, word);
    for (size_t i = 0; i < HP_COUNT(units); i++)
        if (strcasestr(units[i].spellings, wanted))
            return units[i].seconds;
    return NAN;
}

double hp_duration_parse(const char *text)
{
    double seconds = *text ? 0 : NAN;
    for (const char *part = text; *part;) {
        char *unit = (char *)part;
        double amount = isdigit((unsigned char)*part) || *part == '.' ? strtod(part, &unit) : NAN;
        if (isnan(amount) || unit == part)
            return NAN;
        unit += strspn(unit, " ");
        size_t length = 0;
        while (isalpha((unsigned char)unit[length]))
            length++;
        seconds += amount * (!*unit && part == text ? 1 : unit_seconds(unit, length));
        part = unit + length + strspn(unit + length, " ");
    }
    return seconds;
}

static struct hp_error *parse_number(const struct hp_param *param, const char *text, cJSON *args)
{
    HP_AUTO_FREE char *copy = hp_strdup(text);
    char *trimmed = hp_trim(copy), *end = "";
    bool is_duration = param->type == HP_PARAM_DURATION;
    double value = is_duration ? hp_duration_parse(trimmed) : strtod(trimmed, &end);
    bool is_percentage = param->type == HP_PARAM_NUMBER && hp_equal(end, "%") && end > trimmed;
    if (!isfinite(value) || !*trimmed || (*end && !is_percentage))
        return hp_error_create(HP_ERROR_USAGE, "'%s' is not %s", text,
                               is_duration ? "a duration such as 500ms, 30s, 5m, 2h or 7d"
                                           : "a number");
    hp_json_add_number(args, param->name, value);
    return NULL;
}

static struct hp_error *parse_label(const char *text, cJSON *labels)
{
    HP_AUTO_FREE char *copy = hp_strdup(text);
    char *value = copy, *key = hp_trim(strsep(&value, "="));
    if (!value || !*key)
        return hp_error_create(HP_ERROR_USAGE, "'%s' is not of the form key=value", text);
    hp_json_add_string(labels, key, hp_trim(value));
    return NULL;
}

struct hp_error *hp_param_parse(const struct hp_param *param, const char *text, cJSON *args)
{
    cJSON *earlier = hp_json_get(args, param->name);
    switch (param->type) {
    case HP_PARAM_STRING:
        if (earlier && param->joins)
            hp_json_add_format(args, param->name, "%s,%s", earlier->valuestring, text);
        else
            hp_json_add_string(args, param->name, text);
        return NULL;
    case HP_PARAM_FLAG:
        hp_json_add_bool(args, param->name, !text || !hp_equal(text, "false"));
        return NULL;
    case HP_PARAM_LIST:
    case HP_PARAM_COMMAND:
        hp_json_add_string(earlier ? earlier : hp_json_add_array(args, param->name), NULL, text);
        return NULL;
    case HP_PARAM_LABELS:
        return parse_label(text, earlier ? earlier : hp_json_add_object(args, param->name));
    default:
        return parse_number(param, text, args);
    }
}

static struct hp_error *check_number(const struct hp_param *param, const cJSON *value)
{
    double number = cJSON_GetNumberValue(value);
    bool whole = param->type == HP_PARAM_INTEGER;
    if (!isfinite(number) || (whole && number != floor(number)))
        return hp_error_create(HP_ERROR_USAGE, "must be a %snumber", whole ? "whole " : "");
    double most = param->most ? param->most : whole ? INT32_MAX : 1e12;
    if (number < param->least || number > most)
        return hp_error_create(HP_ERROR_USAGE, "must be from %.10g to %.10g, not %.10g",
                               param->least, most, number);
    return NULL;
}

// Also gives a choice its declared spelling.
static struct hp_error *check_string(const struct hp_param *param, cJSON *value)
{
    if (!cJSON_IsString(value))
        return hp_error_create(HP_ERROR_USAGE, "must be a string");
    if (!param->choices)
        return NULL;
    HP_AUTO_FREE char *list = NULL;
    for (const char *const *choice = param->choices; *choice; choice++) {
        if (strcasecmp(*choice, value->valuestring) == 0) {
            cJSON_SetValuestring(value, *choice);
            return NULL;
        }
        hp_append(&list, "%s%s", list ? ", " : "", *choice);
    }
    return hp_error_create(HP_ERROR_USAGE, "must be one of %s, not '%s'", list, value->valuestring);
}

static struct hp_error *check_strings(const cJSON *value, bool keyed)
{
    return (keyed ? cJSON_IsObject(value) : cJSON_IsArray(value)) &&
                   hp_json_holds_only_strings(value)
               ? NULL
               : hp_error_create(HP_ERROR_USAGE, "must be an %s of strings",
                                 keyed ? "object" : "array");
}

struct hp_error *hp_param_check(const struct hp_param *param, cJSON *args)
{
    if (cJSON_IsNull(hp_json_get(args, param->name)))
        cJSON_DeleteItemFromObjectCaseSensitive(args, param->name);
    cJSON *value = hp_json_get(args, param->name);
    if (!value && !param->fallback)
        return param->required ? hp_error_create(HP_ERROR_USAGE, "is required") : NULL;
    if (!value || (param->type == HP_PARAM_DURATION && cJSON_IsString(value)))
        HP_TRY(hp_param_parse(param, value ? value->valuestring : param->fallback, args));

    value = hp_json_get(args, param->name);
    switch (param->type) {
    case HP_PARAM_STRING:
        return check_string(param, value);
    case HP_PARAM_FLAG:
        return cJSON_IsBool(value) ? NULL
                                   : hp_error_create(HP_ERROR_USAGE, "must be true or false");
    case HP_PARAM_LIST:
    case HP_PARAM_COMMAND:
    case HP_PARAM_LABELS:
        return check_strings(value, param->type == HP_PARAM_LABELS);
    default:
        return check_number(param, value);
    }
}

const cJSON *hp_arg(const struct hp_call *call, const struct hp_param *param)
{
    return hp_json_get(call->args, param->name);
}

const char *hp_arg_text(const struct hp_call *call, const struct hp_param *param)
{
    return hp_json_string(call->args, param->name);
}

double hp_arg_number(const struct hp_call *call, const struct hp_param *param)
{
    return hp_json_number(call->args, param->name);
}

bool hp_arg_flag(const struct hp_call *call, const struct hp_param *param)
{
    return hp_json_bool(call->args, param->name);
}

char **hp_arg_words(struct hp_call *call, const char *first, const struct hp_param *param)
{
    const cJSON *items = hp_arg(call, param);
    char **words = hp_arena_alloc(&call->arena, (cJSON_GetArraySize(items) + 2) * sizeof(*words)),
         **next = words;
    if (first)
        *next++ = (char *)first;
    HP_EACH_JSON (item, items) {
        HP_AUTO_FREE char *word = cJSON_IsObject(items)
                                      ? hp_format("%s=%s", item->string, item->valuestring)
                                      : hp_strdup(item->valuestring);
        *next++ = hp_arena_copy(&call->arena, word, strlen(word) + 1);
    }
    *next = NULL;
    return words;
}
