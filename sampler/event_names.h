// From the name of an event to its encoding.
#ifndef HP_SAMPLER_EVENT_NAMES_H
#define HP_SAMPLER_EVENT_NAMES_H

#include <linux/perf_event.h>
#include <stdbool.h>

#include "base/error.h"

// Takes perf's generic names and raw codes (`r01c2`), each with optional `:u`, `:k` and `:p`
// modifiers, tracepoints, and libpfm4's names. Sets only the fields that say what is counted.
HP_MUST_USE struct hp_error *hp_event_encode(const char *name, struct perf_event_attr *out);

// An event that counts nothing, and is there for the records beside the samples.
static inline bool hp_event_is_dummy(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

// perf's generic name for what `attr` counts, or else its raw code. The caller frees it.
HP_NEVER_NULL char *hp_event_name(const struct perf_event_attr *attr);

#endif
