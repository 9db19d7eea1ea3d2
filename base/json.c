#include "base/json.h"

#include <math.h>
#include <pthread.h>
#include <unictype.h>
#include <unistr.h>

#include "base/c_locale.h"
#include "base/stats.h"
#include "base/text.h"

cJSON *hp_json_parse(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    HP_LOCK(&lock);
    HP_IN_C_LOCALE;
    return cJSON_ParseWithOpts(text, NULL, true);
}

cJSON *hp_json_add(cJSON *parent, const char *key, cJSON *value)
{
    value = hp_allocated(value);
    if (!key)
        cJSON_AddItemToArray(parent, value);
    else if (hp_json_get(parent, key))
        cJSON_ReplaceItemInObjectCaseSensitive(parent, key, value);
    else
        cJSON_AddItemToObject(parent, key, value);
    return value;
}

cJSON *hp_json_add_object(cJSON *parent, const char *key)
{
    return hp_json_add(parent, key, cJSON_CreateObject());
}

cJSON *hp_json_add_array(cJSON *parent, const char *key)
{
    return hp_json_add(parent, key, cJSON_CreateArray());
}

void hp_json_add_bool(cJSON *parent, const char *key, bool value)
{
    hp_json_add(parent, key, cJSON_CreateBool(value));
}

void hp_json_add_string(cJSON *parent, const char *key, const char *text)
{
    hp_json_add(parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void hp_json_add_number(cJSON *parent, const char *key, double value)
{
    hp_json_add(parent, key, isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

void hp_json_add_rounded(cJSON *parent, const char *key, double value, int decimals)
{
    hp_json_add_number(parent, key, hp_round(value, decimals));
}

void hp_json_add_format(cJSON *parent, const char *key, const char *format, ...)
{
    HP_AUTO_FREE char *text = HP_WITH_ARGUMENTS(hp_vformat, format);
    hp_json_add_string(parent, key, text);
}

cJSON *hp_json_get(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *hp_json_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(hp_json_get(object, key));
}

const char *hp_json_text(const cJSON *object, const char *key)
{
    const char *text = hp_json_string(object, key);
    return text ? text : "";
}

double hp_json_number(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(hp_json_get(object, key));
}

bool hp_json_bool(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(hp_json_get(object, key));
}

void hp_json_add_members(cJSON *object, const cJSON *from)
{
    HP_EACH_JSON (member, from)
        hp_json_add(object, member->string, cJSON_Duplicate(member, true));
}

// cJSON escapes only the controls below a space. The others can be nowhere but in strings, and
// its tabs nowhere but in the layout, where they become spaces.
static char *respell(const char *valid)
{
    char *escaped = hp_realloc(NULL, strlen(valid) + 1, strlen("\\u007f")), *out = escaped;
    for (int length; *valid; valid += length) {
        ucs4_t c = (uint8_t)*valid;
        length = c < 0x80 ? 1 : u8_strmbtouc(&c, (const uint8_t *)valid);
        if (c == '\t')
            out = stpcpy(out, valid[-1] == ':' ? " " : "  ");
        else if (c < 0x7f)
            *out++ = *valid;
        else if (uc_is_cntrl(c) || uc_is_property_bidi_control(c))
            out += sprintf(out, "\\u%04x", c);
        else
            out = mempcpy(out, valid, length);
    }
    *out = '\0';
    return hp_realloc(escaped, out - escaped + 1, 1);
}

char *hp_json_print(const cJSON *json, bool indented)
{
    HP_IN_C_LOCALE;
    HP_AUTO_FREE char *text =
                          hp_allocated(indented ? cJSON_Print(json) : cJSON_PrintUnformatted(json)),
                      *valid = hp_text_valid(text);
    return respell(valid);
}

static void replace_with_printable(char **text)
{
    HP_AUTO_FREE char *raw = *text;
    *text = raw ? hp_text_printable(raw) : NULL;
}

static void make_printable(cJSON *json)
{
    for (; json; json = json->next) {
        replace_with_printable(&json->string);
        replace_with_printable(&json->valuestring);
        make_printable(json->child);
    }
}

cJSON *hp_json_printable(const cJSON *json)
{
    cJSON *copy = hp_allocated(cJSON_Duplicate(json, true));
    make_printable(copy);
    return copy;
}

bool hp_json_holds_only_strings(const cJSON *container)
{
    HP_EACH_JSON (item, container)
        if (!cJSON_IsString(item))
            return false;
    return true;
}
