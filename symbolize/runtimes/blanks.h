// Stand-ins for frames that a runtime may yet learn. Each has a location of its own, so that the
// samples through it can be given their frames when the run ends.
#ifndef HP_SYMBOLIZE_RUNTIMES_BLANKS_H
#define HP_SYMBOLIZE_RUNTIMES_BLANKS_H

#include "symbolize/sites.h"

// Zero is empty.
struct hp_blanks {
    struct hp_arena sites;
    struct hp_map by_location;
    HP_VEC(struct hp_filling { uint32_t first, count, replaced_callers; }) fillings;
    hp_index_vec locations;
};

void hp_blanks_deinit(struct hp_blanks *blanks);

// A new site that shows as `stand_in` unless it is filled.
HP_NEVER_NULL const struct hp_code_site *hp_blanks_add(struct hp_blanks *blanks,
                                                       struct hp_profile *profile,
                                                       const struct hp_code_site *stand_in);

// `sites`, innermost first, will take the place of the blank and of that many of its callers.
void hp_blanks_fill(struct hp_blanks *blanks, const struct hp_code_site *blank,
                    size_t replaced_callers, const struct hp_code_site *const *sites, size_t count);

// Moves the rows of samples to their filled stacks.
void hp_blanks_apply(const struct hp_blanks *blanks, struct hp_profile *profile);

#endif
