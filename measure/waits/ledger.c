#include "measure/waits/ledger.h"

#include "measure/waits/deadlocks.h"
#include "measure/waits/settle.h"

enum {
    // Classes are powers of four, from up to 16 µs to this and more.
    SHORT_WAIT_BITS = 14,
    LONG_CLASS = 7, // from 67 ms
    CPU_CLASS,
    CLASS_COUNT,
    // Beyond this many threads, none is taken for a lock's holder by ruling out the others.
    MOST_RULED_OUT = 512,
    LEAST_DEADLOCK_NS = 100000000,
    LEAST_ADDRESS = 4096,
};

// Sightings, rows and threads are kept plus one, so that 0 is none.
struct thread {
    uint32_t row;           // in the profile
    uint32_t running_stack; // of its last sample
    struct class
    {
        uint32_t sighting, row;
        bool is_steady; // its last two sightings were on one stack
    } classes[CLASS_COUNT];

    struct current {
        struct hp_sighting sighting;
        bool is_seen;
        bool may_be_lock;
        bool is_for_runtime; // for a lock such as the GIL, which it therefore does not hold
        uint64_t futex;
        uint32_t owner;
        bool awaits_holder; // what the owner does has yet to be seen
        int64_t booked_ns;  // of its length
    } wait;
};

struct hp_ledger {
    struct hp_run *run;
    struct hp_builder *builder;
    struct hp_switches *switches;
    const uint64_t *start_ns;
    struct hp_sightings sightings;
    HP_VEC(struct thread) threads; // as in the utilisation
    hp_index_vec awaiting;         // holds the threads with `awaits_holder`
    struct hp_map address_names;   // by process and address
    struct hp_map gaps;            // by pid
    hp_deadlocks deadlocks;
};

static const struct hp_thread_use *use_of(const struct hp_ledger *ledger, int index)
{
    return &ledger->run->utilisation->threads.items[index];
}

// Makes room for all, so that a pointer to one lasts through an event.
static struct thread *thread_at(struct hp_ledger *ledger, int index)
{
    HP_FILL_UP(ledger->threads, ledger->run->utilisation->threads.count);
    return &ledger->threads.items[index];
}

static uint32_t profile_thread(struct hp_ledger *ledger, int index)
{
    struct thread *thread = thread_at(ledger, index);
    const struct hp_thread_use *use = use_of(ledger, index);
    if (!thread->row)
        thread->row = hp_builder_thread(ledger->builder,
                                        hp_utilisation_process(ledger->run->utilisation, use)->pid,
                                        use->tid) +
                      1;
    return thread->row - 1;
}

static struct class *class_of(struct thread *thread, enum hp_wait_state state, int64_t length_ns)
{
    int bits = 64 - __builtin_clzll(length_ns | 1);
    return &thread->classes[state == HP_PREEMPTED
                                ? CPU_CLASS
                                : HP_MIN(HP_MAX(bits - SHORT_WAIT_BITS + 1, 0) / 2, LONG_CLASS)];
}

// The first sighting in a class also takes the waits that came before it, unless they were long.
static void hold(struct hp_ledger *ledger, int index, struct class *class, struct hp_sighting seen)
{
    struct hp_sightings *sightings = &ledger->sightings;
    uint32_t sighting = hp_sightings_add(sightings, seen);
    class->is_steady =
        class->sighting && sightings->all.items[class->sighting - 1].stack == seen.stack;
    if (class->sighting == sighting + 1)
        return;
    if (class->row && !class->sighting)
        sightings->rows.items[class->row - 1].stack = sighting;
    class->sighting = sighting + 1;
    class->row = hp_sightings_row(sightings, profile_thread(ledger, index), sighting) + 1;
}

static uint32_t unseen(struct hp_ledger *ledger, enum hp_wait_state state)
{
    return hp_sightings_add(
        &ledger->sightings,
        (struct hp_sighting){.kind = state == HP_PREEMPTED ? HP_WAIT_CPU : HP_WAIT_OTHER,
                             .gap = HP_WAIT_MISSED,
                             .is_polled = true});
}

