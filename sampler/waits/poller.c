#include "sampler/waits/poller.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/remote.h"
#include "sampler/priority.h"
#include "sampler/waits/locks.h"
#include "sampler/waits/sleepers.h"
#include "sampler/waits/syscalls.h"

enum {
    // A tick is drawn from half to one and a half times its mean. That is this part of the time
    // since a thread blocked, so a wait that is missed is short beside the calm before it.
    CALM_DIVISOR = 16,
    BRISK_TICK_NS = 2000000, // the least mean
    // Looking takes at most this much of a CPU, but for a first round of many threads.
    BUDGET_PCT = 4,
    MOST_SAVED_NS = 200000000,
    MOST_MISSES = 3,
    // The longest that it watches for the start of a wait, and the least rest from that.
    AMBUSH_NS = 150000,
    AMBUSH_REST_NS = 10000000,
    // A lock's owner, or a socket that had no name, is read again whenever the wait has grown by
    // this part.
    AGEING_DIVISOR = 4,
    FILE_LOCK_AGE_NS = 8000000,
    FILE_LOCK_REST_NS = 100000000,
    DENIAL_NS = 1000000000,
};

struct hp_poller {
    const struct hp_batch_queue *queue;
    pthread_t thread;
    _Atomic uint32_t calls; // a futex: a condition variable would make a second call each tick
    _Atomic bool stopping;

    pthread_mutex_t lock; // for these
    const struct hp_event_set *set;
    struct hp_sleepers sleepers;
    uint64_t known_blockings;
    bool is_parked;      // the drain's passes are its ticks
    uint64_t *positions; // by CPU: how far its ring of switches has been read
    struct hp_batch *found;
    uint64_t scratch[HP_RECORD_MAX_BYTES / 8];

    // Only its own thread uses the rest.
    unsigned short random[3];
    struct hp_descriptors descriptors;
    struct hp_map denied_until; // by pid
    uint64_t file_locks_due_ns;
    int64_t saved_ns, ambush_due_ns;
    bool was_too_late; // the last look ended after its wait, and nothing else gives stacks
    uint8_t stack[HP_RECORD_MAX_BYTES];
};

static void read_switches(struct hp_poller *poller)
{
    const struct hp_event_set *set = poller->set;
    for (size_t i = 0; i < set->cpus.count; i++) {
        struct hp_ring_reader reader =
            hp_ring_begin(hp_event_set_ring(set, i, hp_event_set_stream(set, HP_ROLE_SWITCHES)));
        reader.position = HP_MAX(reader.position, poller->positions[i]);
        for (const struct perf_event_header *record;
             (record = hp_ring_peek(&reader, poller->scratch)); reader.position += record->size) {
            struct hp_switch change;
            if (hp_event_set_decode_switch(set, record, &change) && change.tid != HP_REAPED_ID &&
                (!set->lineage || hp_lineage_holds(set->lineage, change.pid, change.time_ns)))
                hp_sleepers_switch(&poller->sleepers, &change);
        }
        poller->positions[i] = reader.position;
    }
}

static void catch_up(struct hp_poller *poller)
{
    struct hp_lineage *lineage = poller->set->lineage;
    if (lineage)
        pthread_mutex_lock(&lineage->lock);
    read_switches(poller);
    if (lineage)
        pthread_mutex_unlock(&lineage->lock);
}

// Timed under the lock, so that it is in the batch of its time.
static void publish(struct hp_poller *poller, struct hp_event *event)
{
    HP_LOCK(&poller->lock);
    event->time_ns = hp_now_ns();
    hp_batch_add(poller->found, event);
}

static void plan_next_look(struct hp_sleeper *sleeper, uint64_t now_ns)
{
    sleeper->due_ns = now_ns + (now_ns - HP_MIN(sleeper->since_ns, now_ns)) / AGEING_DIVISOR;
}

static void look_at_owner(struct hp_poller *poller, struct hp_sleeper *sleeper)
{
    const struct hp_blocked_call *call = &sleeper->call;
    struct hp_polled_wait wait = {hp_now_ns(), .is_update = true};
    plan_next_look(sleeper, wait.since_ns);
    if (call->number == SYS_futex) {
        hp_find_futex_owner(call, &wait);
    } else if (wait.since_ns >=
               HP_MAX(sleeper->since_ns + FILE_LOCK_AGE_NS, poller->file_locks_due_ns)) {
        hp_find_file_lock_owner(call, &wait);
        poller->file_locks_due_ns = hp_now_ns() + FILE_LOCK_REST_NS;
    } else {
        return;
    }
    publish(poller, &(struct hp_event){HP_EVENT_WAIT, call->pid, call->tid, .polled = &wait});
}

