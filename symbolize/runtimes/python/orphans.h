// Sampled frames whose callers had not been seen yet, as happens while reading is behind. They are
// asked about again when all that will be seen has been.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_ORPHANS_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_ORPHANS_H

#include "symbolize/runtimes/python/callers.h"

struct hp_python_orphan {
    struct hp_python_frame running, outer; // as for hp_python_callers_add()
    // The innermost of the frames that are shown beyond the gap, and how many those are.
    struct hp_python_frame steady;
    uint32_t steady_count;
    const struct hp_code_site *blank;
};

// Zero is empty.
struct hp_python_orphans {
    HP_VEC(struct hp_python_orphan) all;
    struct hp_map index;
};

void hp_python_orphans_deinit(struct hp_python_orphans *orphans);

// The site to show in place of the orphan's callers, which looks like `stand_in`.
HP_NEVER_NULL const struct hp_code_site *hp_python_orphans_add(struct hp_python_orphans *orphans,
                                                               struct hp_runtime_host *host,
                                                               struct hp_python_orphan orphan,
                                                               const struct hp_code_site *stand_in);

// Fills the blanks of those whose callers are now known, as inferred.
void hp_python_orphans_place(const struct hp_python_orphans *orphans,
                             const struct hp_python_callers *callers,
                             struct hp_python_codes *codes);

#endif