static uint32_t row_for_wait(struct hp_ledger *ledger, int index, enum hp_wait_state state,
                             int64_t length_ns)
{
    struct thread *thread = thread_at(ledger, index);
    struct class *class = class_of(thread, state, length_ns);
    bool is_seen = thread->wait.is_seen;
    if (state == HP_PREEMPTED && (is_seen || thread->running_stack))
        hold(ledger, index, class,
             (struct hp_sighting){is_seen ? thread->wait.sighting.stack : thread->running_stack,
                                  .kind = HP_WAIT_CPU, .is_polled = true});
    else if (is_seen)
        hold(ledger, index, class, thread->wait.sighting);
    else if (class == &thread->classes[LONG_CLASS] && !class->is_steady)
        return hp_sightings_row(&ledger->sightings, profile_thread(ledger, index),
                                unseen(ledger, state));
    else if (!class->row)
        class->row = HP_PUSH(ledger->sightings.rows, {.thread = profile_thread(ledger, index),
                                                      .stack = unseen(ledger, state)}) +
                     1;
    return class->row - 1;
}

static void end_wait(void *context, int index, enum hp_wait_state state, int64_t since_ns,
                     int64_t length_ns)
{
    struct hp_ledger *ledger = context;
    struct current *wait = &thread_at(ledger, index)->wait;
    if (length_ns > wait->booked_ns)
        hp_sightings_book(&ledger->sightings, row_for_wait(ledger, index, state, length_ns),
                          since_ns + wait->booked_ns - (int64_t)*ledger->start_ns,
                          length_ns - wait->booked_ns, true);
    *wait = (struct current){0};
}

struct hp_ledger *hp_ledger_create(struct hp_run *run, struct hp_builder *builder,
                                   struct hp_switches *switches, const uint64_t *start_ns)
{
    struct hp_ledger *ledger = HP_NEW(struct hp_ledger);
    *ledger =
        (struct hp_ledger){run, builder, switches, start_ns, .sightings = hp_sightings_empty()};
    hp_switches_listen(switches, (struct hp_wait_listener){end_wait, ledger});
    return ledger;
}

void hp_ledger_destroy(struct hp_ledger *ledger)
{
    if (!ledger)
        return;
    hp_sightings_deinit(&ledger->sightings);
    free(ledger->threads.items);
    free(ledger->awaiting.items);
    free(ledger->deadlocks.items);
    hp_map_deinit(&ledger->address_names);
    hp_map_deinit(&ledger->gaps);
    free(ledger);
}

static uint16_t name_argument(struct hp_ledger *ledger, int index, uint64_t argument)
{
    uint32_t process = use_of(ledger, index)->process;
    uint64_t known = hp_map_get(&ledger->address_names, process, argument);
    if (known)
        return known - 1;
    HP_AUTO_FREE char *name = argument < LEAST_ADDRESS
                                  ? hp_format("%d", (int)argument)
                                  : hp_builder_name_data(ledger->builder, argument);
    uint16_t text = hp_sightings_text(&ledger->sightings, name);
    if (text)
        hp_map_put(&ledger->address_names, process, argument, text + 1);
    return text;
}

// The part of a wait so far goes to its last holder, and the rest to this one.
static void set_holder(struct hp_ledger *ledger, int index, struct hp_sighting holder,
                       int64_t now_ns)
{
    struct current *wait = &thread_at(ledger, index)->wait;
    holder.holder = holder.holder_inferred = holder.outside_holder = 0;
    uint32_t next = hp_sightings_add(&ledger->sightings, holder) + 1;
    int64_t from_ns = hp_switches_wait(ledger->switches, index).since_ns + wait->booked_ns;
    if (wait->sighting.holder && wait->sighting.holder != next && now_ns > from_ns) {
        uint32_t row = hp_sightings_row(&ledger->sightings, profile_thread(ledger, index),
                                        hp_sightings_add(&ledger->sightings, wait->sighting));
        hp_sightings_book(&ledger->sightings, row, from_ns - (int64_t)*ledger->start_ns,
                          now_ns - from_ns, false);
        wait->booked_ns += now_ns - from_ns;
    }
    wait->sighting.holder = next;
    wait->awaits_holder = false;
}

static void tell_waiters(struct hp_ledger *ledger, int owner, struct hp_sighting doing,
                         int64_t now_ns)
{
    HP_EACH (index, ledger->awaiting) {
        const struct current *wait = &ledger->threads.items[*index].wait;
        if (wait->awaits_holder && wait->owner == owner + 1U)
            set_holder(ledger, *index, doing, now_ns);
    }
    HP_KEEP(index, ledger->awaiting, ledger->threads.items[*index].wait.awaits_holder);
}

