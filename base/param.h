// A parameter, declared once for the command line and for MCP, and the arguments of a call.
#ifndef HP_BASE_PARAM_H
#define HP_BASE_PARAM_H

#include "base/arena.h"
#include "base/error.h"
#include "base/json.h"
#include "base/progress.h"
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
    const char *name;     // its identity, in snake_case; see base/phrase.h
    const char *flag;     // if that is not the name with dashes
    const char *argument; // over MCP, if that is not the name
    char letter;
    bool known_by_letter; // advice says -F, not --frequency
    enum hp_param_type type;
    bool positional, required;
    bool joins;                 // a string whose flag repeats, as if with commas
    const char *fallback;       // the default, as one would type it
    double least, most;         // of a number; no upper limit if `most` is 0
    const char *const *choices; // of a string, ending with NULL
    const char *placeholder;    // in usage: HZ, FILE
    const char *help;
    const char
        *brief; // the help in a tool's schema, where it is repeated and room is short; or NULL
    const struct hp_param *like; // see HP_LIKE()
};

// Further members follow by name.
#define HP_PARAM(name_, type_, placeholder_, ...)                                                  \
    {                                                                                              \
        .name = (name_), .type = HP_PARAM_##type_, .placeholder = (placeholder_),                  \
        .help = __VA_ARGS__                                                                        \
    }
#define HP_FLAG(name_, ...) HP_PARAM(name_, FLAG, NULL, __VA_ARGS__)

#define HP_PARAMS(...) ((const struct hp_param *const[]){__VA_ARGS__, NULL})
#define HP_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

// In HP_PARAMS(): a parameter with another `argument`, `fallback`, `least` or `help`, or
// `required`.
#define HP_LIKE(param, ...) (&(const struct hp_param){.like = &(param), __VA_ARGS__})

typedef HP_VEC(struct hp_param) hp_params;

// Appends `list`, which may be NULL, with each HP_LIKE() resolved and each `argument` set.
void hp_params_add(hp_params *params, const struct hp_param *const *list);

// The long flag without its dashes. The caller frees it.
HP_NEVER_NULL char *hp_param_flag(const struct hp_param *param);

// Seconds, or NaN. A bare number is seconds, but only on its own: `1m30` could mean either.
double hp_duration_parse(const char *text);

// Adds a value as people type it to `args`.
HP_MUST_USE struct hp_error *hp_param_parse(const struct hp_param *param, const char *text,
                                            cJSON *args);

// Checks the parameter's value in `args` for type, range and choices, or fills in its default.
// The error does not name the parameter.
HP_MUST_USE struct hp_error *hp_param_check(const struct hp_param *param, cJSON *args);

// What a front was asked, from which it fills in options.
struct hp_call {
    cJSON *args;        // checked, and keyed by the parameters' names
    const char *run_id; // the id to give a new run, or NULL for a fresh one
    struct hp_progress progress;
    struct hp_arena arena; // for what options point to
};

static inline void hp_call_deinit(struct hp_call *call)
{
    cJSON_Delete(call->args);
    hp_arena_deinit(&call->arena);
}

// An argument that is absent gives NULL, NaN or false.
const cJSON *hp_arg(const struct hp_call *call, const struct hp_param *param);
const char *hp_arg_text(const struct hp_call *call, const struct hp_param *param);
double hp_arg_number(const struct hp_call *call, const struct hp_param *param);
bool hp_arg_flag(const struct hp_call *call, const struct hp_param *param);

// `first`, unless it is NULL, then a list's strings or each label as key=value, then NULL.
HP_NEVER_NULL char **hp_arg_words(struct hp_call *call, const char *first,
                                  const struct hp_param *param);

#endif
