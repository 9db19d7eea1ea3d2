#include "symbolize/runtimes/python/threads.h"

enum {
    MOST_INTERPRETERS = 256,
    MOST_STATES = 8192,
    MOST_FRAMES = 4096,
    STATES_LISTED_PER_ROUND = 16, // on average
    WINDOW_BYTES = 4096,
    // A thread's frames lie end to end in chunks, each of which starts a page with a short header.
    CHUNK_HEADER_BYTES = 64,
    OWNED_BY_GENERATOR = 1,
    FIRST_SHIM_OWNER = 3, // a frame on the C stack, which marks where C called Python
    REFERENCE_TAG_BITS = 3,
    GLIBC_TID_OFFSET = 0x2d0, // in what a pthread_t points to
};

void hp_python_threads_deinit(struct hp_python_threads *threads)
{
    free(threads->states.items);
    free(threads->gils.items);
}

static void list(struct hp_python_threads *threads, struct hp_python_codes *codes)
{
    const struct hp_python_heap *heap = &codes->heap;
    const uint32_t *at = heap->layout.at;
    uint64_t round = codes->host->round;
    if (threads->listed_round &&
        round - threads->listed_round <= threads->states.count / STATES_LISTED_PER_ROUND)
        return;
    threads->listed_round = round;
    uint64_t interpreter = hp_python_follow(heap, threads->runtime, HP_PY_RUNTIME_INTERPRETERS);
    if (interpreter)
        threads->states.count = threads->gils.count = 0;
    for (; interpreter && threads->gils.count < MOST_INTERPRETERS;
         interpreter = hp_python_follow(heap, interpreter, HP_PY_INTERPRETER_NEXT)) {
        HP_PUSH(threads->gils, interpreter + at[HP_PY_INTERPRETER_GIL]);
        for (uint64_t state = hp_python_follow(heap, interpreter, HP_PY_INTERPRETER_THREADS);
             state && threads->states.count < MOST_STATES;
             state = hp_python_follow(heap, state, HP_PY_THREAD_NEXT))
            HP_PUSH(threads->states, {state, hp_python_follow(heap, state, HP_PY_THREAD_TID)});
    }
}

uint64_t hp_python_find_state(struct hp_python_threads *threads, struct hp_python_codes *codes,
                              uint32_t tid, const uint64_t *values, size_t count)
{
    list(threads, codes);
    HP_EACH (state, threads->states)
        if (state->tid == tid)
            return state->address;
    for (size_t i = 0; i < count; i++)
        HP_EACH (state, threads->states)
            if (state->address == values[i])
                return state->address;
    return 0;
}

// One read gives many frames, and gives them as of one moment.
struct window {
    uint64_t start, end;
    uint8_t bytes[WINDOW_BYTES + HP_PY_LARGEST_HEADER];
};

static const uint8_t *look_at(struct hp_python_heap *heap, struct window *window, uint64_t address)
{
    uint64_t end = address + heap->layout.at[HP_PY_FRAME_LOCALS];
    if (!hp_python_may_be_pointer(address))
        return NULL;
    if (address < window->start || end > window->end) {
        window->start = address & -(uint64_t)WINDOW_BYTES;
        window->end = window->start + heap->remote->read(heap->remote, window->start, window->bytes,
                                                         end - window->start);
    }
    return end <= window->end ? window->bytes + (address - window->start) : NULL;
}

// The thread runs on while it is read, so a frame may be left over from a call that has returned.
static bool may_have_called(const struct hp_python_heap *heap, const struct hp_python_frame *caller,
                            const uint8_t *its_header, const struct hp_python_frame *callee)
{
    if (!callee->is_entry && heap->layout.at[HP_PY_FRAME_STACK_TOP] &&
        hp_python_int(heap, its_header, HP_PY_FRAME_STACK_TOP) < 0) // it is the one that runs
        return false;
    return !caller->code->frame_bytes || !callee->code->frame_bytes ||
           caller->address + caller->code->frame_bytes == callee->address ||
           callee->address % WINDOW_BYTES < CHUNK_HEADER_BYTES;
}

