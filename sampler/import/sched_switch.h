// Context switches from samples of the tracepoint sched:sched_switch, for a recording of whole CPUs
// that has no switch records.
#ifndef HP_SAMPLER_IMPORT_SCHED_SWITCH_H
#define HP_SAMPLER_IMPORT_SCHED_SWITCH_H

#include "profile/event.h"

// Gives the switch off the CPU, and the one onto it, whose process is taken for its thread. Returns
// false if the sample lacks the tracepoint's fields.
bool hp_sched_switch_decode(const struct hp_event *sample, struct hp_event out[2]);

#endif
