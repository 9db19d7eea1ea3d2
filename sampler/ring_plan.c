#include "sampler/ring_plan.h"

#include "base/memory.h"
#include "sampler/ring.h"

enum {
    MOST_LOCKED_BYTES = 160 << 20, // allocating more would be felt at start-up
    LARGEST_SAMPLE_RING = 16 << 20,
    LARGEST_MAPPING_RING = 256 << 10,
    LARGEST_SWITCH_RING = 512 << 10,
    LARGEST_WAIT_RING = 1 << 20,
    SMALLEST_WAIT_RING = 128 << 10,
    SIDE_RESERVE_BYTES = 96 << 10,
    DEEPEST_STACK = 65528, // the kernel's limit
    USUAL_STACK = 31 << 10,
    SHALLOW_STACK = 8 << 10,
    SAMPLE_OVERHEAD_BYTES = 256,
    // How long a ring lasts if the drain thread is kept from running.
    AMPLE_MS = 60,
    SAFE_MS = 30,
    LEAST_MS = 8,
    LONGEST_DRAIN_MS = 50,
    SHORTEST_DRAIN_MS = 5,
    CPUS_A_DRAIN_THREAD = 8,
    MOST_DRAIN_THREADS = 32,
};

static size_t power_of_two_within(size_t bytes)
{
    return bytes < HP_PAGE_BYTES ? 0 : (size_t)1 << (63 - __builtin_clzl(bytes));
}

// The stack copy with which a ring lasts `ms`, and holds eight samples at any rate.
static unsigned stack_lasting(size_t ring_bytes, unsigned rate_hz, unsigned ms)
{
    size_t per_sample = ring_bytes / HP_MAX((size_t)rate_hz * ms / 1000, 8);
    size_t stack = per_sample > 2 * SAMPLE_OVERHEAD_BYTES ? per_sample - SAMPLE_OVERHEAD_BYTES
                                                          : SAMPLE_OVERHEAD_BYTES;
    return HP_MIN(stack, DEEPEST_STACK) & ~7U;
}

// A wake-up by a ring costs the target an interrupt, so a timer should normally come first. A
// mapping wakes us at once, so that its file is opened before it can change.
static void plan_waking(struct hp_ring_plan *plan, unsigned rate_hz)
{
    size_t ring_bytes = plan->ring_bytes[HP_STREAM_SAMPLES];
    size_t lasts_ms = ring_bytes / (plan->stack_bytes + SAMPLE_OVERHEAD_BYTES) * 1000 / rate_hz;
    size_t timer_ms = HP_MIN(lasts_ms * 2 / 5, LONGEST_DRAIN_MS);
    bool by_timer = plan->timer_suffices = timer_ms >= SHORTEST_DRAIN_MS;
    plan->drain_ms = by_timer ? timer_ms : LONGEST_DRAIN_MS;
    plan->wake_bytes[HP_STREAM_SAMPLES] = ring_bytes / (by_timer ? 2 : 4);
    plan->wake_bytes[HP_STREAM_MAPPINGS] = 1;
    plan->wake_bytes[HP_STREAM_SWITCHES] = plan->ring_bytes[HP_STREAM_SWITCHES] / 4;
}

bool hp_ring_plan_make(size_t allowance_bytes, size_t cpu_count, unsigned rate_hz,
                       bool with_switches, struct hp_ring_plan *out)
{
    size_t side_rings = with_switches ? 2 : 1;
    size_t room = HP_MIN(allowance_bytes, MOST_LOCKED_BYTES) / cpu_count;
    if (room < (2 * side_rings + 3) * HP_PAGE_BYTES)
        return false;
    room -= (side_rings + 1) * HP_PAGE_BYTES;

    size_t reserve = HP_MAX(HP_MIN(room / 3, SIDE_RESERVE_BYTES), side_rings * HP_PAGE_BYTES);
    size_t wanted = 2 * HP_MAX((size_t)rate_hz * AMPLE_MS / 1000, 8) * HP_RECORD_MAX_BYTES;
    size_t samples =
        power_of_two_within(HP_MIN(HP_MIN(wanted, LARGEST_SAMPLE_RING), room - reserve));
    room -= samples;
    size_t mappings = power_of_two_within(
        HP_MIN(with_switches ? HP_MAX(room * 2 / 3, HP_PAGE_BYTES) : room, LARGEST_MAPPING_RING));
    size_t switches =
        with_switches ? power_of_two_within(HP_MIN(room - mappings, LARGEST_SWITCH_RING)) : 0;

    // Go beyond the usual depth only with room to spare, and below it only when there is no choice.
    unsigned ample = stack_lasting(samples, rate_hz, AMPLE_MS);
    unsigned least = stack_lasting(samples, rate_hz, LEAST_MS);
    unsigned stack = HP_MAX(ample, HP_MIN(least, USUAL_STACK));
    *out = (struct hp_ring_plan){
        .ring_bytes = {samples, mappings, switches},
        .stack_bytes = stack,
        .lean_stack_bytes = stack > stack_lasting(samples, rate_hz, SAFE_MS) ? ample : 0,
        .most_drain_threads =
            HP_MIN(HP_MAX(cpu_count / CPUS_A_DRAIN_THREAD, 1), MOST_DRAIN_THREADS),
    };
    plan_waking(out, rate_hz);
    return true;
}

