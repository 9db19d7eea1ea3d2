// The comparison of two profiles: the total first, then the functions that changed.
#ifndef HP_REPORT_COMPARE_HOTSPOTS_H
#define HP_REPORT_COMPARE_HOTSPOTS_H

#include "report/answer.h"
#include "report/compare/gate.h"
#include "report/scope.h"

struct hp_hotspot_changes {
    struct hp_answer answer;
    struct hp_focus sides[2]; // A and B
    struct hp_run_comparison comparison;
    struct hp_run_comparison waits; // zero unless wall time changed
    enum hp_verdict verdict;        // of the total, unless B failed
    size_t changed_count;
    bool has_spread, has_gate;
};

// `*out` is a struct hp_hotspot_changes, and is to be destroyed even after a failure.
HP_MUST_USE struct hp_error *hp_compare_hotspots(const struct hp_run *a, const struct hp_run *b,
                                                 const struct hp_scope *scope, double threshold_pct,
                                                 struct hp_gate gate, struct hp_answer **out);

// The sentence that it opens with, which the caller frees.
HP_NEVER_NULL char *hp_hotspot_changes_verdict(const struct hp_hotspot_changes *changes);

enum {
    HP_SCREENFUL_OF_CHANGES = 12,
    HP_CHANGES_BELOW_OWN_CODE = 4, // of self time, where the user's code has changed
};

static inline double hp_change_pct(const struct hp_change *change, double amount)
{
    return change->a > 0 ? 100 * amount / change->a : NAN;
}

// The comparison of two profiles in each of its formats.
void hp_changes_add_json(const void *self, struct hp_view *view, cJSON *json);
void hp_changes_write_text(const void *self, struct hp_view *view);
void hp_changes_write_csv(const cJSON *json, FILE *out);
void hp_changes_write_markdown(const void *self, struct hp_view *view);

#endif
