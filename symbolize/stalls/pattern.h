// How the address of a load or store moves from one turn of its loop to the next.
#ifndef HP_SYMBOLIZE_STALLS_PATTERN_H
#define HP_SYMBOLIZE_STALLS_PATTERN_H

#include "profile/findings.h"
#include "symbolize/stalls/flow.h"

struct hp_loop_access {
    enum hp_access_pattern pattern;
    bool is_written_back; // a load whose operand is stored again straight away
    // If the loop changes only one of two registers of the address, the other; else HP_NO_REGISTER.
    uint8_t fixed_register;
    uint32_t reach_bytes; // how far it can move while the loop runs; 0 if the code sets no bound
};

struct hp_loop_access hp_loop_access_of(const struct hp_flow *flow, uint32_t step);

// The pause of the short loop that a step is in, or HP_NO_STEP.
uint32_t hp_pause_beside(const struct hp_flow *flow, uint32_t step);

#endif
