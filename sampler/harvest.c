#include "sampler/harvest.h"

#include "base/clock.h"
#include "sampler/crew.h"

enum {
    // When analysis falls this far behind, stacks are cut; at twice this, samples are dropped.
    LEAST_BACKLOG_LIMIT_BYTES = 48 << 20,
    BACKLOG_LIMIT_BYTES_A_CPU = 512 << 10,
    SHED_STACK_BYTES = 512,
    SPARE_BYTES_A_CPU = 256 << 10,
    BACKLOG_LIMIT_SWITCHES = 2 << 20,
    BYTES_A_WORKER = 4 << 20, // of ring: at most about a millisecond's work
};

struct cpu {
    uint64_t full_at; // where its merged ring last had no room even for a small record
    bool runs_target;
    HP_VEC(struct exit {
        uint64_t time_ns;
        uint32_t pid, tid;
    }) exits; // of the target's threads: this pass's, and one before
};

// What one thread has taken in a pass.
struct shard {
    struct hp_harvest *harvest;
    struct hp_batch batch;
    struct hp_drain_counts counts;
    struct hp_pass pass;
    size_t shared_bytes; // of its batch, that the backlog includes
    uint64_t scratch[HP_RECORD_MAX_BYTES / 8];
};

struct hp_harvest_private {
    struct hp_crew *crew;
    HP_VEC(struct shard *) shards;
    struct cpu *cpus;
    size_t backlog_limit_bytes;
    uint64_t horizon_ns, last_horizon_ns;
    _Atomic size_t backlog_bytes;
    size_t backlog_switches;
};

static void cut_at_base(const struct hp_harvest *harvest, struct hp_event *event)
{
    event->sample.stack_size =
        hp_stack_bases_cut(harvest->queue->stack_bases, event->tid,
                           event->sample.user.value[HP_RSP], event->sample.stack_size);
}

static size_t backlog_bytes(const struct shard *shard)
{
    return shard->harvest->private->backlog_bytes + shard->batch.arena.used_bytes -
           shard->shared_bytes;
}

// A thread may miss a change of events and have two running, of which only one may count.
static bool is_due(const struct hp_harvest *harvest, const struct hp_set_member *member,
                   const struct hp_event *event)
{
    if (!harvest->set->for_short_tasks || member->role == HP_ROLE_AIDS)
        return true;
    bool served = harvest->serves_short_tasks == (event->time_ns >= harvest->serves_since_ns);
    return (member == harvest->set->for_short_tasks) == served &&
           (!event->sample.of_cpu ||
            hp_short_tasks_watched(&harvest->tasks, event->tid, event->time_ns));
}

static bool admit_sample(struct shard *shard, const struct hp_set_member *member,
                         struct hp_event *event)
{
    const struct hp_harvest *harvest = shard->harvest;
    const struct hp_event_choice *choice = &harvest->set->choices->items[event->sample.event];
    struct hp_drain_counts *counts = &shard->counts;
    size_t limit_bytes = harvest->private->backlog_limit_bytes, backlog = backlog_bytes(shard);
    if (!is_due(harvest, member, event))
        return false;
    // Only the kernel's timer honours exclude_idle. Outside our pid namespace, any task has id 0.
    if (!event->pid && event->sample.in_kernel && !event->sample.user.known &&
        (choice->measures_time || choice->is_aid)) {
        counts->by_event[event->sample.event].idle_samples++;
        counts->by_event[event->sample.event].idle_weight += event->sample.period;
        return false;
    }
    if (backlog > 2 * limit_bytes) {
        counts->dropped[HP_STREAM_SAMPLES]++;
        return false;
    }
    cut_at_base(harvest, event);
    bool cut = backlog > limit_bytes && event->sample.stack_size > SHED_STACK_BYTES;
    if (cut)
        event->sample.stack_size = SHED_STACK_BYTES;
    counts->shed_samples += !choice->is_aid && (cut || harvest->is_lean);
    counts->fast_weight += member->role == HP_ROLE_FAST_SAMPLES ? event->sample.period : 0;
    counts->samples += !choice->is_aid;
    counts->by_event[event->sample.event].samples++;
    counts->by_event[event->sample.event].weight += event->sample.period;
    return true;
}