static void reverse(hp_python_frames *frames)
{
    for (size_t i = 0; i < frames->count / 2; i++) {
        struct hp_python_frame frame = frames->items[i];
        frames->items[i] = frames->items[frames->count - 1 - i];
        frames->items[frames->count - 1 - i] = frame;
    }
}

static void add_frame(struct hp_python_codes *codes, uint64_t address, const uint8_t *header,
                      hp_python_frames *frames)
{
    const struct hp_python_heap *heap = &codes->heap;
    const uint32_t *at = heap->layout.at;
    struct hp_python_frame *callee = frames->count ? &frames->items[frames->count - 1] : NULL;
    if (header[at[HP_PY_FRAME_OWNER]] >= FIRST_SHIM_OWNER) {
        if (callee)
            callee->is_entry = true;
        return;
    }
    struct hp_python_code *code = hp_python_code_at(
        codes, hp_python_word(heap, header, HP_PY_FRAME_CODE) & ~(uint64_t)REFERENCE_TAG_BITS);
    uint64_t instruction = hp_python_word(heap, header, HP_PY_FRAME_INSTRUCTION);
    if (!code || instruction + 2 < code->start || instruction > code->end ||
        (header[at[HP_PY_FRAME_OWNER]] == OWNED_BY_GENERATOR) != !code->frame_bytes) {
        frames->count = 0;
        return;
    }
    struct hp_python_frame frame = {address, code, hp_python_code_line(code, instruction),
                                    .is_entry = at[HP_PY_FRAME_IS_ENTRY] &&
                                                header[at[HP_PY_FRAME_IS_ENTRY]]};
    if (callee && !may_have_called(heap, &frame, header, callee))
        frames->count = 0;
    HP_PUSH(*frames, frame);
}

bool hp_python_read_frames(struct hp_python_codes *codes, uint64_t state, hp_python_frames *frames)
{
    struct hp_python_heap *heap = &codes->heap;
    uint64_t address = hp_python_follow(heap, state, HP_PY_THREAD_FRAME);
    if (heap->layout.minor < 13)
        address = hp_python_follow(heap, address, HP_PY_CFRAME_FRAME);
    // Generators and the marks of C lie elsewhere, and would push the thread's own frames out.
    struct window windows[2];
    windows[0].start = windows[0].end = windows[1].start = windows[1].end = 0;
    frames->count = 0;
    for (int steps = 0, last = 0; address && steps < MOST_FRAMES; steps++) {
        last ^= address < windows[last].start || address >= windows[last].end;
        const uint8_t *header = look_at(heap, &windows[last], address);
        if (!header)
            break;
        add_frame(codes, address, header, frames);
        address = hp_python_word(heap, header, HP_PY_FRAME_PREVIOUS);
    }
    if (address || (frames->count && !frames->items[frames->count - 1].is_entry))
        frames->count = 0;
    reverse(frames);
    return frames->count;
}

uint64_t hp_python_gil_around(struct hp_python_threads *threads, struct hp_python_codes *codes,
                              uint64_t address)
{
    const uint32_t *at = codes->heap.layout.at;
    uint64_t shared = threads->runtime + at[HP_PY_RUNTIME_GIL];
    if (at[HP_PY_RUNTIME_GIL])
        return address - shared < at[HP_PY_GIL_SIZE] ? shared : 0;
    if (!threads->gils.count)
        list(threads, codes);
    HP_EACH (gil, threads->gils)
        if (address - *gil < at[HP_PY_GIL_SIZE])
            return *gil;
    return 0;
}

uint32_t hp_python_gil_holder(struct hp_python_heap *heap, uint64_t gil)
{
    uint64_t state = hp_python_follow(heap, gil, HP_PY_GIL_HOLDER);
    if (heap->layout.at[HP_PY_THREAD_TID])
        return hp_python_follow(heap, state, HP_PY_THREAD_TID);
    return hp_remote_word(heap->remote,
                          hp_python_follow(heap, state, HP_PY_THREAD_PTHREAD) + GLIBC_TID_OFFSET);
}
