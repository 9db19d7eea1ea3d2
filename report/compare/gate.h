// Whether B is so much worse than A that a build should fail.
#ifndef HP_REPORT_COMPARE_GATE_H
#define HP_REPORT_COMPARE_GATE_H

#include "profile/compare.h"

struct hp_gate {
    double fail_above_pct; // NaN for no gate
    const char *figures;   // cpu, wall and memory, with commas; NULL for the first two
};

HP_MUST_USE struct hp_error *hp_gate_check(struct hp_gate gate);

// Adds a note for each rule that fails, and returns whether any does.
bool hp_gate_fails(struct hp_gate gate, const struct hp_run_comparison *comparison, bool b_failed,
                   hp_notes *notes);

#endif