// A reaped thread is the last that ended on its CPU. Returns false if that is of another process.
static bool recover_tid(const struct cpu *cpu, struct hp_event *event)
{
    size_t count = cpu->exits.count;
    while (count && cpu->exits.items[count - 1].time_ns > event->time_ns)
        count--;
    if (count && cpu->exits.items[count - 1].pid == event->pid)
        event->tid = cpu->exits.items[count - 1].tid;
    return event->tid != HP_REAPED_ID;
}

static bool is_of_target(const struct hp_harvest *harvest, size_t cpu_index, struct hp_event *event)
{
    const struct hp_lineage *lineage = harvest->set->lineage;
    return !lineage ||
           (hp_lineage_holds(lineage, event->pid, event->time_ns) &&
            (event->tid != HP_REAPED_ID || recover_tid(&harvest->private->cpus[cpu_index], event)));
}

static void add_loss(struct shard *shard, enum hp_stream stream, struct hp_event *event)
{
    event->lost.stream = stream;
    shard->counts.announced[stream] += event->lost.count;
    hp_batch_add(&shard->batch, event);
}

// Nothing says what a merged ring has lost, but small records fit for longer than samples.
static void take_loss(struct shard *shard, enum hp_stream stream, size_t cpu_index,
                      uint64_t position, struct hp_event *event)
{
    const struct hp_event_set *set = shard->harvest->set;
    add_loss(shard, stream, event);
    if (set->layout != HP_MERGED_ON_THREADS ||
        position > shard->harvest->private->cpus[cpu_index].full_at)
        return;
    add_loss(shard, HP_STREAM_MAPPINGS, event);
    if (set->detail != HP_NO_SCHEDULING)
        add_loss(shard, HP_STREAM_SWITCHES, event);
}

static void count_side_record(struct shard *shard, const struct hp_event *event)
{
    shard->pass.has_mapping |= event->type == HP_EVENT_MAP;
    shard->pass.has_thread |= event->type == HP_EVENT_FORK || event->type == HP_EVENT_EXIT;
    shard->pass.thread_exits += event->type == HP_EVENT_EXIT && event->tid != event->pid;
    shard->counts.forks += event->type == HP_EVENT_FORK;
    shard->counts.fast_forks += event->type == HP_EVENT_FORK &&
                                shard->harvest->serves_short_tasks &&
                                shard->harvest->set->fast_rate_hz;
}

// Returns whether to keep the event. The target's records of mappings and threads are always kept.
static bool admit(struct shard *shard, enum hp_stream stream, size_t cpu_index,
                  const struct hp_set_member *member, struct hp_event *event)
{
    const struct hp_harvest *harvest = shard->harvest;
    if (event->type == HP_EVENT_OTHER || event->time_ns < harvest->since_ns)
        return false;
    if (!is_of_target(harvest, cpu_index, event)) {
        shard->counts.foreign_samples +=
            stream == HP_STREAM_SAMPLES && event->type == HP_EVENT_SAMPLE;
        return false;
    }
    if (stream == HP_STREAM_WAITS) {
        if (event->type != HP_EVENT_SAMPLE)
            return false;
        event->type = HP_EVENT_WAIT;
        cut_at_base(harvest, event);
        return backlog_bytes(shard) <= harvest->private->backlog_limit_bytes / 2;
    }
    if (event->type == HP_EVENT_SAMPLE)
        return admit_sample(shard, member, event);
    count_side_record(shard, event);
    return true;
}

// Where a sample's stack begins in its record; its end for any other.
static size_t stack_offset(const struct perf_event_header *record, const struct hp_event *event)
{
    return record->type == PERF_RECORD_SAMPLE && event->sample.stack
               ? event->sample.stack - (const uint8_t *)record
               : record->size;
}

