#include "symbolize/runtimes/python/python.h"

#include "base/clock.h"
#include "symbolize/runtimes/python/build.h"
#include "symbolize/runtimes/python/orphans.h"

enum {
    // Past these, all is forgotten and learned again.
    MOST_CODES = 1 << 17,
    MOST_FRAMES_KNOWN = 1 << 19,
    // The GIL changes hands after 5 ms at the earliest, unless its holder blocks.
    HOLDER_LASTS_NS = 2 * HP_NS_PER_MS,
};

struct thread {
    uint64_t state, read_round;
    hp_python_frames frames; // as last read
    size_t steady;           // how many of them the read before had too
};

// One call of the interpreter's loop on the stack at hand.
struct activation {
    size_t index; // among the native frames
    struct hp_python_frame running;
};

struct python {
    struct hp_python_build *build;
    uint64_t bias;
    enum hp_python_fit fit;
    struct hp_python_codes codes;
    struct hp_python_threads states;
    struct hp_python_callers callers;
    struct hp_python_orphans orphans;
    struct hp_python_frame_objects objects;
    struct hp_map by_tid;
    HP_VEC(struct thread) threads;
    struct {
        uint32_t tid;
        uint64_t time_ns;
    } interpreting; // the last sample in the interpreter's own code

    // These are reused from stack to stack.
    HP_VEC(struct activation) activations;
    hp_python_frames frames;
    HP_VEC(const struct hp_code_site *) merged;
};

static void *recognise(struct hp_runtime_host *host, struct hp_code_module *module)
{
    return hp_python_build_create(host, module);
}

static void forget(void *build)
{
    hp_python_build_destroy(build);
}

static void *attach(void *shared, struct hp_remote *remote, uint64_t bias)
{
    struct hp_python_build *build = shared;
    struct python *python = HP_NEW(struct python);
    *python = (struct python){build, bias, build->is_known ? HP_PY_UNREADABLE : HP_PY_DIFFERS,
                              .codes = {{remote, .layout = build->layout},
                                        build->host,
                                        build->module,
                                        .scopes = &build->scopes},
                              .states = {.runtime = build->runtime + bias}};
    return python;
}

static void conclude(void *instance)
{
    struct python *python = instance;
    hp_python_orphans_place(&python->orphans, &python->callers, &python->codes);
}

static void unlearn(struct python *python)
{
    HP_EACH (thread, python->threads)
        free(thread->frames.items);
    python->threads.count = 0;
    hp_map_deinit(&python->by_tid);
    python->by_tid = (struct hp_map){0};
    hp_python_orphans_deinit(&python->orphans);
    hp_python_callers_deinit(&python->callers);
    hp_python_frame_objects_deinit(&python->objects);
    hp_python_codes_deinit(&python->codes);
}

static void detach(void *instance)
{
    struct python *python = instance;
    unlearn(python);
    hp_python_threads_deinit(&python->states);
    free(python->threads.items);
    free(python->activations.items);
    free(python->frames.items);
    free(python->merged.items);
    free(python);
}

static bool is_interpreter(const struct python *python, const struct hp_code_site *site)
{
    return hp_runtime_location(python->build->host, site)->module == python->build->native_module;
}

static bool is_loop(const struct python *python, const struct hp_code_site *site)
{
    const struct hp_python_build *build = python->build;
    uint64_t address = hp_runtime_location(build->host, site)->address;
    return is_interpreter(python, site) &&
           ((address >= build->loop.start && address < build->loop.end) ||
            (address >= build->cold_loop.start && address < build->cold_loop.end));
}

static bool has_inlined_calls(const struct python *python)
{
    return python->codes.heap.layout.minor >= 11;
}

static struct thread *thread_of(struct python *python, uint32_t tid)
{
    uint64_t index = HP_FIND_OR_PUSH(&python->by_tid, tid, 0, python->threads, {0});
    return &python->threads.items[index];
}

