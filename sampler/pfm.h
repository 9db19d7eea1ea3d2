// Event names of particular CPUs, through libpfm4.
#ifndef HP_SAMPLER_PFM_H
#define HP_SAMPLER_PFM_H

#include <linux/perf_event.h>

#include "base/error.h"

// Sets the fields of `*out` that say what is counted. Call it on one thread at a time.
HP_MUST_USE struct hp_error *hp_pfm_encode(const char *name, struct perf_event_attr *out);

#endif