// The stack of a sample that wraps is yet to be filled in.
static const struct hp_set_member *decode(struct shard *shard, enum hp_stream stream,
                                          const struct hp_ring_reader *reader,
                                          const struct perf_event_header *record,
                                          struct hp_event *out)
{
    const struct hp_event_set *set = shard->harvest->set;
    const struct hp_set_member *member = hp_event_set_decode(set, stream, record, out);
    if (record != (const void *)shard->scratch ||
        (member && stack_offset(record, out) <= HP_PEEKED_BYTES))
        return member;
    hp_ring_fill(reader, shard->scratch, record->size);
    return hp_event_set_decode(set, stream, record, out);
}

// These two return false for a record that must wait for the next pass.
static bool take_event(struct shard *shard, enum hp_stream stream, size_t cpu_index,
                       const struct hp_ring_reader *reader, const struct perf_event_header *record)
{
    const struct hp_harvest *harvest = shard->harvest;
    struct hp_event event;
    const struct hp_set_member *member = decode(shard, stream, reader, record, &event);
    if (!member)
        return true;
    if (event.time_ns >= harvest->private->horizon_ns)
        return false;
    event.cpu = harvest->set->cpus.items[cpu_index];
    if (event.type == HP_EVENT_LOST) {
        take_loss(shard, stream, cpu_index, reader->position, &event);
    } else if (stream == HP_STREAM_MAPPINGS || admit(shard, stream, cpu_index, member, &event)) {
        if (record == (const void *)shard->scratch && record->type == PERF_RECORD_SAMPLE)
            hp_ring_fill(reader, shard->scratch,
                         stack_offset(record, &event) + event.sample.stack_size);
        hp_batch_add(&shard->batch, &event);
    }
    return true;
}

static bool take_switch(struct shard *shard, struct cpu *cpu, struct hp_switch *change,
                        struct hp_event *loss)
{
    const struct hp_harvest *harvest = shard->harvest;
    const struct hp_lineage *lineage = harvest->set->lineage;
    if (change->time_ns >= harvest->private->horizon_ns)
        return false;
    shard->pass.switches += change->out;
    if (lineage) {
        bool is_ours = change->pid == HP_REAPED_ID
                           ? change->out && cpu->runs_target
                           : hp_lineage_holds(lineage, change->pid, change->time_ns);
        cpu->runs_target = is_ours && !change->out;
        change->of_cpu = false;
        if (!is_ours)
            return true;
    }
    if (change->time_ns < harvest->since_ns)
        return true;
    if (harvest->private->backlog_switches <= BACKLOG_LIMIT_SWITCHES) {
        hp_batch_add_switch(&shard->batch, loss->cpu, change);
    } else {
        loss->lost.count++;
        loss->time_ns = change->time_ns;
    }
    return true;
}

// Returns whether the ring may have had no room for a small record.
static bool take_ring(struct shard *shard, enum hp_stream stream, size_t cpu_index)
{
    const struct hp_event_set *set = shard->harvest->set;
    struct hp_ring_reader reader = hp_ring_begin(hp_event_set_ring(set, cpu_index, stream));
    if (reader.position == reader.head)
        return false;
    struct cpu *cpu = &shard->harvest->private->cpus[cpu_index];
    struct hp_event loss = {HP_EVENT_LOST, .cpu = set->cpus.items[cpu_index],
                            .lost.stream = HP_STREAM_SWITCHES};
    for (const struct perf_event_header *record; (record = hp_ring_peek(&reader, shard->scratch));
         reader.position += record->size) {
        hp_ring_prefetch(&reader, record->size);
        struct hp_switch change;
        if (hp_event_set_decode_switch(set, record, &change)
                ? !take_switch(shard, cpu, &change, &loss)
                : !take_event(shard, stream, cpu_index, &reader, record))
            break;
    }
    bool was_full = hp_ring_release(&reader);
    if (was_full && set->layout == HP_MERGED_ON_THREADS)
        cpu->full_at = reader.head;
    shard->counts.dropped[HP_STREAM_SWITCHES] += loss.lost.count;
    if (loss.lost.count)
        hp_batch_add(&shard->batch, &loss);
    return was_full;
}

static const enum hp_stream shared_streams[] = {HP_STREAM_SAMPLES, HP_STREAM_SWITCHES,
                                                HP_STREAM_WAITS};

