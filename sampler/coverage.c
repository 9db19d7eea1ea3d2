#include "sampler/coverage.h"

#include <math.h>

// Every process does a little before its events start and after they end.
static const double LEAST_GAP_SECONDS = 0.003, LEAST_GAP_SHARE = 0.02;
static const double CHANCE_SIGMAS = 3;

static double kernel_seconds(const struct hp_coverage *coverage)
{
    double accounted = coverage->user_seconds + coverage->system_seconds;
    if (coverage->sees_kernel || accounted <= 0)
        return 0;
    // What the kernel accounts beyond perf's clock is its own work of starting and ending threads.
    if (accounted > coverage->cpu_seconds && coverage->user_seconds <= coverage->cpu_seconds)
        return coverage->cpu_seconds - coverage->user_seconds;
    return coverage->cpu_seconds * coverage->system_seconds / accounted;
}

// Cycles have no fixed length, so the samples share out the time that they are known to cover.
static double seconds_per_cycle(const struct hp_coverage *coverage, double taken_weight)
{
    double visible = coverage->cpu_seconds - kernel_seconds(coverage);
    if (coverage->counting_seconds > 0 && coverage->counting_seconds < coverage->cpu_seconds)
        visible *= coverage->counting_seconds / coverage->cpu_seconds;
    visible -= fmin(coverage->throttled_seconds, visible);
    bool is_comparable = coverage->sees_kernel || !coverage->counts_kernel;
    double shortfall = is_comparable && coverage->event_count > taken_weight
                           ? 1 - taken_weight / coverage->event_count
                           : 0;
    double unfinished = fmin(visible * shortfall, (double)coverage->counters / coverage->rate_hz);
    return taken_weight > 0 && visible > unfinished ? (visible - unfinished) / taken_weight : 1e-9;
}

static double settle(const struct hp_coverage *coverage, struct hp_event_totals *totals)
{
    double mean_weight = coverage->samples    ? (double)coverage->weight / coverage->samples
                         : coverage->is_clock ? 1e9 / coverage->rate_hz
                                              : 0;
    totals->lost_samples = coverage->lost_samples;
    totals->lost_weight =
        (coverage->lost_period > 0 ? coverage->lost_period : mean_weight) * coverage->lost_samples;
    double taken_weight = coverage->weight + totals->lost_weight;
    if (!coverage->measures_time) {
        totals->unsampled_weight =
            coverage->is_clock ? 0 : fmax(0, coverage->event_count - taken_weight);
        totals->throttled_weight = mean_weight * coverage->rate_hz * coverage->throttled_seconds;
        totals->unsampled_weight += totals->throttled_weight;
        return coverage->cpu_seconds;
    }

    double unit = totals->seconds_per_weight =
        coverage->is_clock ? 1e-9 : seconds_per_cycle(coverage, taken_weight);
    double missing = fmax(0, coverage->cpu_seconds - taken_weight * unit);
    double throttled = fmin(coverage->throttled_seconds, missing);
    missing -= throttled;
    // The kernel's split is a sample of ticks, so its noise must not pass for unsampled time.
    double kernel = kernel_seconds(coverage),
           noise = 2 * sqrt(kernel * (1 - kernel / fmax(coverage->cpu_seconds, 1e-9)) / 100);
    bool few_threads = (double)coverage->counters / coverage->rate_hz < noise;
    double unseen = few_threads && missing < kernel + noise ? missing : fmin(missing, kernel);
    // A task that met no tick is accounted as all user time. Its clock was not fooled.
    if (coverage->is_clock && !coverage->sees_kernel && coverage->unfinished_seconds > 0)
        unseen = fmax(unseen, missing - coverage->unfinished_seconds);
    totals->kernel_unseen_weight = unseen / unit;
    totals->unsampled_weight = (missing - unseen + throttled) / unit;
    totals->throttled_weight = throttled / unit;
    return taken_weight * unit + missing + throttled;
}

// Time that a hypervisor took is not the target's.
double hp_coverage_settle(const struct hp_coverage *coverage, struct hp_event_totals *totals)
{
    double unaccounted = coverage->cpu_seconds - coverage->user_seconds - coverage->system_seconds;
    struct hp_coverage own = *coverage;
    own.cpu_seconds -= fmax(fmin(unaccounted, coverage->stolen_seconds), 0);
    // A CPU's clock meets the target by chance, so a small gap does not show that anything hid.
    double chance_seconds = 0;
    if (coverage->is_filtered && coverage->measures_time && coverage->is_clock &&
        coverage->sees_kernel) {
        own.cpu_seconds = 0;
        chance_seconds = CHANCE_SIGMAS * sqrt(coverage->cpu_seconds / coverage->rate_hz);
    }
    double watched = settle(&own, totals),
           accounted = coverage->user_seconds + coverage->system_seconds, gap = accounted - watched;
    if (gap <= own.error_seconds + LEAST_GAP_SECONDS + LEAST_GAP_SHARE * accounted)
        return watched;
    if (coverage->measures_time) {
        double weight = gap / totals->seconds_per_weight;
        totals->unsampled_weight += weight;
        totals->unwatched_weight = gap > own.error_seconds + chance_seconds ? weight : 0;
    }
    return accounted;
}
