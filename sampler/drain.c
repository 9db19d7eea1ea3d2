#include "sampler/drain.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "sampler/priority.h"
#include "sampler/short_tasks.h"
#include "sampler/waits/thinning.h"

enum {
    // When analysis falls this far behind, stacks are cut; at twice this, samples are dropped.
    BACKLOG_LIMIT_BYTES = 48 << 20,
    SHED_STACK_BYTES = 512,
    BACKLOG_LIMIT_SWITCHES = 2 << 20,
    // Lean samples take over when more than this share is lost, for at least this long.
    TOLERATED_LOSS_PCT = 1,
    LEAN_MS = 50,
    TOLERATED_FAST_LOSS_PCT = 10,
    HURRIED_MS = 2,
    LAST_REMINDER_MS = 500,
};

struct hp_drain {
    const struct hp_event_set *set;
    struct hp_batch_queue *queue;
    struct hp_drain_counts *counts;
    struct hp_poller *poller;
    struct hp_thinning thinning;
    pthread_t thread;
    int epoll_fd, stop_fd;
    _Atomic bool stopping;
    int64_t lean_until_ns; // 0 while full samples are taken
    int64_t lean_span_ns;
    struct hp_short_tasks tasks;
    bool serves_short_tasks;
    uint64_t serves_since_ns; // or does not
    uint64_t judged_weight;
    enum hp_role sampling;          // the one that is enabled
    int64_t chosen_ns, reminder_ns; // when, and how long after that to say so again
    bool saw_only_threads;          // in the last pass: births or exits, and no mapping
    uint64_t scratch[HP_RECORD_MAX_BYTES / 8];
};

// One pass over the rings.
struct pass {
    struct hp_batch *batch;
    uint64_t horizon_ns;
    size_t backlog_bytes, backlog_switches; // when it began
    bool has_mapping, has_thread;
};

static void cut_at_base(const struct hp_drain *drain, struct hp_event *event)
{
    uint64_t used_bytes = drain->queue->stack_bases[event->tid % HP_STACK_BASE_SLOTS] -
                          event->sample.user.value[HP_RSP];
    if (used_bytes)
        event->sample.stack_size = HP_MIN(event->sample.stack_size, used_bytes);
}

// A thread may miss a change of events and have two running, of which only one may count.
static bool is_due(const struct hp_drain *drain, const struct hp_set_member *member,
                   const struct hp_event *event)
{
    bool served = drain->serves_short_tasks == (event->time_ns >= drain->serves_since_ns);
    return member->role == HP_ROLE_AIDS ||
           ((member == drain->set->for_short_tasks) == served &&
            (!event->sample.of_cpu ||
             hp_short_tasks_watched(&drain->tasks, event->tid, event->time_ns)));
}

// Returns whether to keep the event. Records of mappings and threads are always kept.
static bool admit(struct hp_drain *drain, enum hp_stream stream, const struct hp_set_member *member,
                  struct hp_event *event, size_t backlog_bytes)
{
    struct hp_drain_counts *counts = drain->counts;
    if (event->type == HP_EVENT_LOST) {
        event->lost.stream = stream;
        counts->announced[stream] += event->lost.count;
    } else if (stream == HP_STREAM_WAITS) {
        event->type = event->type == HP_EVENT_SAMPLE && backlog_bytes <= BACKLOG_LIMIT_BYTES / 2
                          ? HP_EVENT_WAIT
                          : HP_EVENT_OTHER;
        cut_at_base(drain, event);
    } else if (event->type == HP_EVENT_SAMPLE) {
        const struct hp_event_choice *choice = &drain->set->choices->items[event->sample.event];
        if (!is_due(drain, member, event))
            return false;
        // Only the kernel's timer honours exclude_idle. Outside our pid namespace, any task has id
        // 0.
        if (!event->pid && event->sample.in_kernel && !event->sample.user.known &&
            (choice->measures_time || choice->is_aid)) {
            counts->by_event[event->sample.event].idle_samples++;
            counts->by_event[event->sample.event].idle_weight += event->sample.period;
            return false;
        }
        if (backlog_bytes > 2 * BACKLOG_LIMIT_BYTES) {
            counts->dropped[stream]++;
            return false;
        }
        cut_at_base(drain, event);
        bool cut =
            backlog_bytes > BACKLOG_LIMIT_BYTES && event->sample.stack_size > SHED_STACK_BYTES;
        if (cut)
            event->sample.stack_size = SHED_STACK_BYTES;
        counts->shed_samples += !choice->is_aid && (cut || drain->sampling == HP_ROLE_LEAN_SAMPLES);
        counts->fast_weight += member->role == HP_ROLE_FAST_SAMPLES ? event->sample.period : 0;
        counts->samples += !choice->is_aid;
        counts->by_event[event->sample.event].samples++;
        counts->by_event[event->sample.event].weight += event->sample.period;
    }
    if (drain->set->for_short_tasks)
        hp_short_tasks_add(&drain->tasks, event);
    counts->forks += event->type == HP_EVENT_FORK;
    return event->type != HP_EVENT_OTHER;
}

