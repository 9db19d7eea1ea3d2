#include "sampler/drain.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "sampler/bell.h"
#include "sampler/handover.h"
#include "sampler/priority.h"
#include "sampler/waits/thinning.h"

enum {
    // Lean samples take over when more than this share is lost, for at least this long.
    TOLERATED_LOSS_PCT = 1,
    LEAN_MS = 50,
    TOLERATED_FAST_LOSS_PCT = 10,
    HURRIED_MS = 2,
    // Waking the analysis costs far more than a sample does, so they gather for this part of the
    // run so far, within these limits.
    GATHERING_DIVISOR = 4,
    LONGEST_GATHERING_MS = 200,
    MOST_GATHERED_BYTES = 512 << 10,
    MOST_GATHERED_SWITCHES = 4096,
    LAST_REMINDER_MS = 500,
    THREADS_BEFORE_HANDOVER = 128,
    MOST_READY_RINGS = 1024,
};

struct hp_drain {
    struct hp_event_set *set; // that is running
    struct hp_batch_queue *queue;
    struct hp_harvest harvest;
    struct hp_handover *handover;
    struct hp_thinning thinning;
    struct hp_bell bell;
    pthread_t thread;
    int epoll_fd, stop_fd;
    _Atomic bool stopping;
    bool is_paced;         // the samples' rings are not watched
    int64_t lean_until_ns; // 0 while full samples are taken
    int64_t lean_span_ns;
    uint64_t judged_weight;
    int64_t gathering_until_ns;
    enum hp_role sampling;          // the one that is enabled
    int64_t chosen_ns, reminder_ns; // when, and how long after that to say so again
};

// PERF_EVENT_IOC_PERIOD would not reach the threads that have inherited an event.
static void enable_wait_samples(const struct hp_drain *drain)
{
    hp_event_set_enable(drain->set, HP_ROLE_WAITS, drain->thinning.level == HP_SAMPLE_EACH);
    hp_event_set_enable(drain->set, HP_ROLE_FEW_WAITS, drain->thinning.level == HP_SAMPLE_FEW);
}

// Files and /proc entries must be read before they go.
static bool may_gather(const struct hp_drain *drain, int64_t now_ns)
{
    const struct hp_batch_queue *queue = drain->queue;
    return now_ns < drain->gathering_until_ns && queue->haste == HP_AT_LEISURE &&
           !drain->harvest.last.has_mapping && !drain->harvest.last.has_thread &&
           queue->backlog_bytes < MOST_GATHERED_BYTES &&
           queue->backlog_switches < MOST_GATHERED_SWITCHES;
}

static void pass_on(struct hp_drain *drain, uint64_t horizon_ns, struct hp_batch *batch)
{
    hp_harvest_take(&drain->harvest, horizon_ns, batch);
    if (batch->events.count || batch->switches.count)
        hp_batch_queue_push(drain->queue, batch);
    else
        hp_batch_destroy(batch);
    int64_t now_ns = hp_now_ns();
    if (may_gather(drain, now_ns))
        return;
    hp_batch_queue_hand_over(drain->queue);
    drain->gathering_until_ns =
        now_ns + HP_MIN((now_ns - drain->set->opened_ns) / GATHERING_DIVISOR,
                        LONGEST_GATHERING_MS * HP_NS_PER_MS);
}

// Takes what happened before now, or in the last pass all.
static void drain_rings(struct hp_drain *drain, bool is_last)
{
    struct hp_poller *poller = drain->harvest.poller;
    hp_bell_reset(&drain->bell, drain->set);
    uint64_t now_ns = hp_now_ns();
    struct hp_batch *batch = poller ? hp_poller_take(poller, &now_ns) : HP_NEW(struct hp_batch);
    pass_on(drain, is_last ? UINT64_MAX : now_ns, batch);
    if (!is_last && hp_thinning_adapt(&drain->thinning, drain->harvest.last.switches, now_ns))
        enable_wait_samples(drain);
}

