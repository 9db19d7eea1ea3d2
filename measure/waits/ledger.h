// Books each wait that the scheduler's state machine ends to what the thread was seen to do in it.
// One that nobody saw goes to what was last seen in the thread's waits of about that length, so
// that each class of lengths keeps its exact total.
#ifndef HP_MEASURE_WAITS_LEDGER_H
#define HP_MEASURE_WAITS_LEDGER_H

#include "profile/run.h"
#include "profile/switches.h"
#include "symbolize/builder.h"

struct hp_ledger;

// `start_ns` points to the start of the run, which is set by the first event. The arguments must
// outlive it.
HP_NEVER_NULL struct hp_ledger *hp_ledger_create(struct hp_run *run, struct hp_builder *builder,
                                                 struct hp_switches *switches,
                                                 const uint64_t *start_ns);
void hp_ledger_destroy(struct hp_ledger *ledger);

// Takes every event, after the builder and the switches. `is_switch` says that a sample was taken
// at a context switch.
void hp_ledger_add(struct hp_ledger *ledger, const struct hp_event *event, bool is_switch);

// Call it before the switches finish.
void hp_ledger_find_deadlocks(struct hp_ledger *ledger, int64_t end_ns);

// Gives the run its waits, once the builder and the switches have finished. Those without a stack
// get `gap`, unless a better cause is known.
void hp_ledger_finish(struct hp_ledger *ledger, enum hp_wait_gap gap);

#endif