// These two return false for a record that must wait for the next pass.
static bool take_event(struct hp_drain *drain, struct pass *pass, enum hp_stream stream,
                       unsigned cpu, const struct perf_event_header *record)
{
    struct hp_event event;
    const struct hp_set_member *member = hp_event_set_decode(drain->set, stream, record, &event);
    if (!member)
        return true;
    if (event.time_ns >= pass->horizon_ns)
        return false;
    event.cpu = cpu;
    pass->has_mapping |= event.type == HP_EVENT_MAP;
    pass->has_thread |= event.type == HP_EVENT_FORK || event.type == HP_EVENT_EXIT;
    if (admit(drain, stream, member, &event, pass->backlog_bytes + pass->batch->arena.used_bytes))
        hp_batch_add(pass->batch, &event);
    return true;
}

static bool take_switch(struct pass *pass, const struct hp_switch *change, struct hp_event *loss)
{
    if (change->time_ns >= pass->horizon_ns)
        return false;
    if (pass->backlog_switches <= BACKLOG_LIMIT_SWITCHES) {
        hp_batch_add_switch(pass->batch, loss->cpu, change);
    } else {
        loss->lost.count++;
        loss->time_ns = change->time_ns;
    }
    return true;
}

static void drain_ring(struct hp_drain *drain, struct pass *pass, enum hp_stream stream,
                       size_t cpu_index)
{
    unsigned cpu = drain->set->cpus.items[cpu_index];
    struct hp_event loss = {.type = HP_EVENT_LOST, .cpu = cpu, .lost = {stream, 0}};
    struct hp_ring_reader reader =
        hp_ring_begin(&drain->set->rings[cpu_index * HP_STREAM_COUNT + stream]);
    for (const struct perf_event_header *record; (record = hp_ring_peek(&reader, drain->scratch));
         reader.position += record->size) {
        struct hp_switch change;
        if (hp_event_set_decode_switch(record, &change)
                ? !take_switch(pass, &change, &loss)
                : !take_event(drain, pass, stream, cpu, record))
            break;
    }
    hp_ring_release(&reader);
    drain->counts->dropped[stream] += loss.lost.count;
    if (loss.lost.count)
        hp_batch_add(pass->batch, &loss);
}

// PERF_EVENT_IOC_PERIOD would not reach the threads that have inherited an event.
static void thin_wait_samples(struct hp_drain *drain, const struct pass *pass)
{
    if (!hp_thinning_adapt(&drain->thinning, pass->batch->switches.count / 2, pass->horizon_ns))
        return;
    hp_event_set_enable(drain->set, HP_ROLE_WAITS, drain->thinning.level == HP_SAMPLE_EACH);
    hp_event_set_enable(drain->set, HP_ROLE_FEW_WAITS, drain->thinning.level == HP_SAMPLE_FEW);
}

