#include "symbolize/runtimes/java/frames.h"

enum {
    // Below an interpreted frame's pointer.
    CALLER_SP_AT = 8,
    METHOD_AT = 24,
    BYTECODE_AT = 64,

    NEAR_BYTES = 4096,
    SEARCHED_WORDS = 8,
};

struct frame {
    uint64_t pc, sp, fp;
};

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
static bool is_return_address(struct hp_java_code *code, uint64_t pc)
{
    struct hp_java_place place;
    return hp_java_is_interpreted(code, pc) || pc == code->call_stub_return ||
           (hp_java_place_at(code, pc, true, &place) && place.follows_call);
}

static const struct hp_code_site *
interpreted_site(struct hp_java_code *code, const struct hp_java_method *method, int64_t index)
{
    struct hp_frame frame = hp_java_frame(code->methods, method, index);
    return hp_runtime_site(code->methods->host, &frame, 1, HP_DOUBT_NONE);
}

// While a frame is being made, RBX has the method and R13 the caller's stack pointer. The return
// address is on top, or in RAX while room is made for the locals.
static bool step_from_entry(struct hp_java_code *code, struct hp_walk *walk, struct frame *frame,
                            const uint64_t *registers)
{
    const struct hp_java_method *method = hp_java_method_at(code->methods, registers[HP_RBX]);
    push(walk,
         method ? interpreted_site(code, method, -1) : hp_java_stub_site(code, "Interpreter"));
    uint64_t built = frame->fp - frame->sp;
    if (built < BYTECODE_AT) {
        *frame = (struct frame){word_at(walk, frame->fp + 8),
                                built ? word_at(walk, frame->fp - CALLER_SP_AT) : registers[HP_R13],
                                word_at(walk, frame->fp)};
        return true;
    }
    const uint64_t candidates[] = {word_at(walk, frame->sp), registers[HP_RAX]};
    for (size_t i = 0; i < HP_COUNT(candidates); i++) {
        if (is_return_address(code, candidates[i])) {
            *frame = (struct frame){candidates[i], registers[HP_R13], frame->fp};
            return true;
        }
    }
    return false;
}

// `registers` are NULL in a caller. While a method runs, R13 points at its bytecode.
static bool step_interpreted(struct hp_java_code *code, struct hp_walk *walk, struct frame *frame,
                             const uint64_t *registers)
{
    if (registers &&
        (registers[HP_R13] - frame->sp < NEAR_BYTES || frame->fp - frame->sp < BYTECODE_AT))
        return step_from_entry(code, walk, frame, registers);
    const struct hp_java_method *method =
        frame->fp > frame->sp
            ? hp_java_method_at(code->methods, word_at(walk, frame->fp - METHOD_AT))
            : NULL;
    if (!method) {
        if (registers)
            push(walk, hp_java_stub_site(code, "Interpreter"));
        return false;
    }
    uint64_t index = registers ? registers[HP_R13] - method->bytecode : UINT64_MAX;
    if (index >= method->bytecode_size)
        index = word_at(walk, frame->fp - BYTECODE_AT) - method->bytecode;
    if (method->bytecode_size && index >= method->bytecode_size) // a native method has none
        return false;
    push(walk, interpreted_site(code, method, method->bytecode_size ? (int64_t)index : -1));
    *frame = (struct frame){word_at(walk, frame->fp + 8), word_at(walk, frame->fp - CALLER_SP_AT),
                            word_at(walk, frame->fp)};
    return true;
}

// For code that does not say how large its frame is, or has pushed something for a moment.
static bool search_for_caller(struct hp_java_code *code, struct hp_walk *walk, struct frame *frame,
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
        if (is_return_address(code, caller.pc)) {
            *frame = caller;
            return true;
        }
    }
    return false;
}

static bool step_compiled(struct hp_java_code *code, struct hp_walk *walk, struct frame *frame,
                          bool is_top)
{
    struct hp_java_place place, original;
    if (!hp_java_place_at(code, frame->pc, !is_top, &place))
        return false;
    if (!is_top && !place.follows_call && place.is_method) { // it returns to be deoptimised
        if (!hp_java_place_at(code, word_at(walk, frame->sp + place.original_pc_at), true,
                              &original) ||
            original.blob != place.blob)
            return false;
        place = original;
    }
    push(walk, place.site);
    if (!place.frame_bytes)
        return search_for_caller(code, walk, frame, is_top);
    uint64_t bytes = place.state == HP_JAVA_FRAME_ABSENT    ? 8
                     : place.state == HP_JAVA_FRAME_POINTER ? 16
                                                            : place.frame_bytes;
    struct frame caller = caller_at(walk, frame->sp + bytes);
    if (place.state == HP_JAVA_FRAME_ABSENT || place.state == HP_JAVA_FRAME_UNSAVED)
        caller.fp = frame->fp;
    if ((is_top || !place.is_method) && !is_return_address(code, caller.pc))
        return search_for_caller(code, walk, frame, is_top);
    *frame = caller;
    return true;
}

size_t hp_java_walk(struct hp_java_code *code, struct hp_walk *walk, size_t first)
{
    const struct hp_registers top = walk->registers[first];
    struct frame frame = {top.value[HP_RIP], top.value[HP_RSP],
                          top.known >> HP_RBP & 1 ? top.value[HP_RBP] : 0};
    bool is_top = !first || walk->sites[first - 1]->rule.is_signal_frame;
    walk->count = first;
    walk->end = HP_UNWIND_STUCK;
    for (; is_top || frame.pc != code->call_stub_return; is_top = false) {
        uint64_t sp = frame.sp;
        if (walk->count == HP_MOST_FRAMES ||
            !(hp_java_is_interpreted(code, frame.pc)
                  ? step_interpreted(code, walk, &frame, is_top ? top.value : NULL)
                  : step_compiled(code, walk, &frame, is_top)) ||
            frame.sp + is_top <= sp) {
            if (walk->count == first)
                push(walk, hp_runtime_stand_in(code->methods->host, code->methods->module,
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
