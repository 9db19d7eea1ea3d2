// The instructions of one function, and which of them can follow which. A step is an instruction's
// place in the function.
#ifndef HP_SYMBOLIZE_STALLS_FLOW_H
#define HP_SYMBOLIZE_STALLS_FLOW_H

#include "symbolize/stalls/image.h"
#include "symbolize/stalls/op.h"

enum {
    HP_NO_STEP = UINT32_MAX,
    HP_MOST_WAYS = 4,
    HP_MOST_LOOP_STEPS = 256, // that are followed
};

struct hp_step {
    uint32_t offset;
    uint32_t target;                // where it jumps in this function, or HP_NO_STEP
    uint32_t first_jump, next_jump; // the list of those that jump here
    uint8_t control;                // an enum hp_control
    bool is_entered;                // by a caller, a return or a jump table
    bool is_dead;                   // padding that nothing reaches
};

struct hp_flow {
    uint64_t start;
    uint8_t *code;
    size_t size;
    bool has_pause, has_integer_division, has_string; // so that most need not be searched for them
    HP_VEC(struct hp_step) steps;
};

// Copies `code`. Jump tables are looked for in `image`, which may be NULL. Returns NULL if the code
// is not all instructions.
struct hp_flow *hp_flow_create(const void *code, size_t size, uint64_t elf_vaddr,
                               const struct hp_image *image);

// The same for a function of an image. It is NULL too if that cannot be read, or is not x86-64.
struct hp_flow *hp_flow_read(const struct hp_image *image, struct hp_range extent);
void hp_flow_destroy(struct hp_flow *flow);
HP_DEFINE_CLEANUP(hp_flow, hp_flow_destroy)

// The step that starts at an address, or HP_NO_STEP.
uint32_t hp_flow_step_at(const struct hp_flow *flow, uint64_t elf_vaddr);

struct hp_op hp_flow_op(const struct hp_flow *flow, uint32_t step);

// The steps that can run just before this one. Returns 0 if there are others, or too many.
size_t hp_flow_ways(const struct hp_flow *flow, uint32_t step, uint32_t ways[HP_MOST_WAYS]);

// The one step that runs just before this one, or HP_NO_STEP.
uint32_t hp_flow_only_way(const struct hp_flow *flow, uint32_t step);

// The last step that jumps back to `head` and is reached from it by going forward; or HP_NO_STEP.
uint32_t hp_flow_loop_end(const struct hp_flow *flow, uint32_t head);

// The steps after `step` on the shortest way back to it, and itself last; none if it is in no
// loop that short. The caller frees `items`.
hp_index_vec hp_flow_cycle(const struct hp_flow *flow, uint32_t step, uint32_t most_steps);

#endif
