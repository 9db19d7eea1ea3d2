// The project's way to build and read cJSON trees. Strings hold raw bytes until they are printed.
#ifndef HP_BASE_JSON_H
#define HP_BASE_JSON_H

#include <cjson/cJSON.h>
#include <stdbool.h>

#include "base/memory.h"

HP_DEFINE_CLEANUP(cJSON, cJSON_Delete)

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declared name
#define HP_EACH_JSON(item, json) for (cJSON *item = hp_json_first(json); item; item = item->next)
// NOLINTEND(bugprone-macro-parentheses)

static inline cJSON *hp_json_first(const cJSON *json)
{
    return json ? json->child : NULL;
}

#define hp_json_object() ((cJSON *)hp_allocated(cJSON_CreateObject()))
#define hp_json_array() ((cJSON *)hp_allocated(cJSON_CreateArray()))

// NULL unless `text` is one JSON value. Unlike cJSON_Parse(), which writes a global, it is safe on
// any thread.
cJSON *hp_json_parse(const char *text);

// Adding to an object replaces a member of that name; with a NULL key it appends to an array.
// hp_json_add() takes `value` and returns it.
cJSON *hp_json_add(cJSON *parent, const char *key, cJSON *value);
cJSON *hp_json_add_object(cJSON *parent, const char *key);
cJSON *hp_json_add_array(cJSON *parent, const char *key);
void hp_json_add_bool(cJSON *parent, const char *key, bool value);
void hp_json_add_string(cJSON *parent, const char *key, const char *text); // NULL gives null
void hp_json_add_number(cJSON *parent, const char *key, double value);     // NaN gives null
void hp_json_add_rounded(cJSON *parent, const char *key, double value, int decimals);
HP_PRINTF(3) void hp_json_add_format(cJSON *parent, const char *key, const char *format, ...);

// Copies each member of `from`, which may be NULL.
void hp_json_add_members(cJSON *object, const cJSON *from);

// A member that is missing or of another type gives NULL, NaN or false. `object` may be NULL.
cJSON *hp_json_get(const cJSON *object, const char *key);
const char *hp_json_string(const cJSON *object, const char *key);
double hp_json_number(const cJSON *object, const char *key);
bool hp_json_bool(const cJSON *object, const char *key);

bool hp_json_holds_only_strings(const cJSON *container);

// As hp_json_string(), but "" in place of NULL.
const char *hp_json_text(const cJSON *object, const char *key);

// Valid UTF-8 with every control character escaped, whatever the strings hold and whatever the
// locale. The caller frees it.
HP_NEVER_NULL char *hp_json_print(const cJSON *json, bool indented);

// A copy whose keys and strings went through hp_text_printable().
HP_NEVER_NULL cJSON *hp_json_printable(const cJSON *json);

#endif
