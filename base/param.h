// A parameter of an operation, declared once for the command line and for MCP.
// Arguments travel as a JSON object keyed by parameter name.
#ifndef HP_BASE_PARAM_H
#define HP_BASE_PARAM_H

#include "base/error.h"
#include "base/json.h"
#include "base/vec.h"

enum hp_param_type {
    HP_PARAM_STRING,
    HP_PARAM_FLAG,
    HP_PARAM_INTEGER,
    HP_PARAM_NUMBER,
    HP_PARAM_DURATION, // a number of seconds; as text also `500ms`, `5m`, `1h30m`
    HP_PARAM_LIST,     // strings; the flag repeats
    HP_PARAM_LABELS,   // an object of strings; the flag repeats, as `key=value`
    HP_PARAM_COMMAND,  // strings; the rest of the command line
};

struct hp_param {
    const char *name; // snake_case; the flag is this with dashes
    const char *flag; // unless it is this
    char letter;
    enum hp_param_type type;
    bool positional, required;
    const char *fallback;       // the default, as one would type it
    double least, most;         // of a number; no upper limit if `most` is 0
    const char *const *choices; // of a string, ending with NULL
    const char *placeholder;    // in usage: HZ, FILE
    const char *help;
    const char *forward; // of a tool: the parameter that it becomes in the operation behind it
};

typedef HP_VEC(const struct hp_param *) hp_params;

// The long flag without its dashes. The caller frees it.
HP_NEVER_NULL char *hp_param_flag(const struct hp_param *param);

// Adds a value as people type it to `args`.
HP_MUST_USE struct hp_error *hp_param_parse(const struct hp_param *param, const char *text,
                                            cJSON *args);

// Checks names, types, ranges and choices, drops nulls, and fills in defaults.
HP_MUST_USE struct hp_error *hp_params_validate(const hp_params *params, cJSON *args);

#endif