// Reads in one round come microseconds apart, so more than one would tell nothing new.
static void read_thread(struct python *python, const struct hp_walk *walk, struct thread *thread)
{
    uint64_t round = python->build->host->round;
    if (thread->read_round == round)
        return;
    thread->read_round = round;
    if (!thread->state) {
        struct hp_python_places places =
            hp_python_places_of(walk, python->activations.items[0].index);
        thread->state = hp_python_find_state(&python->states, &python->codes, walk->event->tid,
                                             places.value, places.count);
    }
    // Twice, because a thread that returns to C leaves nothing to follow.
    bool is_read = false;
    for (int tries = 0; tries < 2 && !is_read; tries++)
        is_read = hp_python_read_frames(&python->codes, thread->state, &python->frames);
    if (!is_read) {
        thread->state = thread->steady = 0;
        return;
    }
    hp_python_frames before = thread->frames;
    thread->frames = python->frames;
    python->frames = before;
    for (thread->steady = 0; thread->steady < HP_MIN(before.count, thread->frames.count);
         thread->steady++) {
        const struct hp_python_frame *then = &before.items[thread->steady],
                                     *now = &thread->frames.items[thread->steady];
        if (then->address != now->address || then->code != now->code)
            break;
    }
    hp_python_callers_learn(&python->callers, &thread->frames, round);
}

// Returns whether any could be told.
static bool find_running(struct python *python, const struct hp_walk *walk)
{
    struct hp_python_habits *habits = &python->build->habits;
    bool has_any = false;
    HP_EACH (activation, python->activations) {
        struct hp_python_places places = hp_python_places_of(walk, activation->index);
        activation->running =
            has_inlined_calls(python)
                ? hp_python_running(&python->codes, &python->callers, habits, &places)
                : hp_python_running_object(&python->codes, &python->objects, habits, &places);
        has_any |= activation->running.code != NULL;
    }
    return has_any;
}

static enum hp_doubt why_unread(const struct python *python)
{
    return python->fit == HP_PY_DIFFERS           ? HP_DOUBT_UNKNOWN_BUILD
           : python->codes.heap.remote->is_denied ? HP_DOUBT_DENIED
                                                  : HP_DOUBT_TORN;
}

static void add_stand_in(struct python *python)
{
    enum hp_doubt doubt = why_unread(python);
    const struct hp_python_build *build = python->build;
    HP_AUTO_FREE char *unknown =
        doubt == HP_DOUBT_UNKNOWN_BUILD ? hp_format("[Python %s]", build->version) : NULL;
    const struct hp_code_site *site = hp_runtime_stand_in(
        build->host, build->module, unknown ? unknown : "[unread Python frames]", doubt);
    if (!python->merged.count || python->merged.items[python->merged.count - 1] != site)
        HP_PUSH(python->merged, site);
}

static void add_frame(struct python *python, const struct hp_python_frame *frame)
{
    if (!frame->code->is_shim)
        HP_PUSH(python->merged,
                hp_python_code_site(&python->codes, frame->code, frame->line,
                                    frame->is_inferred ? HP_DOUBT_INFERRED : HP_DOUBT_NONE));
}

// Beyond frames that are unknown: those of this call of the loop that the thread had both before
// and after the sample, up to one that lies where the running frame did. Returns the innermost,
// which has no code if there is none.
static struct hp_python_frame add_steady_frames(struct python *python, const struct thread *thread,
                                                const struct hp_walk *walk,
                                                const struct activation *activation)
{
    if (walk->end != HP_UNWIND_COMPLETE)
        return (struct hp_python_frame){0};
    size_t outer_calls = python->activations.items + python->activations.count - 1 - activation;
    size_t first = 0, end = 0, entries = 0;
    for (; end < thread->steady; end++) {
        const struct hp_python_frame *frame = &thread->frames.items[end];
        entries += frame->is_entry;
        if (entries > outer_calls + 1 ||
            activation->running.address - frame->address < frame->code->frame_bytes)
            break;
        first = entries <= outer_calls ? end + 1 : first;
    }
    for (size_t i = end; i-- > first;)
        add_frame(python, &thread->frames.items[i]);
    return end > first ? thread->frames.items[end - 1] : (struct hp_python_frame){0};
}

static void add_activation(struct python *python, const struct thread *thread,
                           const struct hp_walk *walk, const struct activation *activation)
{
    const struct hp_python_frame *running = &activation->running,
                                 *outer = activation + 1 < python->activations.items +
                                                               python->activations.count
                                              ? &activation[1].running
                                              : NULL;
    // On its way in or out, the loop has the registers of its caller.
    if (activation->index == 0 && outer && running->address && running->code == outer->code &&
        running->address == outer->address)
        return;
    python->frames.count = 0;
    if (running->code)
        HP_PUSH(python->frames, *running);
    bool is_whole = running->code && (!has_inlined_calls(python) ||
                                      hp_python_callers_add(&python->callers, &python->codes, outer,
                                                            &python->frames));
    HP_EACH (frame, python->frames)
        add_frame(python, frame);
    if (is_whole)
        return;
    add_stand_in(python);
    size_t gap = python->merged.count - 1;
    struct hp_python_orphan orphan = {*running, outer ? *outer : (struct hp_python_frame){0},
                                      .steady =
                                          add_steady_frames(python, thread, walk, activation)};
    orphan.steady_count = python->merged.count - 1 - gap;
    if (running->code && !running->code->is_shim)
        python->merged.items[gap] = hp_python_orphans_add(&python->orphans, python->build->host,
                                                          orphan, python->merged.items[gap]);
}

