#include "measure/findings/spread.h"

#include <math.h>

#include "base/files.h"
#include "base/stats.h"

enum {
    LEAST_ACCESSES = 12,
    // Else many threads with a little memory each would look like one with much.
    LEAST_OF_A_THREAD = 6,
    LARGEST_UNCHECKED_GAP_BYTES = 1 << 30,
    HOLE_IN_MEDIAN_GAPS = 24,
    DRIFT_STEPS_PER_SPREAD = 16,
};

static const double CACHES_EXCEEDED = 1.5, ONE_WAY_SHARE = 0.8;
// A stream has its lines prefetched. It waits for them only if it is fast, and then at the first
// access to each.
static const double LEAST_STREAM_BYTES_PER_SECOND = 1e9, LEAST_FIRST_OFFSET_SHARE = 0.5,
                    LEAST_STREAM_SHARE = 0.1;

typedef HP_VEC(double) numbers;

static double median(numbers *values)
{
    return values->count ? hp_median(values->items, values->count) : 0;
}

static int by_address(const void *left, const void *right)
{
    const struct hp_access *a = *(const struct hp_access *const *)left,
                           *b = *(const struct hp_access *const *)right;
    return a->pid != b->pid ? HP_ORDER(a->pid, b->pid) : HP_ORDER(a->address, b->address);
}

// What is not mapped holds no data. Some heaps, as V8's, are small mappings scattered over
// terabytes.
static double gap_between(const struct hp_access *low, const struct hp_access *high)
{
    uint64_t gap = (high->address / HP_CACHE_LINE_BYTES - low->address / HP_CACHE_LINE_BYTES) *
                   HP_CACHE_LINE_BYTES;
    if (!low->data.region.end || !high->data.region.end)
        return gap > LARGEST_UNCHECKED_GAP_BYTES ? HP_PAGE_BYTES : gap;
    return HP_MIN(gap, (low->data.region.end - low->address) +
                           (high->address - high->data.region.start));
}

// n addresses scattered evenly over W bytes have gaps whose median is ln 2 * W / n. Unlike their
// range, that is not swayed by a few that lie elsewhere, and it is 0 if most of them recur.
static void measure_gaps(const hp_access_list *sorted, struct hp_spread *spread)
{
    HP_AUTO_VEC numbers gaps = {0};
    size_t processes = 0;
    for (size_t i = 0; i < sorted->count; i++) {
        const struct hp_access *access = sorted->items[i], *last = sorted->items[i - (i > 0)];
        bool is_first = !i || access->pid != last->pid;
        uint64_t lines =
            access->address / HP_CACHE_LINE_BYTES - last->address / HP_CACHE_LINE_BYTES;
        processes += is_first;
        spread->cache_lines += is_first || lines;
        spread->pages +=
            is_first || access->address / HP_PAGE_BYTES != last->address / HP_PAGE_BYTES;
        if (!is_first)
            HP_PUSH(gaps, gap_between(last, access));
    }
    if (!gaps.count)
        return;
    double gap = median(&gaps), count = (double)gaps.count / processes;
    HP_EACH (each, gaps)
        spread->bytes += *each <= HOLE_IN_MEDIAN_GAPS * gap ? *each / processes : 0;
    // Less two standard errors of a median.
    spread->busy_bytes =
        fmin(gap * count / M_LN2 / (1 + 2 / M_LN2 / sqrt(gaps.count)), spread->bytes);
}

static void measure_steps(const hp_access_list *accesses, struct hp_spread *spread)
{
    HP_AUTO_VEC numbers lengths = {0}, speeds = {0};
    size_t forward = 0;
    HP_EACH (each, *accesses) {
        const struct hp_access *access = *each;
        if (!access->step_bytes)
            continue;
        forward += access->step_bytes > 0;
        HP_PUSH(lengths, fabs((double)access->step_bytes));
        if (access->step_ns > 0)
            HP_PUSH(speeds, fabs(1e9 * access->step_bytes / access->step_ns));
    }
    spread->turns_back = forward && forward < lengths.count;
    spread->drifts = HP_MAX(forward, lengths.count - forward) >= ONE_WAY_SHARE * lengths.count ||
                     median(&lengths) < spread->bytes / DRIFT_STEPS_PER_SPREAD;
    spread->bytes_per_second = spread->drifts ? median(&speeds) : 0;
}

// Copies of an instruction in an unrolled loop each have an offset of their own, so they count
// together.
static void measure_offsets(const hp_access_list *accesses, struct hp_spread *spread)
{
    size_t at_offset[HP_CACHE_LINE_BYTES] = {0}, most = 0;
    HP_AUTO_VEC numbers reaches = {0}, bounds = {0};
    HP_SCOPED(hp_map_deinit) struct hp_map bases = {0};
    HP_EACH (each, *accesses) {
        const struct hp_access *access = *each;
        size_t count = ++at_offset[access->address % HP_CACHE_LINE_BYTES];
        most = HP_MAX(most, count);
        if (access->reach_bytes)
            HP_PUSH(bounds, access->reach_bytes);
        if (access->fixed_base && access->fixed_base <= access->address) {
            HP_PUSH(reaches, access->address - access->fixed_base + 1);
            hp_map_put(&bases, access->pid, access->fixed_base, true);
        }
    }
    spread->commonest_offset_share = (double)most / HP_MAX(accesses->count, 1);
    spread->block_bytes = 2 * bounds.count > accesses->count ? median(&bounds)
                          : bases.entries.count > 1          ? 2 * median(&reaches)
                                                             : 0;
}

struct hp_spread hp_spread_of(hp_access_list *accesses)
{
    HP_SCOPED(hp_map_deinit) struct hp_map counts = {0};
    HP_EACH (access, *accesses)
        hp_map_put(&counts, (*access)->tid, 0, hp_map_get(&counts, (*access)->tid, 0) + 1);
    HP_SORT(*accesses, by_address);
    HP_AUTO_VEC hp_access_list kept = {0};
    HP_EACH (access, *accesses)
        if (hp_map_get(&counts, (*access)->tid, 0) >= LEAST_OF_A_THREAD)
            HP_PUSH(kept, *access);
    struct hp_spread spread = {.accesses = kept.count};
    measure_gaps(&kept, &spread);
    measure_steps(&kept, &spread);
    measure_offsets(&kept, &spread);
    return spread;
}

bool hp_spread_shows_misses(const struct hp_spread *spread, enum hp_access_pattern pattern,
                            bool stores, double share, uint64_t cache_bytes)
{
    if (!cache_bytes || spread->accesses < LEAST_ACCESSES ||
        spread->busy_bytes < CACHES_EXCEEDED * cache_bytes)
        return false;
    bool waits_at_lines = spread->commonest_offset_share >= LEAST_FIRST_OFFSET_SHARE;
    // A single pass of stores fills pages that the kernel has only just cleared.
    if (spread->drifts)
        return waits_at_lines && share >= LEAST_STREAM_SHARE && (!stores || spread->turns_back) &&
               spread->bytes_per_second >= LEAST_STREAM_BYTES_PER_SECOND;
    // A loop may work on one small block for long, wherever the next lies.
    return pattern == HP_PATTERN_STREAM ? waits_at_lines
                                        : !spread->block_bytes || spread->block_bytes > cache_bytes;
}

uint64_t hp_last_cache_bytes(void)
{
    long most_kb = 0;
    for (long kb, index = 0;
         (kb = hp_read_number(0, "/sys/devices/system/cpu/cpu0/cache/index%ld/size", index));
         index++)
        most_kb = HP_MAX(most_kb, kb);
    return most_kb << 10;
}
