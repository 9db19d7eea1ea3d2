// The callers of a precise sample. IBS and PEBS note an instruction, and an interrupt takes the
// stack some time later, when the program may be in another function.
//
// Linux puts the noted address into the user registers too. The others are the interrupt's with
// IBS, and with PEBS either that or the instruction's, by processor and kernel. Only the call chain
// is always the interrupt's.
#ifndef HP_SYMBOLIZE_SKID_H
#define HP_SYMBOLIZE_SKID_H

#include "symbolize/sites.h"

enum {
    HP_MOST_SKIDDED_FRAMES = 3 // calls that the program can have entered meanwhile
};

// The first address after `mark` in the sample's call chain, or 0.
uint64_t hp_chain_start(const struct hp_sample_event *sample, uint64_t mark);

// What is known of the registers that a stack was unwound from.
enum hp_skid_start {
    HP_START_SOUND,     // all are the interrupt's
    HP_START_INTERRUPT, // the address is, and the stack pointer may be older
    HP_START_NOTED,     // the address is the noted one, and the stack pointer may be newer
};

// Which of `frames`, innermost first, stand for the instruction `noted` and its callers.
struct hp_skid_fit {
    size_t first, end; // equal if none does
};

struct hp_skid_fit hp_skid_fit(struct hp_sites *sites, const struct hp_code_site *noted,
                               const struct hp_code_site *const *frames, size_t count,
                               enum hp_skid_start start);

// The kernel's functions are known only once they are named. Until then the noted instruction of a
// row stands on top of the interrupt's stack, and this puts it in its place.
void hp_skid_settle_in_kernel(struct hp_profile *profile, uint32_t row);

#endif
