#include "sampler/event_choice.h"

#include <errno.h>

#include "base/clock.h"
#include "base/files.h"
#include "sampler/event_names.h"
#include "sampler/ibs_event.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"

// A record has at most 64 KiB, which the stack shares with raw data and the kernel's call chain.
enum {
    MOST_STACK_BESIDE_RAW = 62 << 10
};

bool hp_event_is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool counts_cycles(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE && (attr->config == PERF_COUNT_HW_CPU_CYCLES ||
                                                attr->config == PERF_COUNT_HW_REF_CPU_CYCLES);
}

struct perf_event_attr hp_event_for_cpu(struct perf_event_attr attr, unsigned cpu)
{
    if (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE)
        attr.config |= (uint64_t)hp_hybrid_pmu_type(cpu) << PERF_PMU_TYPE_SHIFT;
    else if (attr.type == PERF_TYPE_RAW && hp_hybrid_pmu_type(cpu))
        attr.type = hp_hybrid_pmu_type(cpu);
    if (attr.sample_type & PERF_SAMPLE_RAW)
        attr.sample_stack_user = HP_MIN(attr.sample_stack_user, MOST_STACK_BESIDE_RAW);
    return attr;
}

static struct hp_error *probe(const char *name, struct perf_event_attr *attr)
{
    int errnum = hp_perf_probe(*attr, -1);
    if ((errnum == EACCES || errnum == EPERM) && !attr->exclude_user) {
        attr->exclude_kernel = attr->exclude_hv = 1;
        errnum = hp_perf_probe(*attr, -1);
    }
    return errnum ? hp_perf_explain(errnum, name, attr, 0) : NULL;
}

static struct hp_error *try_event(const char *name, unsigned rate_hz, bool system_wide,
                                  struct hp_event_choice *out)
{
    struct perf_event_attr attr;
    bool is_ibs = hp_ibs_is_event_name(name);
    HP_TRY(is_ibs ? hp_ibs_encode(name, &attr) : hp_event_encode(name, &attr));
    attr.freq = !hp_event_is_clock(&attr);
    attr.sample_period = attr.freq ? rate_hz : HP_NS_PER_SECOND / rate_hz;
    // Else it would take turns with the top-down counters, and miss part of the run.
    attr.pinned = !is_ibs && attr.type != PERF_TYPE_SOFTWARE;
    HP_TRY(is_ibs ? hp_ibs_probe(name, system_wide, &attr) : probe(name, &attr));
    *out = (struct hp_event_choice){
        .name = hp_strdup(name),
        .attr = attr,
        .measures_time = !attr.exclude_user && (hp_event_is_clock(&attr) || counts_cycles(&attr) ||
                                                hp_ibs_measures_time(&attr)),
    };
    return NULL;
}

static struct hp_error *choose_default(unsigned rate_hz, bool system_wide,
                                       struct hp_event_choice *out)
{
    HP_AUTO(hp_error) struct hp_error *no_ibs = NULL;
    if (hp_ibs_is_present() && !(no_ibs = try_event("ibs_op", rate_hz, system_wide, out)))
        return NULL;
    HP_AUTO(hp_error) struct hp_error *no_cycles = try_event("cycles", rate_hz, system_wide, out);
    if (no_cycles)
        HP_TRY(try_event("cpu-clock", rate_hz, system_wide, out));
    if (no_ibs)
        out->note = hp_format("Fell back from IBS to %s, whose addresses skid and which sees no "
                              "loads or branches: %s. Fix: %s.",
                              out->name, no_ibs->message,
                              no_ibs->hint ? no_ibs->hint : "check that IBS is on in the firmware");
    return NULL;
}

struct hp_error *hp_event_choose_for(const char *name, unsigned rate_hz, bool system_wide,
                                     struct hp_event_choice *out)
{
    long most_hz = hp_read_number(100000, "/proc/sys/kernel/perf_event_max_sample_rate");
    if (rate_hz > most_hz)
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE,
                                             "%u Hz is above the kernel's limit of %ld Hz", rate_hz,
                                             most_hz),
                             "lower -F, or raise kernel.perf_event_max_sample_rate");
    return name ? try_event(name, rate_hz, system_wide, out)
                : choose_default(rate_hz, system_wide, out);
}

void hp_event_choice_deinit(struct hp_event_choice *choice)
{
    free(choice->name);
    free(choice->note);
}
