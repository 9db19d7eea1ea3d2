// The input is a version, a sample's registers, and all the memory of a process. Each word of that
// memory is spelled in two bytes, so that most are small numbers or point into it.
#include "symbolize/runtimes/python/lines.h"
#include "symbolize/runtimes/python/running.h"

enum {
    BASE = 1 << 20,
    MOST_WORDS = 2048,
    IS_POINTER = 0x8000,
    ROUNDS = 3,
};

struct memory {
    struct hp_remote remote;
    uint64_t words[MOST_WORDS];
    size_t size;
};

static size_t read_memory(struct hp_remote *remote, uint64_t address, void *bytes, size_t size)
{
    const struct memory *memory = (const struct memory *)remote;
    if (address - BASE >= memory->size)
        return 0;
    size = HP_MIN(size, memory->size - (address - BASE));
    memcpy(bytes, (const char *)memory->words + (address - BASE), size);
    return size;
}

static uint64_t take_word(struct hp_cursor *input)
{
    uint16_t spelled = hp_take_u16(input);
    return spelled & IS_POINTER ? BASE + 2 * (spelled % (4 * MOST_WORDS)) : spelled;
}

static void read_all(struct hp_python_codes *codes, const struct hp_python_places *places,
                     struct memory *memory)
{
    struct hp_python_threads threads = {.runtime = BASE};
    struct hp_python_callers callers = {0};
    struct hp_python_frame_objects objects = {0};
    struct hp_python_habits habits = {0};
    HP_AUTO_VEC hp_python_frames frames = {0};
    for (int round = 0; round < ROUNDS; round++, codes->host->round++) {
        struct hp_python_frame running;
        if (codes->heap.layout.minor < 11) {
            running = hp_python_running_object(codes, &objects, &habits, places);
        } else {
            hp_python_find_state(&threads, codes, 1, places->value, places->count);
            hp_python_read_frames(codes, places->value[round], &frames);
            hp_python_callers_learn(&callers, &frames, codes->host->round);
            running = hp_python_running(codes, &callers, &habits, places);
        }
        frames.count = 0;
        if (running.code) {
            HP_PUSH(frames, running);
            hp_python_callers_add(&callers, codes, round ? &running : NULL, &frames);
        }
        HP_EACH (frame, frames)
            if (!hp_runtime_location(codes->host, hp_python_code_site(codes, frame->code,
                                                                      frame->line, HP_DOUBT_NONE))
                     ->frame_count)
                abort();
        hp_python_gil_holder(&codes->heap, hp_python_gil_around(&threads, codes, places->value[0]));
        memory->words[places->value[HP_R15 - round] % MOST_WORDS] ^= 8; // the process runs on
    }
    hp_python_frame_objects_deinit(&objects);
    hp_python_callers_deinit(&callers);
    hp_python_threads_deinit(&threads);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hp_cursor input = hp_cursor_over(data, size);
    unsigned minor = 9 + hp_take_u8(&input) % 6;
    free(hp_python_decode_lines(minor, input, 1).items);
    HP_SCOPED(hp_python_scopes_deinit) struct hp_python_scopes scopes = {0};
    HP_AUTO_FREE char *source = hp_strndup(size ? (const char *)data : "", size);
    hp_python_scopes_add(&scopes, "fuzzed.py", source);

    struct hp_python_places places = {.count = HP_RIP + 4};
    for (int i = 0; i < places.count; i++)
        places.value[i] = take_word(&input);
    HP_AUTO_FREE struct memory *memory = HP_NEW(struct memory);
    memory->remote.read = read_memory;
    for (; input.left && memory->size < sizeof(memory->words); memory->size += sizeof(uint64_t))
        memory->words[memory->size / sizeof(uint64_t)] = take_word(&input);

    HP_AUTO(hp_profile) struct hp_profile *profile = hp_profile_create();
    HP_PUSH(profile->modules, {.path = hp_intern(&profile->strings, "[python]")});
    HP_SCOPED(hp_runtime_host_deinit)
    struct hp_runtime_host host = {&(struct hp_modules){.profile = profile}, .round = 1};
    HP_SCOPED(hp_python_codes_deinit)
    struct hp_python_codes codes = {
        {&memory->remote, .types = {1, 2, 3, 4, 5}}, &host, .scopes = &scopes};
    hp_python_layout_of(minor, &codes.heap.layout);
    struct hp_python_layout told = codes.heap.layout;
    hp_python_layout_read(&memory->remote, BASE, places.value[1], &told);
    read_all(&codes, &places, memory);
    return 0;
}
