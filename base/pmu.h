// The plain data that passes between the code that reads counters (sampler/) and the code that
// decides what to count (tma/), so that neither depends on the other.
#ifndef HP_BASE_PMU_H
#define HP_BASE_PMU_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

enum {
    HP_MOST_CORE_PMUS = 3,
    HP_MOST_GROUP_EVENTS = 24,
};

// Events that are on the counters at the same time. The first leads.
struct hp_counter_group {
    // Of each, only `type`, the configs and the `exclude_*` bits need be set.
    struct perf_event_attr attrs[HP_MOST_GROUP_EVENTS];
    size_t count;

    // Totals over all threads and CPUs, as of the last hp_counters_read().
    double values[HP_MOST_GROUP_EVENTS]; // scaled for multiplexing; NaN if the group never ran
    double running_seconds;              // on the counters
    double wanted_seconds;               // that the target spent on CPUs which have this PMU
};

typedef HP_VEC(struct hp_counter_group) hp_counter_groups;

// The counters of one kind of core.
struct hp_core_pmu {
    const char *name; // cpu; on a hybrid processor cpu_core, cpu_atom or cpu_lowpower
    uint32_t type;    // for perf_event_attr
    int first_cpu;    // one that it serves on a hybrid processor; else -1
    unsigned cpu_count;
    uint64_t config_bits;  // the kernel drops others without a word
    bool has_slots;        // Intel's slots counter and metrics register, which guests often lack
    uint64_t slots_config; // libpfm4's encoding of that counter; 0 on CPUs that it does not know
    bool smt;
    // A kernel that is older than the processor drives it as a generic one, and drops `config1`.
    bool is_unknown_to_kernel;
    bool lacks_offcore, lacks_latency, lacks_frontend;
};

// An event of that PMU which counts cycles.
static inline struct perf_event_attr hp_core_pmu_cycles(const struct hp_core_pmu *pmu)
{
    uint64_t which = pmu->first_cpu < 0 ? 0 : (uint64_t)pmu->type << 32;
    return (struct perf_event_attr){.type = PERF_TYPE_HARDWARE,
                                    .config = which | PERF_COUNT_HW_CPU_CYCLES};
}

struct hp_cpu {
    char id[64];    // VENDOR-FAMILY-MODEL-STEPPING as perf spells it: GenuineIntel-6-8F-8
    char name[128]; // for people
    bool guest, nmi_watchdog;
    bool user_only; // this user may not count in the kernel
    double tsc_hz;  // NaN if unknown
    struct hp_core_pmu pmus[HP_MOST_CORE_PMUS];
    size_t pmu_count; // 0 without hardware counters
    // Asks the kernel whether it would take these events as one group. Returns 0 or the errno.
    int (*try_group)(const struct perf_event_attr *attrs, size_t count);
};

#endif