// The kernel shows no others.
static struct hp_registers registers_of(const struct hp_blocked_call *call)
{
    return (struct hp_registers){{[HP_RSP] = call->sp, [HP_RIP] = call->pc},
                                 1 << HP_RSP | 1 << HP_RIP};
}

static int read_stack(struct hp_poller *poller, const struct hp_blocked_call *call,
                      struct hp_sample_event *out)
{
    ssize_t size = hp_peek(
        call->tid, call->sp, poller->stack,
        hp_stack_bases_cut(poller->queue->stack_bases, call->tid, call->sp, sizeof(poller->stack)));
    if (size < 0)
        return errno;
    *out = (struct hp_sample_event){
        .ip = call->pc, .user = registers_of(call), .stack = poller->stack, .stack_size = size};
    return 0;
}

static void look(struct hp_poller *poller, struct hp_sleeper *sleeper)
{
    struct hp_blocked_call *call = &sleeper->call;
    struct hp_polled_wait wait = {.since_ns = hp_now_ns()};
    struct hp_event event = {HP_EVENT_WAIT, call->pid, call->tid, .polled = &wait};
    if (wait.since_ns < hp_map_get(&poller->denied_until, call->pid, 0))
        return;
    uint64_t postponed = poller->descriptors.sockets.postponed;
    int errnum = hp_blocked_call_read(call);
    // It may still be on its way off the CPU.
    if (errnum == EAGAIN && ++sleeper->misses < MOST_MISSES)
        sleeper->due_ns = wait.since_ns;
    if (!errnum) {
        errnum = read_stack(poller, call, &event.sample);
        // A 32-bit program numbers its calls otherwise.
        if (!(event.sample.is_32_bit = call->sp <= UINT32_MAX))
            hp_describe_call(&poller->descriptors, call, &wait);
    } else if (hp_blocked_call_gap(call, errnum)) {
        hp_map_put(&poller->denied_until, call->pid, 0, wait.since_ns + DENIAL_NS);
    }
    wait.gap = hp_blocked_call_gap(call, errnum);
    if (errnum && !wait.gap)
        return;
    sleeper->was_seen = poller->descriptors.sockets.postponed == postponed;
    if (wait.may_be_lock || !sleeper->was_seen)
        plan_next_look(sleeper, wait.since_ns);
    publish(poller, &event);
}

// Gives back the last one, and copies the next whose look was due before `tick_ns`.
static bool take_turn(struct hp_poller *poller, uint64_t tick_ns, struct hp_sleeper *sleeper,
                      bool wants_more)
{
    HP_LOCK(&poller->lock);
    catch_up(poller);
    if (sleeper->call.tid)
        poller->was_too_late =
            !hp_sleepers_return(&poller->sleepers, sleeper) && !poller->set->waits;
    struct hp_sleeper *next =
        wants_more && !poller->stopping
            ? hp_sleepers_next(&poller->sleepers, tick_ns, nrand48(poller->random))
            : NULL;
    if (next) {
        next->due_ns = UINT64_MAX;
        *sleeper = *next;
    }
    return next;
}

static void look_at_due(struct hp_poller *poller, int64_t tick_ns)
{
    for (struct hp_sleeper sleeper = {0};
         take_turn(poller, tick_ns, &sleeper, poller->saved_ns > 0);) {
        int64_t began_ns = hp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        (sleeper.was_seen ? look_at_owner : look)(poller, &sleeper);
        poller->saved_ns -= hp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
    }
}

// A look that begins at a random moment, with cold caches, misses every wait of some tens of
// microseconds. One that begins with the wait can be in time.
static void ambush(struct hp_poller *poller)
{
    int64_t began_ns = hp_now_ns(), now_ns = began_ns, saved_ns = poller->saved_ns;
    if (!poller->was_too_late || began_ns < poller->ambush_due_ns || saved_ns <= 0)
        return;
    for (; poller->was_too_late && now_ns - began_ns < AMBUSH_NS; now_ns = hp_now_ns())
        look_at_due(poller, now_ns);
    poller->was_too_late = false;
    poller->saved_ns = saved_ns - (now_ns - began_ns);
    poller->ambush_due_ns = now_ns + AMBUSH_REST_NS;
}

