// A tool: its parameters, and a function that fills in options from them, calls measure/ and
// report/, and puts a finding before the answer. Its schemas come from this declaration.
#ifndef HP_MCP_TOOLS_TOOL_H
#define HP_MCP_TOOLS_TOOL_H

#include "report/params.h"

enum hp_effect {
    HP_EFFECT_MEASURES = 1 << 0,     // launches or attaches to programs
    HP_EFFECT_CALLER_PATHS = 1 << 1, // reads or writes files that the caller names
    HP_EFFECT_STORES = 1 << 2,
    HP_EFFECT_WRITES = 1 << 3, // may replace a file that the caller names
};

enum hp_key_type {
    HP_KEY_STRING,
    HP_KEY_NUMBER,
    HP_KEY_FLAG,
    HP_KEY_OBJECT,
    HP_KEY_STRINGS,
    HP_KEY_OBJECTS,
};

// A member of a tool's data. It is left out where it would be null.
struct hp_key {
    const char *name;
    enum hp_key_type type;
    const char *help;
};

#define HP_KEYS(...) ((const struct hp_key[]){__VA_ARGS__, {0}})

struct hp_reply {
    const struct hp_tool *tool;
    struct hp_call call; // its "db" is the server's
    struct hp_outcome outcome;
    char *finding;
    char *next;          // the call that helps most, or NULL
    HP_VEC(char *) cuts; // what was left out whatever the room, and how to get it
    cJSON *extra;        // members to add to the answer's; starts as an empty object
};

struct hp_tool {
    const char *name; // of a resource, its URI, in which `{name}` stands for an argument
    const char *title;
    const char *summary; // one line
    const char *details; // or NULL
    const struct hp_param *const *params;
    const struct hp_key *keys; // ending with a NULL name
    unsigned effects;
    bool text_is_json; // its data is then whole, as callers of the tool that it replaces expect
    bool isolated;     // needs a process of its own, although it has no effects
    const char *more;  // the tool that gives what was cut, unless it is this one
    struct hp_error *(*run)(struct hp_reply *reply);

    // Each of the rest may be NULL.
    const char *keeps; // of the answer's members, only these; with a space around each
    void (*trim)(const struct hp_reply *reply, struct hp_view *view, cJSON *data);
    // By default the finding, the run's id, the answer's text and the closing lines.
    void (*write)(const struct hp_reply *reply, struct hp_view *view);

    // The words for a failure, which the caller frees. By default they start with "Error:".
    char *(*describe_failure)(const struct hp_call *call, const struct hp_error *error,
                              const struct hp_wording *wording);
};

// Adds a sentence to the finding.
HP_PRINTF(2) void hp_tool_say(struct hp_reply *reply, const char *format, ...);

// Names the next step, in place of any other.
HP_PRINTF(2) void hp_tool_suggest(struct hp_reply *reply, const char *format, ...);

// Says how the outcome's run ended.
void hp_tool_say_ending(struct hp_reply *reply);

// The finding and the run's id.
void hp_tool_write_lead(const struct hp_reply *reply, struct hp_view *view);

// Adds to `lines` what was left out of a reply in this view, and how to get it.
void hp_tool_list_cuts(const struct hp_reply *reply, const struct hp_view *view, cJSON *lines);

// Calls `write` for each thing that was cut, and for the next step.
void hp_tool_write_closing(const struct hp_reply *reply, struct hp_view *view,
                           void (*write)(struct hp_view *view, const char *title,
                                         const char *text));

// Drops the members of `object` whose names are not among `names`, which has a space around each.
void hp_tool_keep_only(cJSON *object, const char *names);

// clang-format off
#define HP_RUN_ID_KEY {"run_id", HP_KEY_STRING, "names this run to other tools"}
#define HP_ENDING_KEYS                                                                             \
    {"ending", HP_KEY_STRING, "exited, signalled, time_limit, interrupted or unknown"},            \
    {"exit_status", HP_KEY_NUMBER, "of a launched program that exited"},                           \
    {"signal", HP_KEY_STRING, "that killed a launched program"}
// clang-format on

#define HP_TOP_N HP_LIKE(hp_param_top, .fallback = "10")

#endif
