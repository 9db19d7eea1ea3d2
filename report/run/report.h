// The report on a run, whether it was just made or comes from the store. docs/reports.md has its
// JSON.
#ifndef HP_REPORT_RUN_REPORT_H
#define HP_REPORT_RUN_REPORT_H

#include "profile/call_tree.h"
#include "profile/calls.h"
#include "profile/hot_path.h"
#include "profile/hotspots.h"
#include "profile/own_code.h"
#include "profile/processes.h"
#include "profile/spots.h"
#include "profile/wait_sites.h"
#include "report/answer.h"
#include "report/findings/findings.h"
#include "report/memory/summary.h"
#include "report/run/diagnosis.h"
#include "report/topdown/cores.h"
#include "report/topdown/slot_map.h"

enum hp_rows {
    HP_BY_FUNCTION,
    HP_BY_MODULE,
    HP_BY_THREAD,
    HP_BY_PROCESS,
    HP_BY_FILE,
    HP_BY_LINE,
    HP_ROW_KINDS
};

extern const char *const hp_row_names[HP_ROW_KINDS + 1]; // ending with NULL

struct hp_report_options {
    struct hp_scope scope;
    enum hp_rows by;
    bool sorts_by_total; // functions, files and lines
    bool with_tree;
    double min_pct; // of the tree, for a branch to be shown
};

struct hp_report {
    struct hp_answer answer;
    const struct hp_run *run;
    struct hp_report_options options;

    struct hp_stretch stretch;
    double cpu_seconds, wall_seconds; // of that; NaN if unknown

    // These are zero for a run without samples.
    struct hp_focus focus;
    struct hp_selection through; // the focus's samples whose stacks hold one of its functions
    struct hp_diagnosis diagnosis;
    hp_own_costs own_code;
    hp_process_shares processes;
    hp_hotspots functions;
    hp_spots places;      // files or lines, if those are its rows
    size_t general_notes; // how many of the first notes any report on the run has
    hp_hot_path hot_path;
    struct hp_calls calls; // of a named function
    hp_call_tree tree;
    hp_index_vec tree_rows; // its nodes that are large enough, each before its callees
    hp_branches branches;   // for those
    struct hp_memory_summary memory;
    struct hp_slot_map *slots;
    hp_shown_findings findings;
    struct hp_wait_summary waits; // also zero for a run without waits

    struct hp_utilisation *utilisation; // of the stretch, or NULL
    hp_cores cores;                     // empty without top-down values
};

// `*out` is a struct hp_report, and is to be destroyed even after a failure.
HP_MUST_USE struct hp_error *hp_report(const struct hp_run *run,
                                       const struct hp_report_options *options,
                                       struct hp_answer **out);

// Whether it answers a narrower question than the first report does.
static inline bool hp_report_is_drill_down(const struct hp_report *report)
{
    const struct hp_report_options *options = &report->options;
    return options->scope.function || options->with_tree || options->by || options->sorts_by_total;
}

// How many functions the view shows. A screenful leaves out those that are next to nothing.
size_t hp_report_function_rows(const struct hp_report *report, struct hp_view *view);

// The modules that it lists. The caller frees `items`.
hp_module_shares hp_report_modules(const struct hp_report *report);

// For other answers about a run: its page, with their notes. `threads` replaces the run's, if
// given.
void hp_write_page_of_run(const struct hp_run *run, const struct hp_scope *scope,
                          const struct hp_utilisation *threads, const hp_notes *notes,
                          struct hp_view *view);

// The report in each of its formats.
enum {
    HP_SCREENFUL_OF_ROWS = 20, // of threads or modules
};

void hp_report_add_json(const void *self, struct hp_view *view, cJSON *json);
void hp_report_write_csv(const cJSON *json, FILE *out);
void hp_report_write_text(const void *self, struct hp_view *view);

// Parts of the text: the waits, processes, own code and findings that matter; and the functions.
void hp_report_write_causes(const struct hp_report *report, struct hp_view *view);
void hp_report_write_functions(const struct hp_report *report, struct hp_view *view);

// The tables of a drill-down.
void hp_report_write_tables(const struct hp_report *report, struct hp_view *view);

#endif