static uint64_t lost_samples(const struct hp_drain_counts *counts)
{
    return counts->announced[HP_STREAM_SAMPLES] + counts->dropped[HP_STREAM_SAMPLES];
}

// Each return to lean samples lasts twice as long, so steady pressure costs few samples.
static void adapt_stack_depth(struct hp_drain *drain, bool just_lost)
{
    const struct hp_drain_counts *counts = drain->harvest.counts;
    bool was_lean = drain->lean_until_ns;
    if (just_lost && !was_lean &&
        lost_samples(counts) * 100 >
            (counts->samples + counts->foreign_samples) * TOLERATED_LOSS_PCT) {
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
    const struct hp_drain_counts *counts = drain->harvest.counts;
    if (!set->for_short_tasks ||
        (set->for_short_tasks->role == HP_ROLE_CPU_SAMPLES
             ? counts->announced[HP_STREAM_MAPPINGS] > 0
             : lost_samples(counts) * 100 > counts->samples * TOLERATED_FAST_LOSS_PCT))
        return false;
    double fresh = counts->by_event[0].weight - drain->judged_weight;
    drain->judged_weight = counts->by_event[0].weight;
    return hp_short_tasks_abound(&drain->harvest.tasks, fresh / set->samples->attr.sample_period,
                                 hp_now_ns());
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

static int watch_stream(const struct hp_drain *drain, enum hp_stream stream)
{
    int errnum = 0;
    for (size_t i = 0; !errnum && i < drain->set->cpus.count; i++) {
        const struct hp_ring *ring = hp_event_set_ring(drain->set, i, stream);
        if (ring->control)
            errnum = watch(drain, ring->fd);
    }
    return errnum;
}

// A clock that has its rings to itself cannot outrun the timer, so they need not wake us.
static int watch_rings(struct hp_drain *drain)
{
    const struct hp_event_set *set = drain->set;
    drain->is_paced = set->plan.timer_suffices && set->layout != HP_MERGED_ON_THREADS &&
                      set->choices->count == 1 && hp_event_is_clock(&set->samples->attr);
    int errnum = 0;
    for (enum hp_stream stream = 0; !errnum && stream < HP_STREAM_COUNT; stream++)
        if (stream != HP_STREAM_SAMPLES || !drain->is_paced)
            errnum = watch_stream(drain, stream);
    return errnum;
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
    if (drain->is_paced)
        watch_stream(drain, HP_STREAM_SAMPLES); // else the timer does
    drain->is_paced = false;
    drain->sampling = wanted;
    drain->harvest.is_lean = wanted == HP_ROLE_LEAN_SAMPLES;
    for (enum hp_role role = HP_ROLE_SAMPLES; role < HP_ROLE_AIDS; role++)
        if (role != wanted)
            hp_event_set_enable(drain->set, role, false);
    if (serves != drain->harvest.serves_short_tasks)
        drain->harvest.serves_since_ns = hp_now_ns();
    drain->harvest.serves_short_tasks = serves;
    hp_event_set_enable(drain->set, wanted, true);
}

// Both sets run for a moment, and a record's time says which of them it is taken from.
static void change_sets(struct hp_drain *drain, struct hp_event_set *successor)
{
    struct hp_harvest *harvest = &drain->harvest;
    hp_event_set_start(successor);
    uint64_t changed_ns = successor->opened_ns;
    hp_event_set_stop(drain->set);
    pass_on(drain, changed_ns, HP_NEW(struct hp_batch));
    hp_short_tasks_bequeath(&harvest->tasks, changed_ns, successor->lineage);
    harvest->set = drain->set = successor;
    harvest->since_ns = changed_ns;
    harvest->serves_short_tasks = harvest->is_lean = false;
    drain->sampling = HP_ROLE_SAMPLES;
    enable_wait_samples(drain);
    if (harvest->poller)
        hp_poller_read_again(harvest->poller, successor);
    watch_rings(drain); // else the timer does
    hp_handover_complete(drain->handover);
}

// Processes cost much more than the events that they inherit, and need their mappings at once.
static void consider_handover(struct hp_drain *drain)
{
    const struct hp_harvest *harvest = &drain->harvest;
    if (!drain->set->for_short_tasks || harvest->counts->announced[HP_STREAM_MAPPINGS])
        return;
    if (!drain->handover && harvest->tasks.short_threads >= THREADS_BEFORE_HANDOVER)
        drain->handover = hp_handover_begin(drain->set);
    struct hp_event_set *successor =
        drain->handover ? hp_handover_successor(drain->handover) : NULL;
    if (successor)
        change_sets(drain, successor);
}

// Hurry is of no use while the target is idle, so the pause then doubles. Where no mapping wakes
// us, one says that more may follow.
static int pause_ms(const struct hp_drain *drain, uint64_t *samples, unsigned *last_ms)
{
    const struct hp_event_set *set = drain->set;
    bool is_busy = *samples != drain->harvest.counts->samples;
    *samples = drain->harvest.counts->samples;
    bool is_hurried = drain->queue->haste == HP_AT_ONCE || drain->sampling == HP_ROLE_FAST_SAMPLES;
    bool is_unwoken = set->lineage || set->layout == HP_MERGED_ON_THREADS || drain->bell.is_closed,
         expects_mappings = drain->bell.has_rung || (is_unwoken && drain->harvest.last.has_mapping);
    unsigned longest_ms =
        is_unwoken ? HP_MIN(set->plan.drain_ms, HP_UNWOKEN_DRAIN_MS) : set->plan.drain_ms;
    *last_ms =
        HP_MIN((is_hurried && is_busy) || expects_mappings ? HURRIED_MS : 2 * *last_ms, longest_ms);
    return is_hurried || expects_mappings ? *last_ms : longest_ms;
}

static void *run(void *argument)
{
    struct hp_drain *drain = argument;
    const struct hp_harvest *harvest = &drain->harvest;
    uint64_t samples = 0;
    unsigned last_ms = HURRIED_MS;
    hp_ask_to_run_promptly();
    while (!drain->stopping) {
        struct epoll_event ready[MOST_READY_RINGS];
        // Each birth and exit would wake us, at the target's cost.
        if (harvest->serves_short_tasks && harvest->last.has_thread && !harvest->last.has_mapping)
            usleep(HURRIED_MS * 1000);
        else
            epoll_wait(drain->epoll_fd, ready, HP_COUNT(ready),
                       pause_ms(drain, &samples, &last_ms));
        uint64_t lost = lost_samples(harvest->counts);
        drain_rings(drain, false);
        if (drain->set->plan.lean_stack_bytes)
            adapt_stack_depth(drain, lost_samples(harvest->counts) > lost);
        choose_sampling(drain);
        hp_bell_count_exits(&drain->bell, drain->set, harvest->last.thread_exits, hp_now_ns());
        consider_handover(drain);
    }
    harvest->counts->stopped_ns = hp_now_ns();
    hp_event_set_stop(drain->set);
    drain_rings(drain, true);
    return NULL;
}

static void destroy(struct hp_drain *drain)
{
    hp_close(&drain->epoll_fd);
    hp_close(&drain->stop_fd);
    hp_handover_destroy(drain->handover);
    hp_harvest_deinit(&drain->harvest);
    free(drain);
}

struct hp_error *hp_drain_start(struct hp_event_set *set, struct hp_batch_queue *queue,
                                struct hp_poller *poller, struct hp_drain_counts *counts,
                                struct hp_drain **out)
{
    struct hp_drain *drain = HP_NEW(struct hp_drain);
    drain->set = set;
    drain->queue = queue;
    drain->harvest = (struct hp_harvest){set, queue, counts, .poller = poller};
    hp_harvest_init(&drain->harvest);
    drain->sampling = HP_ROLE_SAMPLES;
    drain->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    drain->stop_fd = eventfd(0, EFD_CLOEXEC);
    int errnum = drain->epoll_fd < 0 || drain->stop_fd < 0 ? errno : watch(drain, drain->stop_fd);
    if (!errnum)
        errnum = watch_rings(drain);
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