// Takes what happened before now, or in the last pass all. A mapping record is complete before any
// sample that depends on it is timed, so the batch holds the mappings of all its samples.
static void drain_rings(struct hp_drain *drain, bool is_last)
{
    static const enum hp_stream most_precious_first[] = {HP_STREAM_MAPPINGS, HP_STREAM_SAMPLES,
                                                         HP_STREAM_SWITCHES, HP_STREAM_WAITS};
    uint64_t now_ns = hp_now_ns();
    struct hp_batch *batch =
        drain->poller ? hp_poller_take(drain->poller, &now_ns) : HP_NEW(struct hp_batch);
    struct pass pass = {batch, is_last ? UINT64_MAX : now_ns, drain->queue->backlog_bytes,
                        .backlog_switches = drain->queue->backlog_switches};
    for (size_t i = 0; i < HP_COUNT(most_precious_first); i++)
        for (size_t cpu_index = 0; cpu_index < drain->set->cpus.count; cpu_index++)
            drain_ring(drain, &pass, most_precious_first[i], cpu_index);
    drain->saw_only_threads = pass.has_thread && !pass.has_mapping;
    if (!is_last)
        thin_wait_samples(drain, &pass);
    if (pass.batch->events.count || pass.batch->switches.count)
        hp_batch_queue_push(drain->queue, pass.batch);
    else
        hp_batch_destroy(pass.batch);
}

static uint64_t lost_samples(const struct hp_drain_counts *counts)
{
    return counts->announced[HP_STREAM_SAMPLES] + counts->dropped[HP_STREAM_SAMPLES];
}

// Each return to lean samples lasts twice as long, so steady pressure costs few samples.
static void adapt_stack_depth(struct hp_drain *drain, bool just_lost)
{
    const struct hp_drain_counts *counts = drain->counts;
    bool was_lean = drain->lean_until_ns;
    if (just_lost && !was_lean &&
        lost_samples(counts) * 100 > counts->samples * TOLERATED_LOSS_PCT) {
        drain->lean_span_ns =
            drain->lean_span_ns ? drain->lean_span_ns * 2 : LEAN_MS * HP_NS_PER_MS;
        drain->lean_until_ns = hp_now_ns() + drain->lean_span_ns;
    } else if (was_lean && hp_now_ns() > drain->lean_until_ns) {
        drain->lean_until_ns = 0;
    }
}

// Once a record of a thread is lost, a CPU's samples can no longer be told from other programs'.
// The faster rate is of no use while it loses as much as it would find.
static bool should_serve_short_tasks(struct hp_drain *drain)
{
    const struct hp_event_set *set = drain->set;
    const struct hp_drain_counts *counts = drain->counts;
    if (!set->for_short_tasks ||
        (set->for_short_tasks->role == HP_ROLE_CPU_SAMPLES
             ? counts->announced[HP_STREAM_MAPPINGS] > 0
             : lost_samples(counts) * 100 > counts->samples * TOLERATED_FAST_LOSS_PCT))
        return false;
    double fresh = counts->by_event[0].weight - drain->judged_weight;
    drain->judged_weight = counts->by_event[0].weight;
    return hp_short_tasks_abound(&drain->tasks, fresh / set->samples->attr.sample_period,
                                 hp_now_ns());
}

// A thread that is being born during a change may inherit the old state, so the change is repeated
// a few times.
static void choose_sampling(struct hp_drain *drain)
{
    bool serves = should_serve_short_tasks(drain);
    enum hp_role wanted = serves                 ? drain->set->for_short_tasks->role
                          : drain->lean_until_ns ? HP_ROLE_LEAN_SAMPLES
                                                 : HP_ROLE_SAMPLES;
    int64_t since_ns = hp_now_ns() - drain->chosen_ns;
    if (wanted != drain->sampling) {
        drain->chosen_ns += since_ns;
        drain->reminder_ns = HP_NS_PER_MS;
    } else if (drain->reminder_ns && since_ns > drain->reminder_ns) {
        drain->reminder_ns = since_ns < LAST_REMINDER_MS * HP_NS_PER_MS ? 4 * since_ns : 0;
    } else {
        return;
    }
    drain->sampling = wanted;
    for (enum hp_role role = HP_ROLE_SAMPLES; role < HP_ROLE_AIDS; role++)
        if (role != wanted)
            hp_event_set_enable(drain->set, role, false);
    if (serves != drain->serves_short_tasks)
        drain->serves_since_ns = hp_now_ns();
    drain->serves_short_tasks = serves;
    hp_event_set_enable(drain->set, wanted, true);
}

