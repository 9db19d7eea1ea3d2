// The report on a run, whether it was just made or comes from the store. docs/reports.md has its
// JSON.
#ifndef HP_REPORT_RUN_REPORT_H
#define HP_REPORT_RUN_REPORT_H

#include "profile/call_tree.h"
#include "profile/calls.h"
#include "profile/hot_path.h"
#include "profile/hotspots.h"
#include "profile/wait_sites.h"
#include "report/answer.h"
#include "report/findings/findings.h"
#include "report/memory/summary.h"
#include "report/topdown/cores.h"

enum hp_rows {
    HP_BY_FUNCTION,
    HP_BY_MODULE,
    HP_BY_THREAD
};

struct hp_report_options {
    struct hp_scope scope;
    enum hp_rows by;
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
    hp_hotspots functions;
    hp_hot_path hot_path;
    struct hp_calls calls; // of a named function
    hp_call_tree tree;
    hp_index_vec tree_rows; // its nodes that are large enough, each before its callees
    hp_branches branches;   // for those
    struct hp_memory_summary memory;
    hp_shown_findings findings;
    struct hp_wait_summary waits; // also zero for a run without waits

    struct hp_utilisation *utilisation; // of the stretch, or NULL
    hp_cores cores;                     // empty without top-down values
};

// `*out` is a struct hp_report, and is to be destroyed even after a failure.
HP_MUST_USE struct hp_error *hp_report(const struct hp_run *run,
                                       const struct hp_report_options *options,
                                       struct hp_answer **out);

// The hottest function that it lists, or NULL.
static inline const struct hp_hotspot *hp_report_hottest(const struct hp_report *report)
{
    return report->functions.count ? report->functions.items : NULL;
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

// The tables that the text shows in place of its functions. Returns false if none was asked for.
bool hp_report_write_tables(const struct hp_report *report, struct hp_view *view);

#endif
