// Which processor this is, and what its counters offer, from /proc and /sys.
#ifndef HP_SAMPLER_CPU_IDENTITY_H
#define HP_SAMPLER_CPU_IDENTITY_H

#include "base/error.h"
#include "base/pmu.h"

// Fails with the cause if there are no hardware counters, which it finds out quickly, or if this
// user may not use them. The variable HOTPROF_CPUID overrides `id`.
HP_MUST_USE struct hp_error *hp_cpu_identify(struct hp_cpu *cpu);

// The first call takes a third of a millisecond. NaN if it fails.
double hp_tsc_hz(void);

#endif
