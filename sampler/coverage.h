// Divides the target's CPU time into what was sampled and the reasons why the rest was not.
#ifndef HP_SAMPLER_COVERAGE_H
#define HP_SAMPLER_COVERAGE_H

#include "profile/profile.h"

struct hp_coverage {
    bool measures_time, is_clock, sees_kernel;
    bool is_filtered; // the samples are those of whole CPUs that met the target
    unsigned rate_hz;
    uint64_t samples, weight, lost_samples;
    double lost_period;   // the weight of each lost one, or 0 if it is that of the others
    uint64_t event_count; // the counter's own total
    bool counts_kernel;   // in that, even if it is not seen: IBS only discards the samples
    double throttled_seconds;
    double counting_seconds; // less than `cpu_seconds` when the counter was shared
    double cpu_seconds;      // by perf's clock, which runs on while a hypervisor holds the CPU
    double stolen_seconds;   // from the whole machine meanwhile
    double user_seconds, system_seconds; // without stolen time; may miss orphans
    double error_seconds;                // by which those two may be too high
    uint64_t counters;                   // threads times CPUs: each can leave one period unfinished
    double unfinished_seconds; // where tasks were short, what those periods come to; else 0
};

// Fills in all of `*totals` but its name. What the kernel accounts beyond perf's clock is
// unsampled, and unwatched unless chance explains it. Returns the CPU seconds that the shares add
// up to.
double hp_coverage_settle(const struct hp_coverage *coverage, struct hp_event_totals *totals);

#endif
