#include "symbolize/runtimes/java/java.h"

#include "base/text.h"
#include "symbolize/runtimes/exports.h"
#include "symbolize/runtimes/java/code.h"

enum {
    // Below an interpreted frame's pointer.
    CALLER_SP_AT = 8,
    METHOD_AT = 24,
    BYTECODE_AT = 64,

    NEAR_BYTES = 4096,
    SEARCHED_WORDS = 8,
    MOST_LAYOUT_TRIES = 3
};

struct build {
    struct hp_runtime_host *host;
    struct hp_range exports[HP_JVM_EXPORT_COUNT];
};

struct instance {
    struct hp_runtime_host *host;
    uint64_t exports[HP_JVM_EXPORT_COUNT];
    unsigned layout_tries;
    bool is_ready;
    struct hp_jvm jvm;
    struct hp_java_methods methods;
    struct hp_java_code code;
};

struct frame {
    uint64_t pc, sp, fp;
};

static void *recognise(struct hp_runtime_host *host, struct hp_code_module *module)
{
    struct build build = {.host = host};
    return hp_starts_with(hp_module_in_profile(host->modules, module)->name, "libjvm.") &&
                   hp_find_exports(host->modules, module, hp_jvm_exports, HP_JVM_EXPORT_COUNT,
                                   build.exports)
               ? hp_memdup(&build, sizeof(build))
               : NULL;
}

static void *attach(void *shared, struct hp_remote *remote, uint64_t bias)
{
    const struct build *build = shared;
    struct instance *java = HP_NEW(struct instance);
    java->host = build->host;
    java->jvm.remote = remote;
    for (size_t i = 0; i < HP_JVM_EXPORT_COUNT; i++)
        java->exports[i] = build->exports[i].start + bias;
    return java;
}

static void detach(void *instance)
{
    struct instance *java = instance;
    hp_java_code_deinit(&java->code);
    hp_java_methods_deinit(&java->methods);
    free(java);
}

// The tables are filled in by the time that generated code runs.
static bool get_ready(struct instance *java, const struct hp_walk *walk)
{
    const struct hp_profile *profile = java->host->modules->profile;
    bool has_generated_code = false;
    for (size_t i = 0; i < walk->count; i++)
        has_generated_code |=
            profile->modules.items[hp_runtime_location(java->host, walk->sites[i])->module].kind ==
            HP_MODULE_JIT;
    if (has_generated_code && !java->methods.jvm && java->layout_tries < MOST_LAYOUT_TRIES) {
        java->layout_tries++;
        if (hp_jvm_read_layout(&java->jvm, java->exports))
            hp_java_methods_init(&java->methods, java->host, &java->jvm);
    }
    return java->is_ready = java->methods.jvm && hp_java_code_init(&java->code, &java->methods);
}

static bool is_interpreted(const struct instance *java, uint64_t pc)
{
    return java->code.interpreter.start <= pc && pc < java->code.interpreter.end;
}

static void push(struct hp_walk *walk, const struct hp_code_site *site)
{
    walk->registers[walk->count].known = 0;
    walk->sites[walk->count++] = site;
}

// A word that was not copied ends the walk as too deep, and is 0.
static uint64_t word_at(struct hp_walk *walk, uint64_t address)
{
    const struct hp_sample_event *sample = &walk->event->sample;
    uint64_t word = 0;
    if (!hp_walk_read_stack(walk, address, &word) &&
        address - sample->user.value[HP_RSP] - sample->stack_size < NEAR_BYTES)
        walk->end = HP_UNWIND_TOO_DEEP;
    return word;
}

// The caller of a frame that ends below `sp` with a frame pointer and a return address.
static struct frame caller_at(struct hp_walk *walk, uint64_t sp)
{
    return (struct frame){word_at(walk, sp - 8), sp, word_at(walk, sp - 16)};
}

// The interpreter jumps to its callees, having pushed the address to return to.
static bool is_return_address(struct instance *java, uint64_t pc)
{
    struct hp_java_place place;
    return is_interpreted(java, pc) || pc == java->code.call_stub_return ||
           (hp_java_place_at(&java->code, pc, true, &place) && place.follows_call);
}

static const struct hp_code_site *
interpreted_site(struct instance *java, const struct hp_java_method *method, int64_t index)
{
    struct hp_frame frame = hp_java_frame(&java->methods, method, index);
    return hp_runtime_site(java->host, &frame, 1, HP_DOUBT_NONE);
}

// While a frame is being made, RBX has the method and R13 the caller's stack pointer. The return
// address is on top, or in RAX while room is made for the locals.
static bool step_from_entry(struct instance *java, struct hp_walk *walk, struct frame *frame,
                            const uint64_t *registers)
{
    const struct hp_java_method *method = hp_java_method_at(&java->methods, registers[HP_RBX]);
    push(walk, method ? interpreted_site(java, method, -1)
                      : hp_java_stub_site(&java->code, "Interpreter"));
    uint64_t built = frame->fp - frame->sp;
    if (built < BYTECODE_AT) {
        *frame = (struct frame){word_at(walk, frame->fp + 8),
                                built ? word_at(walk, frame->fp - CALLER_SP_AT) : registers[HP_R13],
                                word_at(walk, frame->fp)};
        return true;
    }
    const uint64_t candidates[] = {word_at(walk, frame->sp), registers[HP_RAX]};
    for (size_t i = 0; i < HP_COUNT(candidates); i++) {
        if (is_return_address(java, candidates[i])) {
            *frame = (struct frame){candidates[i], registers[HP_R13], frame->fp};
            return true;
        }
    }
    return false;
}

