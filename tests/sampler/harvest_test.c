// Passes over the made-up rings of many CPUs.
#include <criterion/criterion.h>

#include "tests/sampler/made_up_rings.h"

enum {
    CPUS = 64,
    ALLOWANCE_BYTES = CPUS * (640 << 10),
    SP = 0x7000000,
    STACK_BYTES = 6000,
    TARGET = 100,
    STRANGER = 200,
};

static struct made_up *machine;
static HP_VEC(struct hp_event) seen;

static void tear_down(void)
{
    made_up_destroy(machine);
    free(seen.items);
}

TestSuite(harvest, .fini = tear_down);

static struct hp_event event_of(enum hp_event_type type, uint32_t pid, unsigned cpu,
                                uint64_t time_ns)
{
    struct hp_event event = {type, pid, pid, cpu, .time_ns = time_ns};
    if (type == HP_EVENT_SAMPLE || type == HP_EVENT_WAIT)
        event.sample =
            (struct hp_sample_event){.user.value[HP_RSP] = SP, .stack_size = STACK_BYTES};
    return event;
}

static void add(struct hp_event event)
{
    cr_assert(made_up_write(machine, &event));
}

static void add_birth(uint32_t pid, uint32_t parent, unsigned cpu, uint64_t time_ns)
{
    add((struct hp_event){HP_EVENT_FORK, pid, pid, cpu, time_ns, .parent = {parent, parent}});
}

static void keep(void *context, const struct hp_event *event)
{
    (void)context;
    bool is_whole = true;
    for (size_t i = 0; event->type == HP_EVENT_SAMPLE && i < event->sample.stack_size; i += 8)
        is_whole &= !memcmp(event->sample.stack + i, &(uint64_t){SP + i}, 8);
    if (!is_whole)
        cr_assert_fail("a stack is not as it was written");
    HP_PUSH(seen, *event);
}

static void take(uint64_t horizon_ns)
{
    struct hp_batch *batch = HP_NEW(struct hp_batch);
    seen.count = 0;
    hp_harvest_take(&machine->harvest, horizon_ns, batch);
    hp_batch_deliver(batch, &(struct hp_event_sink){.consume = keep});
    hp_batch_destroy(batch);
}

static size_t count_of(enum hp_event_type type, uint32_t pid)
{
    size_t count = 0;
    HP_EACH (event, seen)
        count += event->type == type && event->pid == pid;
    return count;
}

Test(harvest, threads_are_asked_for_only_as_the_rings_fill)
{
    machine = made_up_create(CPUS, HP_ON_THREADS, ALLOWANCE_BYTES);
    uint64_t time_ns = 1;
    size_t last_workers = 0;
    for (unsigned each = 1; each <= 9; each += 4) {
        for (unsigned i = 0; i < each * CPUS; i++)
            add(event_of(HP_EVENT_SAMPLE, TARGET, i % CPUS, time_ns++));
        take(time_ns);
        cr_assert_eq(seen.count, (size_t)each * CPUS);
        cr_assert(each == 1 ? machine->harvest.last.workers == 1
                            : machine->harvest.last.workers > last_workers);
        last_workers = machine->harvest.last.workers;
    }
}

Test(harvest, a_stack_that_wraps_round_its_ring_is_whole)
{
    machine = made_up_create(1, HP_ON_THREADS, 256 << 10);
    for (int i = 0; i < 200; i++) {
        struct hp_event sample = event_of(HP_EVENT_SAMPLE, TARGET, 0, 1);
        sample.sample.stack_size = machine->set->plan.stack_bytes - 8 * (i % 3);
        add(sample);
        take(2);
        cr_assert(seen.count == 1 && seen.items->sample.stack_size == sample.sample.stack_size);
    }
}

Test(harvest, stacks_end_at_their_bases_among_thousands_of_threads)
{
    machine = made_up_create(CPUS, HP_ON_THREADS, ALLOWANCE_BYTES);
    for (uint32_t tid = 1; tid <= 5000; tid++)
        hp_stack_bases_set(machine->queue.stack_bases, tid, SP + tid / 8 * 8 + 8);
    for (uint32_t tid = 1; tid <= 5000; tid += 40)
        add(event_of(HP_EVENT_SAMPLE, tid, tid % 61, tid));
    add(event_of(HP_EVENT_SAMPLE, HP_STACK_BASE_SLOTS + 1, 0, 9000));
    take(UINT64_MAX);
    cr_assert_eq(seen.count, 126);
    HP_EACH (event, seen)
        cr_assert_eq(event->sample.stack_size,
                     event->tid <= 5000 ? event->tid / 8 * 8 + 8 : STACK_BYTES);
}

