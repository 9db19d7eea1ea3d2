// The driver's part in reading hardware counters: it plans once, workers count, and it adds up.
#ifndef HP_BENCH_HARNESS_COUNTING_H
#define HP_BENCH_HARNESS_COUNTING_H

#include "tma/study.h"

struct hp_counting_plan {
    // One group of basic events for each kind of core, and then the study's. Empty without a PMU.
    hp_counter_groups groups;
    size_t basic_groups;
    bool user_only;               // the kernel may not be counted
    struct hp_tma_study *study;   // or NULL
    struct hp_error *no_counters; // why `groups` is empty, or NULL
    struct hp_error *no_topdown;  // why there are counters but no study, or NULL
};

// One benchmark's counts over all its repetitions. Zero is empty.
struct hp_count_totals {
    hp_counter_groups groups; // here `values` are not scaled for multiplexing
    double iterations;
};

struct hp_counting_plan hp_counting_plan_make(void);
void hp_counting_plan_deinit(struct hp_counting_plan *plan);

// Adds the counts in a worker's last answer, if it has any.
void hp_count_totals_add(struct hp_count_totals *totals, const struct hp_counting_plan *plan,
                         const cJSON *answer);

// Adds "counters" and "topdown" to a benchmark's row; each is null if it was not measured.
void hp_count_totals_report(const struct hp_count_totals *totals,
                            const struct hp_counting_plan *plan, double wall_seconds, cJSON *row,
                            hp_notes *notes);

#endif
