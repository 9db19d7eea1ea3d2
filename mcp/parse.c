#include "mcp/parse.h"

#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unistr.h>

#include "base/vec.h"
#include "mcp/limits.h"

#define DIGITS "0123456789"

enum {
    CJSON_NUMBER_BYTES = 63 // cJSON 1.7.15 cannot read a longer number
};

struct span {
    size_t start, length;
};

struct scan {
    char *text; // a copy, with over-long integers shortened
    HP_VEC(struct span) numbers;
    const char *problem;
    bool over_limit;
};

// Returns what follows the string whose opening quote is at `at`.
static char *scan_string(struct scan *scan, char *at)
{
    for (at++; *at && *at != '"'; at++) {
        if ((unsigned char)*at < ' ')
            scan->problem = "a string holds a control character that is not escaped";
        if (*at != '\\' || !at[1] || *++at != 'u')
            continue;
        if (strspn(at + 1, DIGITS "abcdefABCDEF") < 4)
            scan->problem = "\\u must be followed by four hexadecimal digits";
        else if (strncmp(at + 1, "0000", 4) == 0)
            scan->problem = "strings may not hold \\u0000";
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
        HP_PUSH(scan->numbers, {0, 0});
        return start + length;
    }
    HP_PUSH(scan->numbers, {start - scan->text, length});
    // What remains is still too large for any parameter, and an id is echoed from the source.
    if (length > CJSON_NUMBER_BYTES && digits + whole == start + length)
        memset(start + CJSON_NUMBER_BYTES, ' ', length - CJSON_NUMBER_BYTES);
    return start + length;
}

static void scan_text(struct scan *scan)
{
    int depth = 0, values = 0;
    for (char *at = scan->text; *at && !scan->over_limit;) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        values += *at == ',' || *at == '[' || *at == '{';
        scan->over_limit = depth > HP_MCP_MAX_DEPTH || values > HP_MCP_MAX_VALUES;
        if (scan->over_limit)
            scan->problem = depth > HP_MCP_MAX_DEPTH ? "it is nested more than 64 deep"
                                                     : "it holds more than 10000 values";
        else if (*at == '"')
            at = scan_string(scan, at);
        else if (*at == '-' || (*at >= '0' && *at <= '9'))
            at = scan_number(scan, at);
        else
            at++;
    }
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
    free(scan.text);
    free(scan.numbers.items);
    return json;
}

char *hp_mcp_id_text(const cJSON *id)
{
    if (cJSON_IsString(id))
        return hp_json_print(id, false);
    bool is_integer =
        cJSON_IsNumber(id) && id->valuestring && id->valuedouble == floor(id->valuedouble);
    return is_integer ? hp_strdup(id->valuestring) : NULL;
}
