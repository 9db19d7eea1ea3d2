// Lays out a sound process with a few functions and frames, and reads it. The input is its version,
// and then changes to its memory and to the sample's registers, each a place and a new word.
#include "symbolize/runtimes/python/lines.h"
#include "symbolize/runtimes/python/running.h"

enum {
    BASE = 1 << 20,
    MOST_WORDS = 512,
    FUNCTIONS = 3,
    FUNCTION_BYTES = 1024,
    STATE = BASE + FUNCTIONS * FUNCTION_BYTES,
    FRAMES = STATE + 256,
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

static void put(struct memory *memory, uint64_t address, uint64_t value, size_t size)
{
    memcpy((char *)memory->words + (address - BASE), &value, size);
}

static uint64_t put_object(struct memory *memory, const uint32_t *at, uint64_t address,
                           enum hp_python_type type, uint64_t length)
{
    put(memory, address, 1, 8);
    put(memory, address + at[HP_PY_OBJECT_TYPE], type + 1, 8);
    put(memory, address + at[HP_PY_OBJECT_LENGTH], length, 8);
    return address;
}

static void put_function(struct memory *memory, const uint32_t *at, uint64_t code, char letter)
{
    put_object(memory, at, code, HP_PY_CODE, 8);
    uint64_t name = put_object(memory, at, code + 512, HP_PY_STRING, 1),
             table = put_object(memory, at, code + 640, HP_PY_BYTES, 2),
             names = put_object(memory, at, code + 768, HP_PY_TUPLE, 1);
    put(memory, name + at[HP_PY_STRING_STATE], 0x64, 4); // compact ASCII
    put(memory, name + at[HP_PY_STRING_ASCII_DATA], letter, 1);
    put(memory, table + at[HP_PY_BYTES_DATA], 0x87, 2);
    put(memory, names + at[HP_PY_TUPLE_ITEMS], name + FUNCTION_BYTES, 8);
    put(memory, code + at[HP_PY_CODE_NAME], name, 8);
    put(memory, code + at[HP_PY_CODE_FILE], name, 8);
    put(memory, code + at[HP_PY_CODE_LINES], table, 8);
    put(memory, code + at[HP_PY_CODE_NAMES], names, 8);
    put(memory, code + at[HP_PY_CODE_FIRST_LINE], 1, 4);
    if (at[HP_PY_CODE_QUALIFIED_NAME])
        put(memory, code + at[HP_PY_CODE_QUALIFIED_NAME], name, 8);
    else
        put(memory, code + at[HP_PY_CODE_BYTECODE], table, 8);
}

// Each function calls the next, and the sample is in the last.
static void lay_out(struct memory *memory, const struct hp_python_layout *layout,
                    struct hp_python_places *places)
{
    const uint32_t *at = layout->at;
    memory->remote.read = read_memory;
    memory->size = sizeof(memory->words);
    uint64_t code = 0, frame = FRAMES;
    for (int i = 0; i < FUNCTIONS; i++)
        put_function(memory, at, code = BASE + i * FUNCTION_BYTES, (char)('a' + i));
    if (layout->minor < 11) {
        places->value[HP_R12] = put_object(memory, at, frame, HP_PY_FRAME, 0);
        put(memory, frame + at[HP_PY_FRAME_CODE], code, 8);
        places->value[HP_RBX] = code + 640 + at[HP_PY_BYTES_DATA] + 2;
        return;
    }
    put(memory, frame + at[HP_PY_FRAME_OWNER], 3, 1); // where C called Python
    for (int i = 0; i < FUNCTIONS; i++) {
        code = BASE + i * FUNCTION_BYTES;
        put(memory, frame + at[HP_PY_FRAME_LOCALS] + at[HP_PY_FRAME_PREVIOUS], frame, 8);
        frame += at[HP_PY_FRAME_LOCALS];
        put(memory, frame + at[HP_PY_FRAME_CODE], code, 8);
        put(memory, frame + at[HP_PY_FRAME_INSTRUCTION], code + at[HP_PY_CODE_BYTECODE], 8);
    }
    put(memory, STATE + at[HP_PY_THREAD_FRAME], layout->minor < 13 ? STATE + 192 : frame, 8);
    put(memory, STATE + 192 + at[HP_PY_CFRAME_FRAME], frame, 8);
    places->value[0] = places->value[1] = STATE;
    places->value[HP_R12] = frame;
    places->value[HP_RBX] = code + at[HP_PY_CODE_BYTECODE] + 2;
}

// Returns how many frames the sample had at first.
static size_t read_all(struct hp_python_codes *codes, struct hp_python_places *places,
                       struct memory *memory)
{
    struct hp_python_threads threads = {.runtime = BASE};
    struct hp_python_callers callers = {0};
    struct hp_python_frame_objects objects = {0};
    struct hp_python_habits habits = {0};
    HP_AUTO_VEC hp_python_frames frames = {0};
    size_t depth = 0;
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
        depth = round ? depth : frames.count;
        HP_EACH (frame, frames)
            if (!hp_runtime_location(codes->host, hp_python_code_site(codes, frame->code,
                                                                      frame->line, HP_DOUBT_NONE))
                     ->frame_count)
                abort();
        hp_python_gil_holder(&codes->heap, hp_python_gil_around(&threads, codes, places->value[0]));
        memory->words[places->value[HP_R15 - round] % MOST_WORDS] ^= 8; // the process runs on
        places->value[HP_R12] += places->value[HP_RBP];
    }
    hp_python_frame_objects_deinit(&objects);
    hp_python_callers_deinit(&callers);
    hp_python_threads_deinit(&threads);
    return depth;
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

    struct hp_python_layout layout;
    hp_python_layout_of(minor, &layout);
    struct hp_python_places places = {.count = HP_RIP + 4};
    HP_AUTO_FREE struct memory *memory = HP_NEW(struct memory);
    lay_out(memory, &layout, &places);
    bool is_sound = input.left < 4;
    while (input.left >= 4) {
        size_t place = hp_take_u16(&input) % (MOST_WORDS + places.count);
        *(place < MOST_WORDS ? &memory->words[place] : &places.value[place - MOST_WORDS]) =
            take_word(&input);
    }

    HP_AUTO(hp_profile) struct hp_profile *profile = hp_profile_create();
    HP_PUSH(profile->modules, {.path = hp_intern(&profile->strings, "[python]")});
    HP_SCOPED(hp_runtime_host_deinit)
    struct hp_runtime_host host = {&(struct hp_modules){.profile = profile}, .round = 1};
    HP_SCOPED(hp_python_codes_deinit)
    struct hp_python_codes codes = {
        {&memory->remote, .types = {1, 2, 3, 4, 5}}, &host, .scopes = &scopes};
    codes.heap.layout = layout;
    hp_python_layout_read(&memory->remote, BASE, places.value[1], &layout);
    size_t depth = read_all(&codes, &places, memory);
    if (is_sound && depth != (minor < 11 ? 1 : FUNCTIONS))
        abort();
    return 0;
}
