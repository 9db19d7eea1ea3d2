// The kernel's tracepoints as events, by the names that tracefs gives them: `sched:sched_switch`.
#ifndef HP_SAMPLER_TRACEPOINT_H
#define HP_SAMPLER_TRACEPOINT_H

#include <linux/perf_event.h>

#include "base/error.h"

// Whether a name has that form. libpfm4's can have it too, though by custom in capitals.
bool hp_tracepoint_may_be(const char *name);

HP_MUST_USE struct hp_error *hp_tracepoint_encode(const char *name, struct perf_event_attr *out);

#endif
