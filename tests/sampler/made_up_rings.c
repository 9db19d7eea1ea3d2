#include "tests/sampler/made_up_rings.h"

#include <asm/perf_regs.h>
#include <string.h>
#include <sys/mman.h>

#include "sampler/event_roles.h"

enum {
    RATE_HZ = 999
};

struct made_up *made_up_create(unsigned cpu_count, enum hp_set_layout layout,
                               size_t allowance_bytes)
{
    struct made_up *machine = HP_NEW(struct made_up);
    struct hp_event_set *set = HP_NEW(struct hp_event_set);
    *machine = (struct made_up){{HP_TARGET_ATTACHED, .ending = HP_ENDING_UNKNOWN},
                                {"cpu-clock",
                                 {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
                                  .sample_period = 1000000000 / RATE_HZ, .exclude_kernel = 1},
                                 .measures_time = true},
                                {&machine->choice, 1, 1},
                                set,
                                .queue = HP_BATCH_QUEUE_INIT};
    *set = (struct hp_event_set){
        &machine->target,      layout,
        HP_SWITCHES_AND_WAITS, .lineage = layout == HP_ON_CPUS ? hp_lineage_create() : NULL,
        .rate_hz = RATE_HZ,    .choices = &machine->choices};
    for (unsigned cpu = 0; cpu < cpu_count; cpu++)
        HP_PUSH(set->cpus, cpu);
    if (!hp_event_roles_assign(set, HP_MISS_SHORT_TASKS, allowance_bytes))
        abort();
    set->rings = hp_alloc((size_t)cpu_count * HP_STREAM_COUNT, sizeof(*set->rings));
    for (size_t i = 0; i < (size_t)cpu_count * HP_STREAM_COUNT; i++) {
        size_t bytes = set->plan.ring_bytes[i % HP_STREAM_COUNT];
        if (bytes)
            set->rings[i] =
                (struct hp_ring){mmap(NULL, HP_PAGE_BYTES + bytes, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                                 bytes, -1};
    }
    machine->queue.stack_bases = HP_NEW(struct hp_stack_bases);
    machine->harvest = (struct hp_harvest){set, &machine->queue, .counts = &machine->counts};
    hp_harvest_init(&machine->harvest);
    return machine;
}

void made_up_destroy(struct made_up *machine)
{
    if (!machine)
        return;
    hp_harvest_deinit(&machine->harvest);
    hp_event_set_destroy(machine->set);
    hp_arena_pool_empty(&machine->queue.spare_blocks);
    free(machine->queue.stack_bases);
    free(machine);
}

struct record {
    uint64_t words[HP_RECORD_MAX_BYTES / 8 + 64];
    size_t count;
};

static void put(struct record *record, uint64_t word)
{
    record->words[record->count++] = word;
}

// As the kernel does, it shortens the copy so that the record's size fits its header.
static void put_sample(struct record *record, const struct perf_event_attr *attr,
                       const struct hp_event *event)
{
    uint64_t sp = event->sample.user.value[HP_RSP];
    put(record, event->sample.ip);
    put(record, hp_pair(event->tid, event->pid));
    put(record, event->time_ns);
    if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
        put(record, 0);
    put(record, PERF_SAMPLE_REGS_ABI_64);
    for (uint64_t left = attr->sample_regs_user; left; left &= left - 1)
        put(record, __builtin_ctzll(left) == PERF_REG_X86_SP ? sp : 0);
    size_t room = HP_MIN(attr->sample_stack_user, HP_RECORD_MAX_BYTES - 24 - 8 * record->count),
           copied = HP_MIN(event->sample.stack_size, room);
    put(record, room);
    for (size_t i = 0; i < room; i += 8)
        put(record, i < copied ? sp + i : 0);
    put(record, copied);
}

// Returns the header without its size.
static uint64_t put_side_record(struct record *record, const struct hp_event *event, bool of_cpu)
{
    uint64_t misc = 0, type = PERF_RECORD_LOST;
    if (event->type == HP_EVENT_MAP) {
        type = PERF_RECORD_MMAP;
        put(record, hp_pair(event->tid, event->pid));
        put(record, event->map.start);
        put(record, event->map.length);
        put(record, 0);
        put(record, '/');
    } else if (event->type == HP_EVENT_FORK || event->type == HP_EVENT_EXIT) {
        type = event->type == HP_EVENT_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT;
        put(record, hp_pair(event->parent.pid, event->pid));
        put(record, hp_pair(event->parent.tid, event->tid));
        put(record, event->time_ns);
    } else if (event->type == HP_EVENT_SWITCH) {
        type = of_cpu ? PERF_RECORD_SWITCH_CPU_WIDE : PERF_RECORD_SWITCH;
        misc = event->context_switch.out ? PERF_RECORD_MISC_SWITCH_OUT : 0;
        if (of_cpu)
            put(record, 0);
    } else {
        put(record, 0);
        put(record, event->lost.count);
    }
    put(record, hp_pair(event->tid, event->pid));
    put(record, event->time_ns);
    return misc << 32 | type;
}

static enum hp_role role_of(const struct hp_event *event)
{
    return event->type == HP_EVENT_SAMPLE || event->type == HP_EVENT_LOST ? HP_ROLE_SAMPLES
           : event->type == HP_EVENT_WAIT                                 ? HP_ROLE_WAITS
           : event->type == HP_EVENT_SWITCH                               ? HP_ROLE_SWITCHES
                                                                          : HP_ROLE_MAPPINGS;
}

bool made_up_write(const struct made_up *machine, const struct hp_event *event)
{
    const struct hp_event_set *set = machine->set;
    struct record record;
    record.count = 1;
    uint64_t header = PERF_RECORD_SAMPLE;
    if (event->type == HP_EVENT_SAMPLE || event->type == HP_EVENT_WAIT)
        put_sample(&record, &(event->type == HP_EVENT_WAIT ? set->waits : set->samples)->attr,
                   event);
    else
        header = put_side_record(&record, event, set->layout == HP_ON_CPUS);
    size_t size = 8 * record.count;
    record.words[0] = size << 48 | header;

    const struct hp_ring *ring =
        hp_event_set_ring(set, event->cpu, hp_event_set_stream(set, role_of(event)));
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED);
    if (head + size >=
        __atomic_load_n(&ring->control->data_tail, __ATOMIC_ACQUIRE) + ring->data_bytes)
        return false;
    char *data = (char *)ring->control + HP_PAGE_BYTES;
    size_t offset = head % ring->data_bytes, first = HP_MIN(size, ring->data_bytes - offset);
    memcpy(data + offset, record.words, first);
    memcpy(data, (const char *)record.words + first, size - first);
    __atomic_store_n(&ring->control->data_head, head + size, __ATOMIC_RELEASE);
    return true;
}