// The outermost frame stays, since it tells where the stack begins or why it was cut.
static void merge(struct python *python, const struct thread *thread, const struct hp_walk *walk)
{
    const struct hp_python_build *build = python->build;
    const struct activation *next = python->activations.items,
                            *end = next + python->activations.count;
    for (size_t i = 0; i < walk->count; i++) {
        bool is_activation = next < end && next->index == i;
        bool is_folded =
            is_activation || (build->is_only_python && is_interpreter(python, walk->sites[i]));
        if (!is_folded || build->host->shows_inner || (i == walk->count - 1 && !is_activation))
            HP_PUSH(python->merged, walk->sites[i]);
        if (is_activation)
            add_activation(python, thread, walk, next++);
    }
}

// Without any Python frame, the interpreter's own are all there is to show.
static void mark_unread(struct python *python, const struct hp_walk *walk)
{
    size_t last = python->activations.items[python->activations.count - 1].index;
    for (size_t i = 0; i < walk->count; i++) {
        HP_PUSH(python->merged, walk->sites[i]);
        if (i == last)
            add_stand_in(python);
    }
}

// A thread that was just sampled in the interpreter had the GIL then. What the GIL itself says is
// later than the wait, but also knows of a holder in an extension.
static void name_gil(struct python *python, struct hp_walk *walk)
{
    const struct hp_event *event = walk->event;
    uint64_t gil = hp_python_gil_around(&python->states, &python->codes,
                                        event->polled ? event->polled->argument
                                                      : event->sample.user.value[HP_RDI]);
    if (!gil)
        return;
    bool is_recent = python->interpreting.tid != event->tid &&
                     event->time_ns - python->interpreting.time_ns < HOLDER_LASTS_NS;
    uint32_t holder =
        is_recent ? python->interpreting.tid : hp_python_gil_holder(&python->codes.heap, gil);
    bool is_other = holder != event->tid && hp_map_get(&python->by_tid, holder, 0);
    walk->awaited = (struct hp_runtime_lock){"the GIL", is_other ? holder : 0};
}

static void walk_stack(void *instance, struct hp_walk *walk)
{
    struct python *python = instance;
    struct hp_python_heap *heap = &python->codes.heap;
    python->activations.count = python->merged.count = 0;
    for (size_t i = 0; i < walk->count; i++)
        if (is_loop(python, walk->sites[i]))
            HP_PUSH(python->activations, {.index = i});
    if (python->fit == HP_PY_UNREADABLE && python->activations.count)
        python->fit = hp_python_layout_read(heap->remote, python->states.runtime,
                                            python->build->code_type + python->bias, &heap->layout);
    if (python->fit == HP_PY_FITS && walk->event->type == HP_EVENT_WAIT)
        name_gil(python, walk);
    if (!python->activations.count)
        return;
    if (python->codes.all.count > MOST_CODES ||
        python->callers.sightings.count + python->objects.all.count > MOST_FRAMES_KNOWN) {
        conclude(python);
        unlearn(python);
    }

    struct thread *thread = thread_of(python, walk->event->tid);
    if (walk->event->type == HP_EVENT_SAMPLE && is_interpreter(python, walk->sites[0])) {
        python->interpreting.tid = walk->event->tid;
        python->interpreting.time_ns = walk->event->time_ns;
    }
    if (python->fit == HP_PY_FITS && has_inlined_calls(python))
        read_thread(python, walk, thread);
    if (python->fit == HP_PY_FITS && (find_running(python, walk) || thread->steady))
        merge(python, thread, walk);
    else
        mark_unread(python, walk);
    if (!python->merged.count)
        return;
    walk->count = HP_MIN(python->merged.count, HP_MOST_FRAMES);
    walk->end = walk->count < python->merged.count ? HP_UNWIND_TOO_DEEP : walk->end;
    memcpy(walk->sites, python->merged.items, walk->count * sizeof(*walk->sites));
}

const struct hp_runtime_reader hp_python_reader = {recognise, forget,     attach,
                                                   detach,    walk_stack, conclude};
