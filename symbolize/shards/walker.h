// The quick way through a usual stack: 64-bit code in binaries, whose frames .eh_frame finds from
// the stack or frame pointer. It gives what hp_unwind() would, or declines. It changes nothing that
// is shared, so each thread can have a walker.
#ifndef HP_SYMBOLIZE_SHARDS_WALKER_H
#define HP_SYMBOLIZE_SHARDS_WALKER_H

#include "symbolize/shards/layout.h"

typedef HP_VEC(hp_code_key) hp_code_keys;

enum hp_walk_outcome {
    HP_WALKED_WHOLE,
    HP_WALKED_TO_END_OF_COPY,
    HP_WALK_DECLINED,
    HP_WALK_LACKS_RULES, // the layout has none for the last key's module
};

struct hp_walk_job {
    const struct hp_sample_event *sample;
    const struct hp_layout *layout;

    // The results.
    enum hp_walk_outcome outcome;
    hp_code_keys keys; // innermost first; a caller's lies inside its call instruction
    uint64_t last_sp;
};

enum {
    HP_MOST_WALKS = 64
};

struct hp_walker;

HP_NEVER_NULL struct hp_walker *hp_walker_create(void);
void hp_walker_destroy(struct hp_walker *walker);
HP_DEFINE_CLEANUP(hp_walker, hp_walker_destroy)

// Gives up to HP_MOST_WALKS jobs their results, and is quickest with that many.
void hp_walker_walk(struct hp_walker *walker, struct hp_walk_job *jobs, size_t count);

#endif
