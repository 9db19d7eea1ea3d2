#include "mcp/parse.h"

#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unistr.h>

#include "base/vec.h"
#include "mcp/limits.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

enum {
    END_BYTES = 256,
    CJSON_NUMBER_BYTES = 63 // cJSON 1.7.15 cannot read a longer number
};

struct span {
    size_t start, length;
};

struct scan {
    char *text; // a copy, mended where cJSON cannot read what is valid
    HP_VEC(struct span) numbers;
    const char *problem;
    bool over_limit, is_balanced;
    struct span id; // the value of the outermost object's "id"
};

// Which half of a surrogate pair the escape at `at` is: 1, 2, or 0 for neither.
static int surrogate_half(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u' || strspn(at + 2, HEX_DIGITS) < 4 || !strchr("dD", at[2]))
        return 0;
    return at[3] < '8' ? 0 : strchr("89abAB", at[3]) ? 1 : 2;
}

// Returns what follows the string whose opening quote is at `at`.
static char *scan_string(struct scan *scan, char *at)
{
    for (at++; *at && *at != '"'; at++) {
        if ((unsigned char)*at < ' ')
            scan->problem = "a string holds a control character that is not escaped";
        if (*at != '\\' || !at[1] || *++at != 'u')
            continue;
        if (strspn(at + 1, HEX_DIGITS) < 4)
            scan->problem = "\\u must be followed by four hexadecimal digits";
        else if (strncmp(at + 1, "0000", 4) == 0)
            scan->problem = "strings may not hold \\u0000";
        else if (surrogate_half(at - 1) == 1 && surrogate_half(at + 5) == 2)
            at += 6;
        else if (surrogate_half(at - 1)) // as when JavaScript cuts a string inside an emoji
            memcpy(at + 1, (char[]){'f', 'f', 'f', 'd'}, 4);
    }
    return at + (*at == '"');
}

static char *scan_number(struct scan *scan, char *start)
{
    char *digits = start + (*start == '-');
    size_t whole = strspn(digits, DIGITS), length = strspn(start, DIGITS "+-.eE");
    if (!whole || (whole > 1 && *digits == '0') ||
        (digits[whole] == '.' && !strspn(digits + whole + 1, DIGITS))) {
        scan->problem = "a number is malformed";
        length = HP_MAX(length, 1);
        if (!scan->over_limit)
            HP_PUSH(scan->numbers, {0, 0});
        return start + length;
    }
    if (!scan->over_limit)
        HP_PUSH(scan->numbers, {start - scan->text, length});
    // What remains is still too large for any parameter, and an id is echoed from the source.
    if (length > CJSON_NUMBER_BYTES && digits + whole == start + length)
        memset(start + CJSON_NUMBER_BYTES, ' ', length - CJSON_NUMBER_BYTES);
    return start + length;
}

// Where the value starts, if `key` is "id" and a colon; else NULL.
static const char *id_value(const char *key)
{
    static const char space[] = " \t\r\n";
    if (strncmp(key, "\"id\"", 4) != 0)
        return NULL;
    const char *colon = key + 4 + strspn(key + 4, space);
    return *colon == ':' ? colon + 1 + strspn(colon + 1, space) : NULL;
}

static void scan_text(struct scan *scan)
{
    int depth = 0, values = 0;
    const char *id = NULL;
    for (char *at = scan->text, *start; *(start = at);) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        values += *at == ',' || *at == '[' || *at == '{';
        if (!scan->over_limit && (depth > HP_MCP_MAX_DEPTH || values > HP_MCP_MAX_VALUES)) {
            scan->over_limit = true;
            scan->problem = depth > HP_MCP_MAX_DEPTH ? "it is nested more than 64 deep"
                                                     : "it holds more than 10000 values";
        }
        id = id || depth != 1 ? id : id_value(at);
        if (*at == '"')
            at = scan_string(scan, at);
        else if (*at == '-' || (*at >= '0' && *at <= '9'))
            at = scan_number(scan, at);
        else
            at++;
        if (start == id)
            scan->id = (struct span){start - scan->text, at - start};
    }
    scan->is_balanced = !depth;
}

// An object with only the id of a message that is whole but cannot be read, so that its sender
// gets an answer; or NULL.
static cJSON *salvage_id(const char *text, const struct scan *scan)
{
    HP_AUTO_FREE char *object =
        hp_format("{\"id\":%.*s}", (int)scan->id.length, scan->text + scan->id.start);
    struct scan own = {.text = object};
    scan_text(&own);
    free(own.numbers.items);
    cJSON *json = scan->is_balanced && !own.problem ? hp_json_parse(object) : NULL;
    if (json && cJSON_IsNumber(json->child))
        json->child->valuestring = hp_strndup(text + scan->id.start, scan->id.length);
    return json;
}

// An id that was mended must come back as it was sent.
static void restore_id(cJSON *json, const char *text, const struct scan *scan)
{
    if (scan->problem || !hp_json_string(json, "id") ||
        memcmp(text + scan->id.start, scan->text + scan->id.start, scan->id.length) == 0)
        return;
    HP_AUTO_FREE char *source = hp_strndup(text + scan->id.start, scan->id.length);
    hp_json_add(json, "id", cJSON_CreateRaw(source));
}

// Keeps each number's source in its `valuestring`, which cJSON otherwise leaves NULL.
static void attach_sources(cJSON *json, const char *text, const struct scan *scan, size_t *next)
{
    for (; json; json = json->next) {
        if (cJSON_IsNumber(json) && *next < scan->numbers.count) {
            struct span span = scan->numbers.items[(*next)++];
            json->valuestring = span.length ? hp_strndup(text + span.start, span.length) : NULL;
        }
        attach_sources(json->child, text, scan, next);
    }
}

cJSON *hp_mcp_parse(const char *text, size_t size, const char **problem)
{
    struct scan scan = {.text = hp_strndup(text, size)};
    if (memchr(text, '\0', size) || u8_check((const uint8_t *)text, size))
        scan.problem = "it is not UTF-8 text";
    scan_text(&scan);
    cJSON *json = scan.over_limit ? NULL : hp_json_parse(scan.text);
    attach_sources(json, text, &scan, &(size_t){0});
    *problem = scan.problem || json ? scan.problem : "it is not one complete JSON value";
    json = json ? json : salvage_id(text, &scan);
    restore_id(json, text, &scan);
    free(scan.text);
    free(scan.numbers.items);
    return json;
}

char *hp_mcp_id_text(const cJSON *id)
{
    if (cJSON_IsString(id) || cJSON_IsRaw(id))
        return hp_json_print(id, false);
    bool is_integer =
        cJSON_IsNumber(id) && id->valuestring && id->valuedouble == floor(id->valuedouble);
    return is_integer ? hp_strdup(id->valuestring) : NULL;
}

// Takes `object`.
static char *id_if_whole(char *object)
{
    HP_AUTO_FREE char *text = object;
    const char *problem;
    HP_AUTO(cJSON) cJSON *json = hp_mcp_parse(text, strlen(text), &problem);
    return problem ? NULL : hp_mcp_id_text(hp_json_get(json, "id"));
}

// Only at a comma of the outermost object does one brace make either side whole.
char *hp_mcp_id_at_ends(const char *text, size_t size)
{
    char *id = NULL;
    for (int i = 0; !id && (size_t)i < HP_MIN(size, END_BYTES); i++) {
        if (text[i] == ',')
            id = id_if_whole(hp_format("%.*s}", i, text));
        if (!id && text[size - 1 - i] == ',')
            id = id_if_whole(hp_format("{%.*s", i, text + size - i));
    }
    return id;
}