// Hurry is of no use while the target is idle, so the pause then doubles.
static int pause_ms(const struct hp_drain *drain, uint64_t *samples, unsigned *last_ms)
{
    bool is_busy = *samples != drain->counts->samples;
    *samples = drain->counts->samples;
    bool is_hurried = drain->queue->is_hurried || drain->sampling == HP_ROLE_FAST_SAMPLES;
    *last_ms = HP_MIN(is_hurried && is_busy ? HURRIED_MS : 2 * *last_ms, drain->set->plan.drain_ms);
    return is_hurried ? *last_ms : drain->set->plan.drain_ms;
}

static void *run(void *argument)
{
    struct hp_drain *drain = argument;
    uint64_t samples = 0;
    unsigned last_ms = HURRIED_MS;
    hp_ask_to_run_promptly();
    while (!drain->stopping) {
        struct epoll_event ready[64];
        // Each birth and exit would wake us, at the target's cost.
        if (drain->serves_short_tasks && drain->saw_only_threads)
            usleep(HURRIED_MS * 1000);
        else
            epoll_wait(drain->epoll_fd, ready, HP_COUNT(ready),
                       pause_ms(drain, &samples, &last_ms));
        uint64_t lost = lost_samples(drain->counts);
        drain_rings(drain, false);
        if (drain->set->plan.lean_stack_bytes)
            adapt_stack_depth(drain, lost_samples(drain->counts) > lost);
        choose_sampling(drain);
    }
    drain->counts->stopped_ns = hp_now_ns();
    for (int role = 0; role < HP_ROLE_COUNT; role++)
        hp_event_set_enable(drain->set, role, false);
    drain_rings(drain, true);
    return NULL;
}

// Edge-triggered, because the fd of a thread that has exited is always ready, while its ring
// still serves the other threads.
static int watch(const struct hp_drain *drain, int fd)
{
    return epoll_ctl(drain->epoll_fd, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){.events = EPOLLIN | EPOLLET}) < 0
               ? errno
               : 0;
}

static void destroy(struct hp_drain *drain)
{
    hp_close(&drain->epoll_fd);
    hp_close(&drain->stop_fd);
    hp_short_tasks_deinit(&drain->tasks);
    free(drain);
}

struct hp_error *hp_drain_start(const struct hp_event_set *set, struct hp_batch_queue *queue,
                                struct hp_poller *poller, struct hp_drain_counts *counts,
                                struct hp_drain **out)
{
    struct hp_drain *drain = HP_NEW(struct hp_drain);
    drain->set = set;
    drain->queue = queue;
    drain->poller = poller;
    drain->counts = counts;
    drain->sampling = HP_ROLE_SAMPLES;
    drain->tasks.period_ns = HP_NS_PER_SECOND / set->rate_hz;
    HP_EACH (tid, set->threads)
        hp_short_tasks_add_thread(&drain->tasks, *tid);
    drain->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    drain->stop_fd = eventfd(0, EFD_CLOEXEC);
    int errnum = drain->epoll_fd < 0 || drain->stop_fd < 0 ? errno : watch(drain, drain->stop_fd);
    for (size_t i = 0; !errnum && i < set->cpus.count * HP_STREAM_COUNT; i++)
        if (set->rings[i].control)
            errnum = watch(drain, set->rings[i].fd);
    if (!errnum)
        errnum = pthread_create(&drain->thread, NULL, run, drain);
    if (errnum) {
        destroy(drain);
        return hp_error_from_errno(errnum, "cannot start the thread that reads samples");
    }
    pthread_setname_np(drain->thread, "hotprof-drain");
    *out = drain;
    return NULL;
}

void hp_drain_stop(struct hp_drain *drain)
{
    if (!drain)
        return;
    drain->stopping = true;
    eventfd_write(drain->stop_fd, 1);
    pthread_join(drain->thread, NULL);
    destroy(drain);
}