static void take_cpu(void *context, size_t worker, size_t cpu_index)
{
    struct hp_harvest *harvest = context;
    struct shard *shard = harvest->private->shards.items[worker];
    for (size_t i = 0; i < HP_COUNT(shared_streams); i++)
        take_ring(shard, shared_streams[i], cpu_index);
    if (shard->batch.arena.used_bytes > shard->shared_bytes)
        harvest->private->backlog_bytes += shard->batch.arena.used_bytes - shard->shared_bytes;
    shard->shared_bytes = shard->batch.arena.used_bytes;
}

// A child may be born on one CPU and start another on the next, so births go in time order. When
// some may be lost, only /proc can say whose an id is.
static void follow_births(struct hp_harvest *harvest, struct hp_batch *records, bool may_have_lost)
{
    const struct hp_event_set *set = harvest->set;
    HP_AUTO_VEC hp_pids listed = may_have_lost ? hp_target_processes(set->target) : (hp_pids){0};
    bool has_grown = listed.count;
    hp_batch_sort(records);
    pthread_mutex_lock(&set->lineage->lock);
    if (may_have_lost)
        hp_lineage_doubt(set->lineage, harvest->private->last_horizon_ns);
    HP_EACH (pid, listed)
        hp_lineage_add(set->lineage, *pid, hp_now_ns());
    HP_EACH (event, records->events)
        if ((*event)->type == HP_EVENT_FORK)
            has_grown |= hp_lineage_follow(set->lineage, *event);
    pthread_mutex_unlock(&set->lineage->lock);
    if (has_grown && harvest->poller)
        hp_poller_read_again(harvest->poller, set);
}

static int by_number(const void *left, const void *right)
{
    return HP_ORDER(*(const unsigned *)left, *(const unsigned *)right);
}

static bool admit_side_record(struct shard *shard, struct hp_event *event)
{
    struct hp_harvest *harvest = shard->harvest;
    const struct hp_event_set *set = harvest->set;
    if (event->type == HP_EVENT_LOST)
        return true;
    const unsigned *cpu =
        bsearch(&event->cpu, set->cpus.items, set->cpus.count, sizeof(*cpu), by_number);
    size_t cpu_index = cpu - set->cpus.items;
    if (!admit(shard, HP_STREAM_MAPPINGS, cpu_index, set->mappings, event))
        return false;
    if (set->for_short_tasks)
        hp_short_tasks_add(&harvest->tasks, event);
    if (set->lineage && event->type == HP_EVENT_EXIT)
        HP_PUSH(harvest->private->cpus[cpu_index].exits, {event->time_ns, event->pid, event->tid});
    return true;
}

// These say whose the other records are, so one thread takes them all first.
static void take_side_records(struct shard *shard)
{
    struct hp_harvest *harvest = shard->harvest;
    bool may_have_lost = false;
    for (size_t i = 0; i < harvest->set->cpus.count; i++) {
        struct cpu *cpu = &harvest->private->cpus[i];
        if (cpu->exits.count > 1) {
            cpu->exits.items[0] = cpu->exits.items[cpu->exits.count - 1];
            cpu->exits.count = 1;
        }
        may_have_lost |= take_ring(shard, HP_STREAM_MAPPINGS, i);
    }
    if (harvest->set->lineage)
        follow_births(harvest, &shard->batch,
                      may_have_lost || shard->counts.announced[HP_STREAM_MAPPINGS]);
    HP_KEEP(event, shard->batch.events, admit_side_record(shard, *event));
}

static size_t workers_wanted(const struct hp_event_set *set)
{
    if (set->plan.most_drain_threads <= 1)
        return 1;
    size_t bytes = 0;
    for (size_t cpu_index = 0; cpu_index < set->cpus.count; cpu_index++) {
        for (size_t i = 0; i < HP_COUNT(shared_streams); i++) {
            struct hp_ring_reader reader =
                hp_ring_begin(hp_event_set_ring(set, cpu_index, shared_streams[i]));
            bytes += reader.head - reader.position;
        }
    }
    return HP_MIN(bytes / BYTES_A_WORKER + 1, set->plan.most_drain_threads);
}

static void move_count(uint64_t *sum, uint64_t *part)
{
    *sum += *part;
    *part = 0;
}

