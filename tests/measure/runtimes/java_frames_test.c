// The walk of Java frames in a small JVM that is laid out here: sound, and then damaged.
#include "base/text.h"
#include "symbolize/runtimes/java/frames.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

enum {
    METHODS = 0x100,
    METHOD_BYTES = 0x400,
    BYTECODE_AT = 0x340, // in those bytes
    SEGMENT_MAP = 0xe00,
    INTERPRETER = 0xf00,
    CALL_STUB = 0xfc0,
    BLOB = 0x1000,
    COMPILED = BLOB + 0x200,
    MEMORY_BYTES = 0x1400,
    STACK = 0x10000,
    STACK_WORDS = 32,
};

struct scene {
    struct hp_remote remote;
    uint64_t memory[MEMORY_BYTES / 8], stack[STACK_WORDS];
    struct hp_registers top;
};

static size_t read_scene(struct hp_remote *remote, uint64_t address, void *bytes, size_t size)
{
    if (address < METHODS || address >= MEMORY_BYTES)
        return 0;
    size = HP_MIN(size, MEMORY_BYTES - address);
    memcpy(bytes, (const char *)((const struct scene *)remote)->memory + address, size);
    return size;
}

// Each field has a word to itself. The few that are read from a copy of their object come first.
static struct hp_jvm describe_jvm(struct scene *scene)
{
    struct hp_jvm jvm = {&scene->remote, .version = 17};
    for (size_t fact = HP_JVM_BLOB_NAME; fact <= HP_JVM_NMETHOD_METADATA; fact++) {
        jvm.facts[fact] = 8 * (fact - (fact < HP_JVM_METHOD_CONST || fact >= HP_JVM_FIRST_OPTIONAL
                                           ? HP_JVM_BLOB_NAME
                                           : HP_JVM_METHOD_CONST));
        jvm.widths[fact] = 8;
    }
    jvm.facts[HP_JVM_CONST_SIZEOF] = 0x40;
    jvm.facts[HP_JVM_POOL_SIZEOF] = 0;
    jvm.facts[HP_JVM_SYMBOL_LENGTH] = 0;
    jvm.facts[HP_JVM_SYMBOL_BODY] = 8;
    return jvm;
}

static void put(const struct hp_jvm *jvm, uint64_t object, enum hp_jvm_fact field, uint64_t value)
{
    ((struct scene *)jvm->remote)->memory[(object + jvm->facts[field]) / 8] = value;
}

static uint64_t put_text(struct scene *scene, uint64_t address, const char *text)
{
    scene->memory[address / 8] = strlen(text);
    memcpy(&scene->memory[address / 8 + 1], text, strlen(text));
    return address;
}

static uint64_t put_method(struct scene *scene, const struct hp_jvm *jvm, int index,
                           const char *name)
{
    uint64_t method = METHODS + index * METHOD_BYTES, pool = method + 0x80, class = method + 0x100,
             texts = method + 0x200, constant = method + BYTECODE_AT - 0x40;
    put(jvm, method, HP_JVM_METHOD_CONST, constant);
    put(jvm, constant, HP_JVM_CONST_POOL, pool);
    put(jvm, constant, HP_JVM_CONST_CODE_SIZE, 16);
    put(jvm, constant, HP_JVM_CONST_NAME, 1);
    put(jvm, constant, HP_JVM_CONST_SIGNATURE, 2);
    put(jvm, pool, HP_JVM_POOL_CLASS, class);
    put(jvm, class, HP_JVM_CLASS_NAME, put_text(scene, texts, "A"));
    scene->memory[pool / 8 + 1] = put_text(scene, texts + 16, name);
    scene->memory[pool / 8 + 2] = put_text(scene, texts + 32, "(I)V");
    return method;
}

// Native code calls the interpreted `main`, that the compiled `work`, and that the interpreted
// `leaf`.
static void lay_out(struct scene *scene, const struct hp_jvm *jvm)
{
    uint64_t leaf = put_method(scene, jvm, 0, "leaf"), main = put_method(scene, jvm, 2, "main");
    put(jvm, BLOB, HP_JVM_NMETHOD_METHOD, put_method(scene, jvm, 1, "work"));
    put(jvm, BLOB, HP_JVM_BLOB_NAME, put_text(scene, CALL_STUB + 8, "nmethod") + 8);
    put(jvm, BLOB, HP_JVM_BLOB_SIZE, MEMORY_BYTES - BLOB);
    put(jvm, BLOB, HP_JVM_BLOB_CODE, COMPILED);
    put(jvm, BLOB, HP_JVM_BLOB_FRAME_WORDS, 4);
    put(jvm, BLOB, HP_JVM_BLOB_FRAME_COMPLETE, 16);
    scene->memory[(COMPILED + 32) / 8] = 0xe8; // a call
    const uint64_t stack[STACK_WORDS] = {[0] = leaf + BYTECODE_AT,  [5] = leaf,
                                         [7] = STACK + 8 * 10,      [9] = COMPILED + 37,
                                         [12] = STACK + 8 * 22,     [13] = INTERPRETER + 8,
                                         [14] = main + BYTECODE_AT, [19] = main,
                                         [21] = STACK + 8 * 24,     [22] = STACK + 8 * 28,
                                         [23] = CALL_STUB};
    memcpy(scene->stack, stack, sizeof(stack));
    scene->top = (struct hp_registers){
        {[HP_RIP] = INTERPRETER, [HP_RSP] = STACK, [HP_RBP] = STACK + 8 * 8, [HP_R13] = stack[0]},
        UINT32_MAX};
}

