// What only a hardware counter does to a sampler, from made-up rings and descriptors.
#include <fcntl.h>
#include <sys/eventfd.h>

#include "report/run/quality.h"
#include "sampler/coverage.h"
#include "sampler/sampler.h"
#include "tests/support/shell.h"

enum {
    PERIOD = 3000000
};

static struct {
    struct hp_event_choice choice;
    struct hp_set_member members[2];
    struct hp_event_set set;
    struct hp_sampler sampler;
} rig;

static void rig_cycles(void)
{
    static unsigned cpu;
    static pid_t tid = 9;
    rig.choice = (struct hp_event_choice){
        "cycles", .measures_time = true,
        .attr = {.sample_period = PERIOD,
                 .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER,
                 .sample_regs_user = 1}};
    rig.members[0] = (struct hp_set_member){HP_ROLE_SAMPLES, .attr = rig.choice.attr};
    rig.members[1] = (struct hp_set_member){HP_ROLE_CLOCK, .attr = {0}};
    rig.set = (struct hp_event_set){.plan.drain_ms = 1,
                                    .members = {rig.members, 2, 2},
                                    .samples = rig.members,
                                    .choices = &rig.sampler.choices,
                                    .cpus = {&cpu, 1, 1},
                                    .threads = {&tid, 1, 1},
                                    .rate_hz = 1000};
    static struct hp_stack_bases bases;
    rig.sampler = (struct hp_sampler){.choices = {&rig.choice, 1, 1},
                                      .event_count = 1,
                                      .set = &rig.set,
                                      .rate_hz = 1000,
                                      .queue = HP_BATCH_QUEUE_INIT};
    rig.sampler.queue.stack_bases = &bases;
}

TestSuite(counter, .init = rig_cycles);

Test(counter, the_idle_task_is_no_work_but_a_task_of_another_namespace_is)
{
    static union {
        struct perf_event_mmap_page control;
        uint64_t words[(size_t)2 * HP_PAGE_BYTES / 8];
    } ring;
    const uint64_t in_kernel = PERF_RECORD_SAMPLE | (uint64_t)PERF_RECORD_MISC_KERNEL << 32,
                   records[] = {in_kernel | 32ULL << 48,
                                0,
                                1,
                                PERF_SAMPLE_REGS_ABI_NONE,
                                in_kernel | 32ULL << 48,
                                hp_pair(9, 9),
                                2,
                                PERF_SAMPLE_REGS_ABI_NONE,
                                in_kernel | 40ULL << 48,
                                0,
                                3,
                                PERF_SAMPLE_REGS_ABI_64,
                                0};
    memcpy(ring.words + HP_PAGE_BYTES / 8, records, sizeof(records));
    ring.control.data_head = sizeof(records);
    HP_AUTO_FD int fd = eventfd(0, EFD_CLOEXEC);
    rig.set.rings = (struct hp_ring[HP_STREAM_COUNT]){{&ring.control, HP_PAGE_BYTES, fd}};
    struct hp_drain *drain = NULL;
    assert_ok(hp_drain_start(&rig.set, &rig.sampler.queue, NULL, &rig.sampler.counts, &drain));
    hp_drain_stop(drain);
    struct hp_batch *batch = hp_batch_queue_take(&rig.sampler.queue);
    cr_assert(batch->events.count == 2 && batch->events.items[0]->pid == 9);
    cr_assert_eq(rig.sampler.counts.by_event[0].weight, 2ULL * PERIOD);
    hp_batch_queue_finish(&rig.sampler.queue, batch);
}

Test(counter, one_that_was_taken_away_is_named_as_the_cause)
{
    int ends[2];
    cr_assert(pipe(ends) == 0 && write(ends[1], (uint64_t[]){2000000000, 0, 0}, 24) == 24);
    HP_AUTO_FD int evicted = open("/dev/null", O_RDONLY | O_CLOEXEC), clock = ends[0];
    close(ends[1]);
    HP_PUSH(rig.members[0].fds, evicted);
    HP_PUSH(rig.members[1].fds, clock);
    rig.sampler.target = &(struct hp_target){.kind = HP_TARGET_LAUNCHED, .times.user_seconds = 2};
    rig.sampler.counts.samples = rig.sampler.counts.by_event[0].samples = 20;
    rig.sampler.counts.by_event[0].weight = 20ULL * PERIOD;
    HP_AUTO(hp_run) struct hp_run *run = hp_run_create("record", "app", "app");
    run->profile = hp_profile_create();
    hp_profile_add_event(run->profile, "cycles");
    hp_sampler_account(&rig.sampler, run);
    const struct hp_event_totals *totals = run->profile->events.items;
    assert_near(totals->unsampled_weight * totals->seconds_per_weight, 1.98, 0.005);
    HP_SCOPED(hp_selection_deinit)
    struct hp_selection selection = hp_select(run, (struct hp_choice){0});
    hp_quality_warn(&selection, &run->notes);
    cr_assert_eq(run->notes.count, 1);
    assert_contains(run->notes.items[0].cause, "Another program held the counter");
}

static const struct hp_coverage half_in_user_code = {.measures_time = true,
                                                     .rate_hz = 1000,
                                                     .samples = 500,
                                                     .weight = 500ULL * PERIOD,
                                                     .event_count = 500ULL * PERIOD,
                                                     .counting_seconds = 1,
                                                     .cpu_seconds = 1,
                                                     .user_seconds = 0.5,
                                                     .system_seconds = 0.5,
                                                     .counters = 400};

Test(counter, kernel_time_that_ibs_counts_and_discards_comes_off_once)
{
    struct hp_coverage coverage = half_in_user_code;
    coverage.event_count *= 2;
    coverage.counts_kernel = true;
    struct hp_event_totals totals = {0};
    hp_coverage_settle(&coverage, &totals);
    assert_near(coverage.weight * totals.seconds_per_weight, 0.5, 1e-9);
    assert_near(totals.unsampled_weight, 0, 1);
}

Test(counter, throttled_cycles_do_not_lengthen_the_sampled_ones)
{
    struct hp_coverage coverage = half_in_user_code;
    coverage.throttled_seconds = 0.2;
    struct hp_event_totals totals = {0};
    assert_near(hp_coverage_settle(&coverage, &totals), 1, 1e-9);
    assert_near(coverage.weight * totals.seconds_per_weight, 0.3, 1e-9);
    assert_near(totals.throttled_weight * totals.seconds_per_weight, 0.2, 1e-9);
}
