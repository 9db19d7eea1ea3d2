// A run's samples, grouped by the user's line and by what may be slow there.
#ifndef HP_MEASURE_FINDINGS_SUSPECTS_H
#define HP_MEASURE_FINDINGS_SUSPECTS_H

#include "measure/findings/measured.h"
#include "measure/findings/spread.h"

struct hp_suspect {
    // Has the place, and the kind that the evidence is to confirm. For plain loads and stores that
    // is a cache miss, though they may turn out to be shared.
    struct hp_finding finding;
    bool is_service;
    uint32_t event;
    uint64_t weight;
    hp_index_vec rows;       // of the profile's samples
    hp_access_list accesses; // or system calls
    uint64_t heaviest_row_weight;
};

typedef HP_VEC(struct hp_suspect) hp_suspects;

// The heaviest first.
hp_suspects hp_suspects_of(const struct hp_run *run, const struct hp_stalls *stalls,
                           const struct hp_measured *measured);
void hp_suspects_deinit(hp_suspects *suspects);

#endif