static const struct hp_code_site *no_native_code(void *context, uint64_t address, bool is_return)
{
    (void)context, (void)address, (void)is_return;
    return NULL;
}

// Returns the names, innermost first, which the caller frees.
static char *walk_scene(struct scene *scene, const struct hp_jvm *jvm)
{
    HP_AUTO(hp_profile) struct hp_profile *profile = hp_profile_create();
    HP_SCOPED(hp_modules_deinit) struct hp_modules modules = {.profile = profile};
    HP_SCOPED(hp_runtime_host_deinit) struct hp_runtime_host host = {&modules, .round = 1};
    HP_SCOPED(hp_java_methods_deinit)
    struct hp_java_methods methods = {
        &host, jvm, .module = hp_runtime_module(&host, "[java]", HP_RUNTIME_JAVA)};
    HP_SCOPED(hp_java_code_deinit)
    struct hp_java_code code = {
        &methods, {INTERPRETER, CALL_STUB, 0}, .call_stub_return = CALL_STUB};
    HP_PUSH(code.heaps, {BLOB, MEMORY_BYTES, SEGMENT_MAP, 10});

    HP_AUTO_FREE uint8_t *copy = hp_memdup(scene->stack, sizeof(scene->stack));
    const struct hp_event event = {
        .sample = {.user = scene->top, .stack = copy, .stack_size = sizeof(scene->stack)}};
    static const struct hp_code_site *sites[HP_MOST_FRAMES];
    static struct hp_registers registers[HP_MOST_FRAMES];
    registers[0] = scene->top;
    struct hp_walk walk = {&event, sites, registers, 1,
                           .lookup = &(struct hp_code_lookup){.find = no_native_code}};
    bool is_whole = hp_java_walk(&code, &walk, 0);
    cr_assert(walk.count >= 1 && walk.count <= STACK_WORDS + 1, "%zu frames", walk.count);
    char *names = NULL;
    for (size_t i = 0; i < walk.count; i++) {
        uint32_t frame = hp_runtime_location(&host, sites[i])->first_frame;
        hp_append(&names, "%s ",
                  profile->functions.items[profile->frames.items[frame].function].name);
    }
    hp_append(&names, is_whole ? "native" : "cut");
    return names;
}

static uint64_t misleading_word(const struct scene *sound, uint64_t *seed)
{
    uint64_t near =
        random_below(seed, 3) ? 8 * random_below(seed, STACK_WORDS) : random_below(seed, 64);
    const uint64_t words[] = {near,
                              -near,
                              STACK + near,
                              INTERPRETER + near,
                              COMPILED + near,
                              random_next(seed),
                              sound->stack[random_below(seed, STACK_WORDS)]};
    return words[random_below(seed, HP_COUNT(words))];
}

Test(java_frames, damage_ends_a_walk_within_bounds)
{
    struct scene sound = {.remote.read = read_scene}, scene;
    struct hp_jvm jvm = describe_jvm(&sound);
    lay_out(&sound, &jvm);
    HP_AUTO_FREE char *truth = walk_scene(&sound, &jvm);
    cr_assert_str_eq(truth, "A.leaf A.work A.main native");
    jvm.remote = &scene.remote;
    size_t unharmed = 0, rounds = 20000;
    for (uint64_t round = 0, seed = 1; round < rounds; round++) {
        scene = sound;
        for (uint64_t changes = round % 4; changes--;)
            scene.stack[random_below(&seed, STACK_WORDS)] = misleading_word(&sound, &seed);
        for (uint64_t changes = round % 5; changes--;)
            scene.top.value[random_below(&seed, HP_RIP + 1)] = misleading_word(&sound, &seed);
        for (uint64_t changes = round % 3 * 20; changes--;)
            scene.memory[random_below(&seed, HP_COUNT(scene.memory))] =
                misleading_word(&sound, &seed);
        HP_AUTO_FREE char *names = walk_scene(&scene, &jvm);
        unharmed += hp_equal(names, truth);
    }
    cr_assert(unharmed > rounds / 20 && unharmed < rounds / 2, "%zu were unharmed", unharmed);
}

Test(java_frames, memory_that_is_gone_drops_frames_and_invents_none)
{
    struct scene sound = {.remote.read = read_scene}, scene;
    struct hp_jvm jvm = describe_jvm(&sound);
    lay_out(&sound, &jvm);
    jvm.remote = &scene.remote;
    static const char *const allowed[] = {"A.leaf A.work A.main native", "A.leaf A.work cut",
                                          "A.leaf cut", "[Interpreter] cut"};
    for (size_t word = 0; word < HP_COUNT(scene.memory); word++) {
        scene = sound;
        scene.memory[word] = 0;
        HP_AUTO_FREE char *names = walk_scene(&scene, &jvm);
        cr_assert_lt(hp_text_index(names, allowed, HP_COUNT(allowed)), HP_COUNT(allowed),
                     "word %zu: %s", word, names);
    }
}