// For each CPU.
static size_t bytes_left(const struct hp_ring_plan *plan, size_t allowance_bytes, size_t cpu_count)
{
    return (allowance_bytes - hp_ring_plan_locked_bytes(plan, cpu_count)) / cpu_count;
}

void hp_ring_plan_add_waits(struct hp_ring_plan *plan, size_t allowance_bytes, size_t cpu_count)
{
    size_t left = bytes_left(plan, allowance_bytes, cpu_count);
    if (left < SMALLEST_WAIT_RING + HP_PAGE_BYTES)
        return;
    size_t fair = HP_MAX(MOST_LOCKED_BYTES / 4 / cpu_count, SMALLEST_WAIT_RING);
    plan->ring_bytes[HP_STREAM_WAITS] =
        power_of_two_within(HP_MIN(HP_MIN(left - HP_PAGE_BYTES, fair), LARGEST_WAIT_RING));
    plan->wake_bytes[HP_STREAM_WAITS] = plan->ring_bytes[HP_STREAM_WAITS] / 2;
}

static void quieten_mappings(struct hp_ring_plan *plan)
{
    plan->wake_bytes[HP_STREAM_MAPPINGS] = plan->ring_bytes[HP_STREAM_MAPPINGS] / 4;
}

void hp_ring_plan_add_bell(struct hp_ring_plan *plan, size_t allowance_bytes, size_t cpu_count)
{
    if (bytes_left(plan, allowance_bytes, cpu_count) < 2 * HP_PAGE_BYTES)
        return;
    plan->ring_bytes[HP_STREAM_BELL] = HP_PAGE_BYTES;
    plan->wake_bytes[HP_STREAM_BELL] = 1;
    quieten_mappings(plan);
}

void hp_ring_plan_share(struct hp_ring_plan *plan)
{
    quieten_mappings(plan);
    plan->drain_ms = HP_MIN(plan->drain_ms, HP_UNWOKEN_DRAIN_MS);
}

// No event stands by with a smaller copy, so the only one must be safe.
void hp_ring_plan_merge(struct hp_ring_plan *plan, unsigned rate_hz)
{
    size_t ring_bytes = plan->ring_bytes[HP_STREAM_SAMPLES];
    unsigned safe = stack_lasting(ring_bytes, rate_hz, SAFE_MS);
    *plan = (struct hp_ring_plan){.ring_bytes[HP_STREAM_SAMPLES] = ring_bytes,
                                  .stack_bytes = HP_MIN(plan->stack_bytes, safe),
                                  .most_drain_threads = plan->most_drain_threads};
    plan_waking(plan, rate_hz);
    plan->drain_ms = HP_MIN(plan->drain_ms, HP_UNWOKEN_DRAIN_MS);
}

unsigned hp_ring_plan_stack_at(const struct hp_ring_plan *plan, unsigned rate_hz)
{
    size_t ring_bytes = plan->ring_bytes[HP_STREAM_SAMPLES];
    unsigned least = stack_lasting(ring_bytes, rate_hz, LEAST_MS),
             ample = stack_lasting(ring_bytes, rate_hz, AMPLE_MS);
    return HP_MIN(HP_MAX(ample, HP_MIN(least, SHALLOW_STACK)), plan->stack_bytes);
}

size_t hp_ring_plan_locked_bytes(const struct hp_ring_plan *plan, size_t cpu_count)
{
    size_t bytes = 0;
    for (int stream = 0; stream < HP_STREAM_COUNT; stream++)
        bytes += plan->ring_bytes[stream] ? plan->ring_bytes[stream] + HP_PAGE_BYTES : 0;
    return bytes * cpu_count;
}
