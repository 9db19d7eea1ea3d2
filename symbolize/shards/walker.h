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
    HP_WALK_LACKS_RULES, // the layout has none for `lacking_module`
};

struct hp_walked {
    enum hp_walk_outcome outcome;
    uint32_t count; // of frames
    uint32_t lacking_module;
    uint64_t last_sp;
};

struct hp_walker;

HP_NEVER_NULL struct hp_walker *hp_walker_create(void);
void hp_walker_destroy(struct hp_walker *walker);
HP_DEFINE_CLEANUP(hp_walker, hp_walker_destroy)

// Starts loading what a walk of this event is likely to read.
void hp_walker_prefetch(const struct hp_walker *walker, const struct hp_layout *layout,
                        const struct hp_event *event);

// Appends the frames to `keys`, innermost first. A caller's key lies inside its call instruction.
struct hp_walked hp_walker_walk(struct hp_walker *walker, const struct hp_layout *layout,
                                const struct hp_event *event, hp_code_keys *keys);

#endif