static void gather(struct hp_harvest *harvest, struct shard *shard, struct hp_batch *batch)
{
    struct hp_drain_counts *sum = harvest->counts, *part = &shard->counts;
    sum->samples += atomic_exchange(&part->samples, 0);
    for (size_t i = 0; i < harvest->set->choices->count; i++) {
        move_count(&sum->by_event[i].samples, &part->by_event[i].samples);
        move_count(&sum->by_event[i].weight, &part->by_event[i].weight);
        move_count(&sum->by_event[i].idle_samples, &part->by_event[i].idle_samples);
        move_count(&sum->by_event[i].idle_weight, &part->by_event[i].idle_weight);
    }
    move_count(&sum->foreign_samples, &part->foreign_samples);
    move_count(&sum->shed_samples, &part->shed_samples);
    move_count(&sum->fast_weight, &part->fast_weight);
    move_count(&sum->forks, &part->forks);
    move_count(&sum->fast_forks, &part->fast_forks);
    for (int stream = 0; stream < HP_STREAM_COUNT; stream++) {
        move_count(&sum->announced[stream], &part->announced[stream]);
        move_count(&sum->dropped[stream], &part->dropped[stream]);
    }
    harvest->last.has_mapping |= shard->pass.has_mapping;
    harvest->last.has_thread |= shard->pass.has_thread;
    harvest->last.thread_exits += shard->pass.thread_exits;
    harvest->last.switches += shard->pass.switches;
    shard->pass = (struct hp_pass){0};
    shard->shared_bytes = 0;
    hp_batch_absorb(batch, &shard->batch);
}

void hp_harvest_take(struct hp_harvest *harvest, uint64_t horizon_ns, struct hp_batch *batch)
{
    struct hp_harvest_private *private = harvest->private;
    size_t workers = workers_wanted(harvest->set);
    while (private->shards.count < workers) {
        struct shard *shard = HP_NEW(struct shard);
        shard->harvest = harvest;
        shard->batch.arena.pool = &harvest->queue->spare_blocks;
        HP_PUSH(private->shards, shard);
    }
    private->last_horizon_ns = private->horizon_ns;
    private->horizon_ns = horizon_ns;
    private->backlog_bytes = harvest->queue->backlog_bytes + batch->arena.used_bytes;
    private->backlog_switches = harvest->queue->backlog_switches;
    take_side_records(private->shards.items[0]);
    int64_t began_ns = hp_now_ns();
    hp_crew_run(private->crew, workers, harvest->set->cpus.count);
    harvest->last = (struct hp_pass){.workers = workers, .shared_ns = hp_now_ns() - began_ns};
    for (size_t i = 0; i < workers; i++)
        gather(harvest, private->shards.items[i], batch);
}

void hp_harvest_init(struct hp_harvest *harvest)
{
    const struct hp_event_set *set = harvest->set;
    struct hp_harvest_private *private = harvest->private = HP_NEW(struct hp_harvest_private);
    private->crew = hp_crew_create("hotprof-drain", take_cpu, harvest);
    private->cpus = hp_alloc(set->cpus.count, sizeof(*private->cpus));
    private->backlog_limit_bytes =
        HP_MAX(LEAST_BACKLOG_LIMIT_BYTES, set->cpus.count * BACKLOG_LIMIT_BYTES_A_CPU);
    harvest->queue->spare_blocks.room_bytes = set->cpus.count * SPARE_BYTES_A_CPU;
    harvest->tasks.period_ns = HP_NS_PER_SECOND / set->rate_hz;
    HP_EACH (tid, set->threads)
        hp_short_tasks_add_thread(&harvest->tasks, *tid);
}

void hp_harvest_deinit(struct hp_harvest *harvest)
{
    struct hp_harvest_private *private = harvest->private;
    hp_crew_destroy(private->crew);
    HP_EACH (shard, private->shards) {
        hp_batch_deinit(&(*shard)->batch);
        free(*shard);
    }
    for (size_t i = 0; i < harvest->set->cpus.count; i++)
        free(private->cpus[i].exits.items);
    free(private->cpus);
    free(private->shards.items);
    free(private);
    hp_short_tasks_deinit(&harvest->tasks);
}