static void add_all_kinds(uint32_t pid, uint64_t time_ns)
{
    add(event_of(HP_EVENT_MAP, pid, 3, time_ns));
    add(event_of(HP_EVENT_SWITCH, pid, 3, time_ns));
    add(event_of(HP_EVENT_SAMPLE, pid, 3, time_ns));
    if (machine->set->waits)
        add(event_of(HP_EVENT_WAIT, pid, 3, time_ns));
}

Test(harvest, only_the_target_and_its_descendants_pass_and_only_while_the_id_is_theirs)
{
    machine = made_up_create(4, HP_ON_CPUS, 32 << 20);
    hp_lineage_add(machine->set->lineage, TARGET, 5);
    add_birth(TARGET, 1, 0, 2); // just before it was listed
    add_birth(101, TARGET, 2, 10);
    add_birth(102, 101, 1, 11); // on a CPU that is read earlier
    add_birth(STRANGER, 1, 0, 12);
    add_birth(201, STRANGER, 0, 13);
    add_birth(0, TARGET, 0, 14);
    add_birth(101, STRANGER, 0, 30);
    static const uint32_t pids[] = {TARGET, 101, 102, STRANGER, 201, 0};
    for (uint64_t time_ns = 20; time_ns <= 40; time_ns += 20)
        for (size_t i = 0; i < HP_COUNT(pids); i++)
            add_all_kinds(pids[i], time_ns);
    take(UINT64_MAX);
    static const enum hp_event_type types[] = {HP_EVENT_MAP, HP_EVENT_SWITCH, HP_EVENT_SAMPLE,
                                               HP_EVENT_WAIT};
    for (size_t i = 0; i < HP_COUNT(types) - !machine->set->waits; i++)
        cr_assert(count_of(types[i], TARGET) == 2 && count_of(types[i], 101) == 1 &&
                  count_of(types[i], 102) == 2);
    cr_assert_eq(count_of(HP_EVENT_FORK, 101), 1);
    HP_EACH (event, seen)
        cr_assert(event->pid >= TARGET && event->pid <= 102);
    cr_assert(machine->counts.samples == 5 && machine->counts.foreign_samples == 7);
}

Test(harvest, once_births_may_be_lost_only_the_listed_stay_in)
{
    machine = made_up_create(4, HP_ON_CPUS, 8 << 20);
    struct hp_lineage *lineage = machine->set->lineage;
    hp_lineage_add(lineage, TARGET, 0);
    hp_lineage_add(lineage, 101, 0);
    hp_lineage_doubt(lineage, 10);
    hp_lineage_add(lineage, TARGET, 20);
    add_all_kinds(101, 9);
    add_all_kinds(101, 15);
    add_all_kinds(TARGET, 15);
    take(UINT64_MAX);
    cr_assert(count_of(HP_EVENT_SAMPLE, 101) == 1 && count_of(HP_EVENT_SAMPLE, TARGET) == 1);
}

Test(harvest, a_reaped_thread_is_the_last_that_ended_on_its_cpu)
{
    machine = made_up_create(2, HP_ON_CPUS, 8 << 20);
    hp_lineage_add(machine->set->lineage, TARGET, 0);
    for (uint32_t tid = 101; tid <= 102; tid++) {
        add((struct hp_event){HP_EVENT_EXIT, TARGET, tid, 1, .time_ns = 10ULL * tid});
        add((struct hp_event){HP_EVENT_SAMPLE, TARGET, HP_REAPED_ID, 1,
                              .time_ns = 10ULL * tid + 1});
    }
    add((struct hp_event){HP_EVENT_SAMPLE, TARGET, HP_REAPED_ID, 0, .time_ns = 2000});
    take(UINT64_MAX);
    cr_assert(seen.count == 4 && seen.items[1].tid == 101 && seen.items[3].tid == 102);
}

Test(harvest, a_merged_ring_has_lost_more_than_samples_only_if_it_was_full)
{
    machine = made_up_create(1, HP_MERGED_ON_THREADS, 256 << 10);
    const uint64_t *lost = machine->counts.announced;
    const struct hp_event sample = event_of(HP_EVENT_SAMPLE, TARGET, 0, 1),
                          change = event_of(HP_EVENT_SWITCH, TARGET, 0, 1),
                          loss = {HP_EVENT_LOST, .time_ns = 2, .lost.count = 3};
    add(sample);
    add(loss);
    take(3);
    cr_assert(lost[HP_STREAM_SAMPLES] == 3 && !lost[HP_STREAM_MAPPINGS]);
    while (made_up_write(machine, &sample) || made_up_write(machine, &change))
        continue;
    take(3);
    cr_assert(count_of(HP_EVENT_SAMPLE, TARGET) && count_of(HP_EVENT_SWITCH, TARGET));
    add(loss);
    take(3);
    cr_assert(lost[HP_STREAM_MAPPINGS] == 3 && lost[HP_STREAM_SWITCHES] == 3);
}
