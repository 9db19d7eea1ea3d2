// Works out the address of a load or store from the registers that it left behind.
#ifndef HP_SYMBOLIZE_STALLS_ADDRESS_H
#define HP_SYMBOLIZE_STALLS_ADDRESS_H

#include "symbolize/stalls/flow.h"

// Arithmetic on a sample's registers and stack. Zero is a formula that gives nothing.
struct hp_formula {
    HP_VEC(struct hp_term) terms; // the owner frees `items`
    bool reads_target;            // its memory, which may have changed since the sample
};

// For registers taken just before `op` runs.
struct hp_formula hp_formula_before(const struct hp_op *op);

// For registers taken after the step has run, and after those in `since` have changed too. If the
// step has overwritten a register of its own address, the formula repeats the instructions that
// computed that. Failing that it runs ahead, and gives the address of the loop's next turn. The
// last resort is to repeat loads as well.
struct hp_formula hp_formula_after(const struct hp_flow *flow, uint32_t step, uint32_t since);

struct hp_found_address {
    uint64_t address;
    bool is_late; // it took memory that was read after the sample
};

// `bias` is what loading added to ELF addresses, and `live_tid` is 0 if the target is not to be
// read. False if the sample lacks an input, or the result
// can be no address.
bool hp_formula_evaluate(const struct hp_formula *formula, const struct hp_sample_event *sample,
                         uint64_t bias, pid_t live_tid, struct hp_found_address *out);

#endif
