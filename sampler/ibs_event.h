// AMD's Instruction-Based Sampling as an event to open on this machine.
#ifndef HP_SAMPLER_IBS_EVENT_H
#define HP_SAMPLER_IBS_EVENT_H

#include <linux/perf_event.h>

#include "base/error.h"
#include "sampler/ibs.h"

// Whether `name` is `ibs_op` or `ibs_fetch`, alone or as in `ibs_op/cnt_ctl=1,l3missonly=1/`.
bool hp_ibs_is_event_name(const char *name);

// Sets the fields that say what is sampled, and asks for the raw registers.
HP_MUST_USE struct hp_error *hp_ibs_encode(const char *name, struct perf_event_attr *out);

// Which of this machine's IBS units `attr` is for, if any.
enum hp_ibs_unit hp_ibs_unit_of(const struct perf_event_attr *attr);

bool hp_ibs_is_present(void);

// Whether the unit keeps only some of what it samples: L3 misses, or slow loads.
bool hp_ibs_is_filtered(enum hp_ibs_unit unit, const struct perf_event_attr *attr);

// Whether an op event takes a sample every so many cycles, and so shares out time.
bool hp_ibs_measures_time(enum hp_ibs_unit unit, const struct perf_event_attr *attr);

// Opens the event for this thread or for a CPU, and closes it. If this user may not see the
// kernel, it changes `*attr` to leave that out where Linux can. The error's hint is the remedy.
HP_MUST_USE struct hp_error *hp_ibs_probe(const char *name, bool system_wide,
                                          struct perf_event_attr *attr);

#endif