static void call(struct hp_poller *poller)
{
    poller->calls++;
    syscall(SYS_futex, &poller->calls, FUTEX_WAKE_PRIVATE, 1);
}

// `*blocked_ns` is the last tick that found that a thread had blocked. Returns false when it is to
// stop.
static bool rest(struct hp_poller *poller, int64_t tick_ns, int64_t *blocked_ns)
{
    pthread_mutex_lock(&poller->lock);
    if (poller->known_blockings != poller->sleepers.blockings)
        *blocked_ns = tick_ns;
    poller->known_blockings = poller->sleepers.blockings;
    int64_t mean_ns = HP_MAX((tick_ns - *blocked_ns) / CALM_DIVISOR, BRISK_TICK_NS);
    bool parks = poller->is_parked = mean_ns >= poller->set->plan.drain_ms * HP_NS_PER_MS;
    uint32_t calls = poller->calls;
    pthread_mutex_unlock(&poller->lock);
    struct timespec pause = {.tv_nsec = mean_ns / 2 + nrand48(poller->random) % mean_ns};
    if (!poller->stopping)
        syscall(SYS_futex, &poller->calls, FUTEX_WAIT_PRIVATE, calls, parks ? NULL : &pause);
    return !poller->stopping;
}

static void *run(void *argument)
{
    struct hp_poller *poller = argument;
    hp_ask_to_run_promptly();
    poller->saved_ns = MOST_SAVED_NS;
    int64_t tick_ns = hp_now_ns(), blocked_ns = tick_ns;
    while (rest(poller, tick_ns, &blocked_ns)) {
        int64_t now_ns = hp_now_ns();
        poller->saved_ns =
            HP_MIN(poller->saved_ns + (now_ns - tick_ns) * BUDGET_PCT / 100, MOST_SAVED_NS);
        tick_ns = now_ns;
        look_at_due(poller, tick_ns);
        ambush(poller);
    }
    return NULL;
}

static void destroy(struct hp_poller *poller)
{
    hp_sleepers_deinit(&poller->sleepers);
    hp_sockets_deinit(&poller->descriptors.sockets);
    hp_map_deinit(&poller->denied_until);
    hp_batch_destroy(poller->found);
    free(poller->positions);
    free(poller);
}

struct hp_error *hp_poller_start(const struct hp_event_set *set, const struct hp_batch_queue *queue,
                                 const hp_pids *existing, struct hp_poller **out)
{
    struct hp_poller *poller = hp_alloc_sparse(sizeof(*poller));
    poller->set = set;
    poller->queue = queue;
    pthread_mutex_init(&poller->lock, NULL);
    poller->positions = hp_alloc(set->cpus.count, sizeof(*poller->positions));
    poller->found = HP_NEW(struct hp_batch);
    memcpy(poller->random, &set->opened_ns, sizeof(poller->random));
    catch_up(poller);
    HP_EACH (pid, *existing) {
        HP_AUTO_VEC hp_pids threads = hp_process_threads(*pid);
        HP_EACH (tid, threads)
            hp_sleepers_assume_blocked(&poller->sleepers, *pid, *tid, set->opened_ns);
    }
    int errnum = pthread_create(&poller->thread, NULL, run, poller);
    if (errnum) {
        destroy(poller);
        return hp_error_from_errno(errnum, "cannot start the thread that looks at waits");
    }
    pthread_setname_np(poller->thread, "hotprof-waits");
    *out = poller;
    return NULL;
}

struct hp_batch *hp_poller_take(struct hp_poller *poller, uint64_t *now_ns)
{
    HP_LOCK(&poller->lock);
    *now_ns = hp_now_ns();
    catch_up(poller);
    if (poller->is_parked && (poller->known_blockings != poller->sleepers.blockings ||
                              hp_sleepers_next(&poller->sleepers, *now_ns, 0))) {
        poller->is_parked = false;
        call(poller);
    }
    struct hp_batch *found = poller->found;
    poller->found = HP_NEW(struct hp_batch);
    return found;
}

void hp_poller_read_again(struct hp_poller *poller, const struct hp_event_set *set)
{
    HP_LOCK(&poller->lock);
    poller->set = set;
    memset(poller->positions, 0, set->cpus.count * sizeof(*poller->positions));
    catch_up(poller);
}

void hp_poller_stop(struct hp_poller *poller)
{
    if (!poller)
        return;
    poller->stopping = true;
    call(poller);
    pthread_join(poller->thread, NULL);
    destroy(poller);
}
