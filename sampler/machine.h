// What /proc and /sys say about this machine's CPUs and its limits on profiling.
#ifndef HP_SAMPLER_MACHINE_H
#define HP_SAMPLER_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

#define HP_PMU_DIRECTORY "/sys/bus/event_source/devices"

// Parses a list such as "0-3,8". The caller frees `items`.
hp_index_vec hp_cpu_list_parse(const char *text);
hp_index_vec hp_online_cpus(void);

// On a hybrid processor, the perf type of the PMU that serves `cpu`; else 0.
uint32_t hp_hybrid_pmu_type(unsigned cpu);

// The name of a hybrid processor's PMU with this perf type; else NULL.
const char *hp_hybrid_pmu_name(uint32_t type);

// Whether the PMU's format/ has such a field.
bool hp_pmu_has_term(const char *pmu, const char *term);

bool hp_has_core_pmu(void);
int hp_paranoid_level(void);
bool hp_has_capability(int capability);

// Bytes of ring that this user may lock, over all CPUs; SIZE_MAX if there is no limit.
size_t hp_ring_allowance(size_t cpu_count);

size_t hp_file_limit(void);

// Lifts the soft limit on open files to the hard one. Call it after launching a target.
void hp_raise_file_limit(void);

#endif
