// What IBS or PEBS measured on each source line, and the findings that follow from that alone.
#ifndef HP_MEASURE_FINDINGS_MEASURED_H
#define HP_MEASURE_FINDINGS_MEASURED_H

#include "profile/run.h"

struct hp_measured {
    const struct hp_profile *profile;
    HP_VEC(struct hp_memory_counts) lines;
    struct hp_map index;
    uint64_t ops;
};

struct hp_measured hp_measured_of(const struct hp_run *run);
void hp_measured_deinit(struct hp_measured *measured);

// Whether the line of a location misses the caches or mispredicts, often enough to matter. If so it
// sets the kind and the measured figures.
bool hp_measured_judge(const struct hp_measured *measured, uint32_t location,
                       struct hp_finding *finding);

// Whether enough of that line's loads were measured to leave nothing to infer.
bool hp_measured_knows_loads(const struct hp_measured *measured, uint32_t location);

#endif