// The one thread of the process that neither waits for this lock, nor for a condition or a thread.
static int only_suspect(struct hp_ledger *ledger, int waiter)
{
    int found = HP_NOBODY;
    for (size_t i = 0; i < ledger->threads.count && ledger->threads.count <= MOST_RULED_OUT; i++) {
        const struct current *other = &ledger->threads.items[i].wait;
        const struct hp_thread_use *use = use_of(ledger, i);
        if (use->process != use_of(ledger, waiter)->process ||
            hp_switches_thread(ledger->switches, use->tid) != (int)i ||
            (other->futex &&
             (!other->may_be_lock || other->futex == ledger->threads.items[waiter].wait.futex)))
            continue;
        if (found != HP_NOBODY)
            return HP_NOBODY;
        found = i;
    }
    // An event loop that waits is seldom what holds a lock, though it may be.
    return found != HP_NOBODY && ledger->threads.items[found].wait.sighting.kind == HP_WAIT_POLL
               ? HP_NOBODY
               : found;
}

static void follow_owner(struct hp_ledger *ledger, int index, int owner, bool is_inferred,
                         int64_t now_ns)
{
    struct current *wait = &thread_at(ledger, index)->wait;
    if (owner == HP_NOBODY)
        return;
    wait->owner = owner + 1;
    wait->sighting.holder_inferred = is_inferred;
    const struct current *its = &ledger->threads.items[owner].wait;
    if (its->is_seen && hp_switches_wait(ledger->switches, owner).state == HP_BLOCKED &&
        its->sighting.is_polled && !its->is_for_runtime) {
        set_holder(ledger, index, its->sighting, now_ns);
    } else if (!wait->awaits_holder) {
        wait->awaits_holder = true;
        HP_PUSH(ledger->awaiting, index);
    }
}

// A lock of a language's runtime is made of a condition variable, which would be all that shows.
static void name_runtime_lock(struct hp_ledger *ledger, int index, const struct hp_event *event)
{
    struct hp_runtime_lock lock = hp_builder_awaited_lock(ledger->builder);
    struct current *wait = &thread_at(ledger, index)->wait;
    if (!lock.name)
        return;
    wait->is_for_runtime = true;
    wait->may_be_lock = false;
    wait->sighting.kind = HP_WAIT_LOCK;
    wait->sighting.object = hp_sightings_text(&ledger->sightings, lock.name);
    wait->sighting.is_futex = wait->sighting.awaits_work = false;
    wait->sighting.is_polled = true;
    if (lock.holder)
        follow_owner(ledger, index, hp_switches_thread(ledger->switches, lock.holder), true,
                     event->time_ns);
}

static void find_owner(struct hp_ledger *ledger, int index, const struct hp_event *event)
{
    const struct hp_polled_wait *polled = event->polled;
    struct current *wait = &thread_at(ledger, index)->wait;
    int owner = hp_switches_thread(ledger->switches, polled->owner);
    if (owner == HP_NOBODY && *polled->owner_name)
        wait->sighting.outside_holder = hp_sightings_text(&ledger->sightings, polled->owner_name);
    // A lock that has named an owner names none while it is handed over.
    bool infers = owner == HP_NOBODY && wait->futex && polled->is_update &&
                  (!wait->owner || wait->sighting.holder_inferred);
    follow_owner(ledger, index, infers ? only_suspect(ledger, index) : owner, infers,
                 event->time_ns);
}

// A stack that was sampled at the switch has the kernel's frames too, and is kept if it is whole.
static void add_polled(struct hp_ledger *ledger, int index, const struct hp_event *event)
{
    const struct hp_polled_wait *polled = event->polled;
    struct hp_wait state = hp_switches_wait(ledger->switches, index);
    struct current *wait = &thread_at(ledger, index)->wait;
    uint32_t stack = hp_builder_stack(ledger->builder);
    if (polled->gap)
        hp_map_put(&ledger->gaps, event->pid, 0, polled->gap);
    if (state.state != HP_BLOCKED || state.since_ns > (int64_t)polled->since_ns ||
        (polled->gap && !polled->kind))
        return;
    if (!polled->is_update) {
        if (wait->is_seen &&
            (!stack || !hp_stack_is_truncated(ledger->run->profile, wait->sighting.stack)))
            stack = wait->sighting.stack;
        uint16_t argument = name_argument(ledger, index, polled->argument);
        wait->sighting = (struct hp_sighting){
            stack,
            .object =
                polled->is_futex ? argument : hp_sightings_text(&ledger->sightings, polled->object),
            .argument = argument,
            .kind = polled->kind,
            .gap = stack ? HP_WAIT_PLACED : polled->gap,
            .awaits_work = polled->awaits_work,
            .is_futex = polled->is_futex,
            .is_polled = true};
        wait->is_seen = true;
        wait->may_be_lock = polled->may_be_lock;
        wait->futex = polled->is_futex ? polled->argument : 0;
        name_runtime_lock(ledger, index, event);
        if (!wait->is_for_runtime)
            tell_waiters(ledger, index, wait->sighting, event->time_ns);
    }
    if (wait->may_be_lock)
        find_owner(ledger, index, event);
}

