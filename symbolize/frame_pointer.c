// The first frame that needs the pointer has it just below its return address. That lies above the
// frame's locals, which may hold stale return addresses and so are skipped.
#include "symbolize/frame_pointer.h"

#include <string.h>

enum {
    // Between the locals and the return address: saved registers, and room for alignment.
    NEAR_SLOTS = 8,
    MOST_TRIES = 8,
};

enum hp_unwind_end hp_unwind_finding_frame_pointer(struct hp_sites *cache,
                                                   const struct hp_sample_event *sample,
                                                   const struct hp_code_lookup *lookup,
                                                   const struct hp_code_site **sites, size_t *count,
                                                   uint64_t *last_sp)
{
    enum hp_unwind_end end = hp_unwind(sample, lookup, sites, count, last_sp);
    const struct hp_code_site *stuck = sites[*count - 1];
    if (end != HP_UNWIND_STUCK || sample->user.known >> HP_RBP & 1 || sample->is_32_bit ||
        (stuck->rule.kind != HP_RULE_GENERAL && stuck->rule.cfa_register != HP_RBP))
        return end;
    struct hp_sample_event guess = *sample;
    guess.user.known |= 1 << HP_RBP;
    struct hp_frame_size size = hp_sites_frame_size(cache, stuck);
    uint64_t sp = sample->user.value[HP_RSP], first = *last_sp - sp + size.least_bytes;
    size_t known_count = *count, tries = 0;
    // In a frame of fixed size the nearest call is the one; else the one that fits best.
    for (enum hp_call_fit least = size.varies ? HP_CALL_DIRECT : HP_CALL_INDIRECT;
         least >= HP_CALL_INDIRECT; least--) {
        for (uint64_t offset = first;
             offset < sample->stack_size && sample->stack_size - offset >= 8 && tries < MOST_TRIES;
             offset += 8) {
            uint64_t word;
            memcpy(&word, sample->stack + offset, sizeof(word));
            const struct hp_code_site *caller = lookup->find(lookup->context, word, true);
            bool is_near = !size.varies && offset - first < 8ULL * NEAR_SLOTS;
            if (!caller ||
                hp_sites_call_fit(cache, caller, stuck) < (is_near ? HP_CALL_ELSEWHERE : least))
                continue;
            tries++;
            guess.user.value[HP_RBP] = sp + offset - 8;
            end = hp_unwind(&guess, lookup, sites, count, last_sp);
            if (end != HP_UNWIND_STUCK && *count > known_count)
                return end;
        }
    }
    return hp_unwind(sample, lookup, sites, count, last_sp);
}
