// Cache lines that pass between the cores of one process's threads.
#ifndef HP_MEASURE_FINDINGS_SHARING_H
#define HP_MEASURE_FINDINGS_SHARING_H

#include "measure/findings/spread.h"

struct hp_sharing {
    const struct hp_stalls *stalls;
    hp_access_list by_line; // and then by time
    uint8_t *contention;    // by access
};

// `knows_cpus` is false if accesses do not say where they ran.
struct hp_sharing hp_sharing_of(const struct hp_stalls *stalls, bool knows_cpus);
void hp_sharing_deinit(struct hp_sharing *sharing);

// Counts the contended accesses in `finding`, and describes the busiest line if threads take turns
// on it. If they do so from several CPUs it also sets the kind, and returns an access to that line.
const struct hp_access *hp_sharing_judge(const struct hp_sharing *sharing,
                                         const hp_access_list *accesses,
                                         struct hp_finding *finding);

#endif
