// The weight of functions by source file, by line or by address.
#ifndef HP_PROFILE_SPOTS_H
#define HP_PROFILE_SPOTS_H

#include "profile/selection.h"

struct hp_spot {
    const char *file;
    uint32_t line;
    uint32_t module;
    uint64_t address; // unset by line
    uint64_t self_samples;
    // By line, self weight is the function's own, and what was inlined there counts as called.
    // By address it is that of the instruction, whichever function that came from.
    double self_weight, total_weight;
    hp_index_vec locations; // the innermost ones of the samples on its instructions
};

typedef HP_VEC(struct hp_spot) hp_spots;

// `functions` is a flag per function of the profile, or NULL for all. The spots are in no order,
// and a sample counts once towards each. Of a file, `line` is 0.
hp_spots hp_spots_by_file(const struct hp_selection *selection, const bool *functions);
hp_spots hp_spots_by_line(const struct hp_selection *selection, const bool *functions);
hp_spots hp_spots_by_address(const struct hp_selection *selection, const bool *functions);

void hp_spots_deinit(hp_spots *spots);

#endif
