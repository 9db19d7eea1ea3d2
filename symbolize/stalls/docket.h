// Many sampled addresses to be blamed at once. The work changes nothing but the docket, so any
// thread can do it.
#ifndef HP_SYMBOLIZE_STALLS_DOCKET_H
#define HP_SYMBOLIZE_STALLS_DOCKET_H

#include "symbolize/stalls/blame.h"

// A blame that needs its function's flow no longer.
struct hp_verdict {
    uint64_t elf_vaddrs[HP_MOST_WAYS];
    size_t count;
    uint64_t pause_vaddr; // of the pause in its loop, or 0
    struct hp_op op;      // the first of them; zero without one
};

// `sampled` is a step, and `blame` its blame.
struct hp_verdict hp_verdict_of(const struct hp_flow *flow, uint32_t sampled,
                                const struct hp_blame *blame);

// The numbers `function` and `culprit` are the caller's. Zero is empty.
struct hp_docket {
    HP_VEC(struct hp_docket_function {
        uint32_t function;
        struct hp_range extent;
        const struct hp_image *image; // to read it from, if it has no flow yet; else NULL
        struct hp_flow *flow;         // the docket's own if there is an image
    }) functions;
    HP_VEC(struct hp_docket_case {
        uint32_t culprit, function; // the second indexes `functions`
        uint64_t elf_vaddr;
        struct hp_verdict verdict; // stays zero without a flow
    }) cases;
};

// Reads the functions, and gives each case of `docket` its verdict.
void hp_docket_work(void *docket);

void hp_docket_deinit(struct hp_docket *docket);

#endif
