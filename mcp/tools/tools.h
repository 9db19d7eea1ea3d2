// Every tool and resource, and what tools of several files share.
#ifndef HP_MCP_TOOLS_TOOLS_H
#define HP_MCP_TOOLS_TOOLS_H

#include "mcp/tools/tool.h"
#include "store/filter.h"

extern const struct hp_tool hp_machine_tool, hp_profile_program_tool, hp_profile_process_tool,
    hp_hotspots_tool, hp_inspect_tool, hp_annotate_tool, hp_export_tool, hp_import_tool,
    hp_utilisation_tool, hp_collect_tool, hp_bottlenecks_tool, hp_by_bottleneck_tool,
    hp_funnel_tool, hp_explain_tool, hp_compare_runs_tool, hp_compare_commands_tool,
    hp_compare_labels_tool, hp_compare_funnel_tool, hp_list_tool, hp_benchmark_tool;

// Ending with a NULL name.
extern const struct hp_tool hp_resources[];

extern const struct hp_param hp_tool_param_beside;

enum {
    HP_PATH_STEPS = 8, // of the hot path, which tools give
    HP_NAME_COLUMNS = 100,
};

// Reports on the outcome's run, as the call asks, with a finding and a next step.
HP_MUST_USE struct hp_error *hp_tool_report(struct hp_reply *reply);
HP_MUST_USE struct hp_error *hp_tool_make_report(struct hp_reply *reply,
                                                 const struct hp_report **out); // without those

// Templates and signatures are long. A shortened name still finds its function.
void hp_tool_shorten_names(const cJSON *object, const char *key);

// A flag for each step of the hot path: whether it is given. The caller frees it.
HP_NEVER_NULL bool *hp_tool_path_outline(const struct hp_report *report, struct hp_view *view);

// The evidence has their figures in words.
void hp_tool_trim_findings(const struct hp_reply *reply, struct hp_view *view, cJSON *data);
void hp_tool_trim_report(const struct hp_reply *reply, struct hp_view *view, cJSON *data);

// Adds to the finding what the changes between two builds amount to.
void hp_tool_say_benchmark_changes(struct hp_reply *reply);

// The filter of a tool with HP_FILTER_PARAMS, but hours in place of "last".
extern const struct hp_param hp_tool_param_last_hours;
struct hp_run_filter hp_tool_filter(const struct hp_call *call);

// Leaves each of the data's "runs" only the labels that tell runs apart: the user's and git's.
void hp_tool_trim_runs(const struct hp_reply *reply, struct hp_view *view, cJSON *data);

// clang-format off
#define HP_FINDINGS_KEY                                                                            \
    {"findings", HP_KEY_OBJECTS, "why lines are slow: kind, function, file, line, pct, evidence, fix"}
#define HP_REPORT_KEYS                                                                             \
    {"diagnosis", HP_KEY_STRING, "what limits the program, and where to look"},                    \
    {"own_code", HP_KEY_OBJECTS,                                                                   \
     "the user's functions, with library time: name, file, line, pct, calls, source"},             \
    {"processes", HP_KEY_OBJECTS, "busiest first: pid, parent, name, command, cpu_seconds"},       \
    HP_RUN_ID_KEY, HP_ENDING_KEYS,                                                                 \
    {"samples", HP_KEY_NUMBER, "how many were taken"},                                             \
    {"cpu_seconds", HP_KEY_NUMBER, "CPU time of the target"},                                      \
    {"wall_seconds", HP_KEY_NUMBER, "elapsed time"},                                               \
    {"quality", HP_KEY_OBJECT, "percentages that were lost, unsampled, truncated or unnamed"},     \
    {"functions", HP_KEY_OBJECTS,                                                                  \
     "hottest first: name, module, file, line, self_pct, total_pct; shares are of all CPU time"},  \
    HP_FINDINGS_KEY,                                                                               \
    {"limited_by", HP_KEY_STRING, "cpu, waiting or cpu_shortage"},                                 \
    {"waits", HP_KEY_OBJECTS, "longest first: function, line, kind, object, holder, seconds, idle"},\
    {"modules", HP_KEY_OBJECTS, "programs and libraries by their own time"},                       \
    {"hot_path", HP_KEY_OBJECTS, "the heaviest chain of calls, outermost first; see skipped"}
// clang-format on

#endif
