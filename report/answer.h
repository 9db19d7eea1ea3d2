// The operation table. An operation is declared once, with HP_REGISTER(hp_op, ...) beside its
// handler; its flags, help, schema and validation all come from that declaration.
#ifndef HP_REPORT_ANSWER_H
#define HP_REPORT_ANSWER_H

#include "base/param.h"
#include "base/registry.h"
#include "profile/run.h"

enum hp_format {
    HP_FORMAT_TEXT,
    HP_FORMAT_JSON,
    HP_FORMAT_CSV,
    HP_FORMAT_FOLDED,
    HP_FORMAT_PPROF,
    HP_FORMAT_HTML,
    HP_FORMAT_COUNT,
};

extern const char *const hp_format_names[HP_FORMAT_COUNT];

struct hp_progress {
    // `total` is 0 if unknown. A NULL `message` says that the work is over.
    void (*report)(void *context, double done, double total, const char *message);
    void *context;
};

struct hp_call {
    const cJSON *args;     // validated, with defaults filled in
    enum hp_format format; // how the result will be shown, which may set how many rows it needs
    struct hp_progress progress; // `report` may be NULL
    const char *run_id;          // the id to give a new run, or NULL for a fresh one
    const char *database;        // the MCP server's --db, which tools pass on; or NULL
    const struct hp_op *op;      // hp_op_run() sets it
};

struct hp_result {
    cJSON *data;        // the whole answer
    struct hp_run *run; // these are for formats that need more than `data`; they may be NULL
    struct hp_run *baseline;
    int exit_status;

    // For tools.
    bool failed;                  // `data` describes a failure
    const struct hp_op *delegate; // the operation that did the work, and what it was given
    cJSON *delegate_args;
    const char *delegate_key; // the member of `data` that holds its answer, if that is a list
};

// What a renderer draws.
struct hp_view {
    const struct hp_call *call;
    const struct hp_result *result;
    const cJSON *data; // the result's; for text, with every string made printable
    bool colour;
    int width;
};

typedef struct hp_error *hp_renderer(const struct hp_view *view, FILE *out);

enum hp_effect {
    HP_EFFECT_MEASURES = 1 << 0,     // launches or attaches to programs
    HP_EFFECT_CALLER_PATHS = 1 << 1, // reads or writes files that the caller names
    HP_EFFECT_STORES = 1 << 2,
    HP_EFFECT_DELETES = 1 << 3,
    HP_EFFECT_WRITES = 1 << 4, // may replace a file that the caller names
};

enum hp_field_type {
    HP_FIELD_STRING,
    HP_FIELD_NUMBER,
    HP_FIELD_FLAG,
    HP_FIELD_OBJECT,
    HP_FIELD_STRINGS,
    HP_FIELD_OBJECTS,
    HP_FIELD_TREE, // objects with a "level" or "depth", each before its children
};

// A member of a tool's result. It is left out where it would be null.
struct hp_field {
    const char *name;
    enum hp_field_type type;
    const char *help;
};

struct hp_op {
    const char *command;                   // its name on the command line, or NULL
    const char *tool;                      // its name over MCP, or NULL
    int order;                             // its place in lists
    const char *summary;                   // one line
    const char *details;                   // or NULL
    const struct hp_param *const *params;  // ending with NULL
    void (*add_params)(hp_params *params); // for those known only at run time; may be NULL
    unsigned effects;
    // `result->data` starts as an empty object, and may be replaced.
    struct hp_error *(*run)(const struct hp_call *call, struct hp_result *result);
    hp_renderer *render[HP_FORMAT_COUNT]; // JSON needs none

    // The rest is for MCP.
    const char *resource; // a URI that serves its text; `{name}` stands for a parameter
    const char *title;
    const struct hp_field *fields; // ending with a NULL name
    bool isolated;                 // needs a process of its own, although it has no effects
    const char *more;              // the tool that gives what was cut, unless it is this one
    // The words for a failure, which the caller frees. If this is NULL they start with "Error:".
    char *(*describe_failure)(const cJSON *args, const struct hp_error *error);
};

HP_DECLARE_REGISTRY(hp_op)

#define HP_PARAMS(...) ((const struct hp_param *const[]){__VA_ARGS__, NULL})
#define HP_FIELDS(...) ((const struct hp_field[]){__VA_ARGS__, {0}})

typedef HP_VEC(const struct hp_op *) hp_op_list;

// The caller frees `items` of these two.
hp_op_list hp_ops_in_order(void);
hp_params hp_op_params(const struct hp_op *op);

const struct hp_op *hp_op_find_command(const char *command);
const struct hp_op *hp_op_find_tool(const char *tool);
bool hp_op_has_format(const struct hp_op *op, enum hp_format format);

HP_MUST_USE struct hp_error *hp_op_validate(const struct hp_op *op, cJSON *args);

// Call hp_result_deinit() afterwards, whether or not it failed.
HP_MUST_USE struct hp_error *hp_op_run(const struct hp_op *op, const struct hp_call *call,
                                       struct hp_result *result);

// Writes a result in the call's format. Sets `data` of the view itself.
HP_MUST_USE struct hp_error *hp_op_render(const struct hp_op *op, struct hp_view view, FILE *out);

void hp_result_deinit(struct hp_result *result);

HP_PRINTF(4)
void hp_call_progress(const struct hp_call *call, double done, double total, const char *format,
                      ...);
void hp_call_progress_end(const struct hp_call *call);

#endif