// `registers` are NULL in a caller. While a method runs, R13 points at its bytecode.
static bool step_interpreted(struct instance *java, struct hp_walk *walk, struct frame *frame,
                             const uint64_t *registers)
{
    if (registers &&
        (registers[HP_R13] - frame->sp < NEAR_BYTES || frame->fp - frame->sp < BYTECODE_AT))
        return step_from_entry(java, walk, frame, registers);
    const struct hp_java_method *method =
        frame->fp > frame->sp
            ? hp_java_method_at(&java->methods, word_at(walk, frame->fp - METHOD_AT))
            : NULL;
    if (!method) {
        if (registers)
            push(walk, hp_java_stub_site(&java->code, "Interpreter"));
        return false;
    }
    uint64_t index = registers ? registers[HP_R13] - method->bytecode : UINT64_MAX;
    if (index >= method->bytecode_size)
        index = word_at(walk, frame->fp - BYTECODE_AT) - method->bytecode;
    if (method->bytecode_size && index >= method->bytecode_size) // a native method has none
        return false;
    push(walk, interpreted_site(java, method, method->bytecode_size ? (int64_t)index : -1));
    *frame = (struct frame){word_at(walk, frame->fp + 8), word_at(walk, frame->fp - CALLER_SP_AT),
                            word_at(walk, frame->fp)};
    return true;
}

// For code that does not say how large its frame is, or has pushed something for a moment.
static bool search_for_caller(struct instance *java, struct hp_walk *walk, struct frame *frame,
                              bool is_top)
{
    bool has_frame = frame->fp - frame->sp < NEAR_BYTES / 8;
    for (uint64_t i = 0; i < SEARCHED_WORDS; i++) {
        uint64_t slot = frame->sp + 8 * i;
        struct frame caller = {word_at(walk, slot), slot + 8, frame->fp};
        if (i && has_frame) {
            caller = caller_at(walk, frame->fp + 16);
            has_frame = false;
            i--;
        } else if (!is_top && !i) {
            continue;
        }
        if (is_return_address(java, caller.pc)) {
            *frame = caller;
            return true;
        }
    }
    return false;
}

static bool step_compiled(struct instance *java, struct hp_walk *walk, struct frame *frame,
                          bool is_top)
{
    struct hp_java_place place, original;
    if (!hp_java_place_at(&java->code, frame->pc, !is_top, &place))
        return false;
    if (!is_top && !place.follows_call && place.is_method) { // it returns to be deoptimised
        if (!hp_java_place_at(&java->code, word_at(walk, frame->sp + place.original_pc_at), true,
                              &original) ||
            original.blob != place.blob)
            return false;
        place = original;
    }
    push(walk, place.site);
    if (!place.frame_bytes)
        return search_for_caller(java, walk, frame, is_top);
    uint64_t bytes = place.state == HP_JAVA_FRAME_ABSENT    ? 8
                     : place.state == HP_JAVA_FRAME_POINTER ? 16
                                                            : place.frame_bytes;
    struct frame caller = caller_at(walk, frame->sp + bytes);
    if (place.state == HP_JAVA_FRAME_ABSENT || place.state == HP_JAVA_FRAME_UNSAVED)
        caller.fp = frame->fp;
    if ((is_top || !place.is_method) && !is_return_address(java, caller.pc))
        return search_for_caller(java, walk, frame, is_top);
    *frame = caller;
    return true;
}

// Replaces the sites from `first` on, up to where native code called Java. Returns the index of
// that code's first site, or 0 if it was not reached.
static size_t walk_java_frames(struct instance *java, struct hp_walk *walk, size_t first)
{
    const struct hp_registers top = walk->registers[first];
    struct frame frame = {top.value[HP_RIP], top.value[HP_RSP],
                          top.known >> HP_RBP & 1 ? top.value[HP_RBP] : 0};
    bool is_top = !first || walk->sites[first - 1]->rule.is_signal_frame;
    walk->count = first;
    walk->end = HP_UNWIND_STUCK;
    for (; is_top || frame.pc != java->code.call_stub_return; is_top = false) {
        uint64_t sp = frame.sp;
        if (walk->count == HP_MOST_FRAMES ||
            !(is_interpreted(java, frame.pc)
                  ? step_interpreted(java, walk, &frame, is_top ? top.value : NULL)
                  : step_compiled(java, walk, &frame, is_top)) ||
            frame.sp + is_top <= sp) {
            if (walk->count == first)
                push(walk, hp_runtime_stand_in(java->host, java->methods.module,
                                               "[unread Java frames]", HP_DOUBT_TORN));
            return 0;
        }
    }
    frame = caller_at(walk, frame.fp + 16);
    size_t native = walk->count;
    if (frame.pc && frame.sp > top.value[HP_RSP])
        hp_walk_resume(walk, &(struct hp_registers){
                                 {[HP_RIP] = frame.pc, [HP_RSP] = frame.sp, [HP_RBP] = frame.fp},
                                 1 << HP_RIP | 1 << HP_RSP | 1 << HP_RBP});
    return native;
}

static void walk_stack(void *instance, struct hp_walk *walk)
{
    struct instance *java = instance;
    if (!java->is_ready && !get_ready(java, walk))
        return;
    for (size_t i = 0; i < walk->count; i++)
        if (hp_java_code_has(&java->code, walk->registers[i].value[HP_RIP]) &&
            !(i = walk_java_frames(java, walk, i)))
            return;
}

const struct hp_runtime_reader hp_java_reader = {recognise, free, attach, detach, walk_stack};
