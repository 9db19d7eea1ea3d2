// Weight and CPU time by process, and by the name of processes.
#ifndef HP_PROFILE_PROCESSES_H
#define HP_PROFILE_PROCESSES_H

#include "profile/selection.h"

struct hp_process_share {
    struct hp_process_life life; // of a run without those, only the id and the name
    size_t count;                // of processes in one repeat, by name
    uint64_t samples;
    double weight;
    // By the scheduler's records where the selection is all of a process, so that short ones have
    // theirs; else by its samples, and NaN if those are not of time.
    double cpu_seconds;
};

typedef HP_VEC(struct hp_process_share) hp_process_shares;

// The processes that ran in the selection, the busiest first. Of repeats, those with one command
// share a row. The caller frees `items` of both.
hp_process_shares hp_process_shares_compute(const struct hp_selection *selection);
hp_process_shares hp_process_shares_by_name(const hp_process_shares *processes);

#endif
