// From the name of an event to its encoding.
#ifndef HP_SAMPLER_EVENT_NAMES_H
#define HP_SAMPLER_EVENT_NAMES_H

#include <linux/perf_event.h>

#include "base/error.h"

// Takes perf's generic names and raw codes (`r01c2`), each with optional `:u`, `:k` and `:p`
// modifiers, and libpfm4's names. Sets only the fields that say what is counted.
HP_MUST_USE struct hp_error *hp_event_encode(const char *name, struct perf_event_attr *out);

#endif