void hp_ledger_add(struct hp_ledger *ledger, const struct hp_event *event, bool is_switch)
{
    bool is_exec = event->type == HP_EVENT_NAME && event->name.is_exec;
    int index = event->type == HP_EVENT_SAMPLE || event->type == HP_EVENT_WAIT || is_exec
                    ? hp_switches_thread(ledger->switches, event->tid)
                    : HP_NOBODY;
    if (index == HP_NOBODY)
        return;
    struct thread *thread = thread_at(ledger, index);
    uint32_t stack = hp_builder_stack(ledger->builder);
    if (is_exec) {
        *thread = (struct thread){0};
    } else if (event->polled) {
        add_polled(ledger, index, event);
    } else if (is_switch || event->type == HP_EVENT_WAIT) {
        bool has_argument = event->sample.user.known >> HP_RDI & 1;
        thread->wait = (struct current){
            {stack, .argument = has_argument
                                    ? name_argument(ledger, index, event->sample.user.value[HP_RDI])
                                    : 0},
            .is_seen = true};
        name_runtime_lock(ledger, index, event);
    } else {
        thread->running_stack = stack;
        if (thread->classes[CPU_CLASS].row && !thread->classes[CPU_CLASS].sighting)
            hold(ledger, index, &thread->classes[CPU_CLASS],
                 (struct hp_sighting){stack, .kind = HP_WAIT_CPU, .is_polled = true});
        tell_waiters(ledger, index, (struct hp_sighting){stack, .is_running = true},
                     event->time_ns);
    }
}

// The thread that a long wait for a lock leads to, by what the lock itself says.
static int blocker_of(struct hp_ledger *ledger, int index, int64_t end_ns)
{
    const struct current *wait = &thread_at(ledger, index)->wait;
    bool is_long = end_ns - hp_switches_wait(ledger->switches, index).since_ns >= LEAST_DEADLOCK_NS;
    return is_long && !wait->sighting.holder_inferred ? (int)wait->owner - 1 : HP_NOBODY;
}

void hp_ledger_find_deadlocks(struct hp_ledger *ledger, int64_t end_ns)
{
    int count = ledger->run->utilisation->threads.count;
    HP_AUTO_FREE int *reached_from = hp_alloc(count, sizeof(*reached_from));
    for (int first = 0; first < count; first++) {
        int index = first;
        for (; index != HP_NOBODY && !reached_from[index];
             index = blocker_of(ledger, index, end_ns))
            reached_from[index] = first + 1;
        if (index == HP_NOBODY || reached_from[index] != first + 1)
            continue;
        for (int member = index, next = HP_NOBODY; next != index; member = next) {
            next = blocker_of(ledger, member, end_ns);
            HP_PUSH(ledger->deadlocks,
                    {profile_thread(ledger, member), ledger->threads.items[member].wait.sighting,
                     next == index});
        }
    }
}

void hp_ledger_finish(struct hp_ledger *ledger, enum hp_wait_gap gap)
{
    struct hp_sightings *sightings = &ledger->sightings;
    HP_EACH (row, sightings->rows) {
        struct hp_sighting sighting = sightings->all.items[row->stack];
        if (sighting.gap != HP_WAIT_MISSED)
            continue;
        uint64_t known =
            hp_map_get(&ledger->gaps, ledger->run->profile->threads.items[row->thread].pid, 0);
        sighting.gap = known && sighting.kind != HP_WAIT_CPU ? known : gap;
        row->stack = hp_sightings_add(sightings, sighting);
    }
    hp_waits_settle(sightings, ledger->run);
    hp_deadlocks_warn(&ledger->deadlocks, sightings, ledger->run);
}
