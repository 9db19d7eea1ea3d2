// The way of records from the rings to the sink.
#include "sampler/batch.h"
#include "sampler/ring_plan.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

struct seen {
    uint64_t count, last_ns;
};

static void check_order(void *context, const struct hp_event *event)
{
    struct seen *seen = context;
    cr_assert_geq(event->time_ns, seen->last_ns);
    cr_assert_eq(event->cpu, event->tid);
    *seen = (struct seen){seen->count + 1, event->time_ns};
}

Test(batch, delivers_switches_and_events_of_all_cpus_in_time_order)
{
    for (uint64_t round = 0, seed = 3; round < 50; round++) {
        struct hp_batch *batch = HP_NEW(struct hp_batch);
        uint64_t added = 0;
        for (unsigned cpu = 0; cpu < round % 9; cpu++) {
            for (uint64_t time_ns = 1; (time_ns += random_below(&seed, 50)) < 1000; added++) {
                struct hp_event event = {HP_EVENT_EXIT, .tid = cpu, .cpu = cpu, .time_ns = time_ns};
                if (random_below(&seed, 4))
                    hp_batch_add_switch(batch, cpu, &(struct hp_switch){time_ns, .tid = cpu});
                else
                    hp_batch_add(batch, &event);
            }
        }
        struct seen seen = {0};
        hp_batch_deliver(batch, &(struct hp_event_sink){.consume = check_order, .context = &seen});
        cr_assert_eq(seen.count, added);
        hp_batch_destroy(batch);
    }
}

Test(ring_plan, switches_take_no_room_from_samples)
{
    for (size_t allowance = 1 << 20; allowance < 1 << 30; allowance += allowance / 7) {
        struct hp_ring_plan with, without;
        cr_assert(hp_ring_plan_make(allowance, 2, 999, true, &with));
        cr_assert(hp_ring_plan_make(allowance, 2, 999, false, &without));
        cr_assert_eq(with.ring_bytes[HP_STREAM_SAMPLES], without.ring_bytes[HP_STREAM_SAMPLES]);
        cr_assert_geq(with.ring_bytes[HP_STREAM_MAPPINGS], 32 << 10);
    }
}

Test(ring_plan, the_timer_comes_before_the_ring_is_half_full)
{
    struct hp_ring_plan plan;
    cr_assert(hp_ring_plan_make(SIZE_MAX, 2, 999, true, &plan));
    cr_assert_lt((size_t)plan.drain_ms * plan.stack_bytes, plan.wake_bytes[HP_STREAM_SAMPLES]);
}
