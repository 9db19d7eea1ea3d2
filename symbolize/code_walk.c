#include "symbolize/code_walk.h"

#include "base/map.h"
#include "symbolize/stack_ops.h"

enum {
    MOST_INSTRUCTIONS = 5000
};

// A register's value, as an offset from what one of the two held where the walk began.
struct place {
    enum {
        LOST,
        FROM_SP,
        FROM_BP
    } base;
    int64_t offset;
};

// One way through the code.
struct path {
    uint64_t vaddr;
    struct place sp, bp;
    struct place pushed[HP_SLOT_COUNT]; // where the path saved a register and has yet to pop it
    struct place popped[HP_SLOT_COUNT]; // where it found one that had been saved before it began
    struct place shallowest_call;
    bool has_popped;
};

struct walk {
    struct hp_stack_op_reader reader;
    int word;
    // What follows a call is tried last, since the callee may never return.
    HP_VEC(struct path) waiting, after_calls;
    struct hp_map visited;
    bool unsure; // some path could not be followed
};

static void walk_deinit(struct walk *walk)
{
    free(walk->waiting.items);
    free(walk->after_calls.items);
    hp_map_deinit(&walk->visited);
}

static struct walk walk_from(const struct hp_binary *binary, uint64_t vaddr, bool after_call)
{
    struct walk walk = {.reader.binary = binary, .word = hp_binary_word(binary)};
    HP_PUSH(
        walk.waiting,
        {vaddr, {FROM_SP, 0}, {FROM_BP, 0}, .shallowest_call.base = after_call ? FROM_SP : LOST});
    return walk;
}

// Takes a path that is at an instruction not yet seen.
static bool next(struct walk *walk, struct path *path, struct hp_stack_op *op)
{
    while (walk->waiting.count || walk->after_calls.count) {
        *path = walk->waiting.count ? walk->waiting.items[--walk->waiting.count]
                                    : walk->after_calls.items[--walk->after_calls.count];
        if (hp_map_get(&walk->visited, path->vaddr, 0))
            continue;
        if (walk->visited.entries.count == MOST_INSTRUCTIONS) {
            walk->unsure = true;
            return false;
        }
        hp_map_put(&walk->visited, path->vaddr, 0, 1);
        *op = hp_stack_op_at(&walk->reader, path->vaddr);
        return true;
    }
    return false;
}

static struct place plus(struct place place, int64_t amount)
{
    return (struct place){place.base, place.offset + amount};
}

static void pop(struct path *path, unsigned slot, int word)
{
    if (slot < HP_SLOT_COUNT) {
        struct place *pushed = &path->pushed[slot];
        bool is_own = pushed->base == path->sp.base && pushed->offset == path->sp.offset;
        if (is_own)
            pushed->base = LOST;
        else if (!pushed->base)
            path->popped[slot] = path->sp;
        if (slot == HP_SLOT_RBP)
            path->bp = (struct place){is_own ? FROM_BP : LOST, 0};
    }
    path->sp.offset += word;
    path->has_popped = true;
}

static void move_stack(struct path *path, const struct hp_stack_op *op, int word)
{
    switch (op->kind) {
    case HP_STACK_OP_PUSH:
        path->sp.offset -= word;
        if (op->slot < HP_SLOT_COUNT && !path->pushed[op->slot].base)
            path->pushed[op->slot] = path->sp;
        break;
    case HP_STACK_OP_POP:
        pop(path, op->slot, word);
        break;
    case HP_STACK_OP_ADD:
        path->sp.offset += op->amount;
        break;
    case HP_STACK_OP_SET_FRAME:
        path->bp = plus(path->sp, op->amount);
        break;
    case HP_STACK_OP_FROM_FRAME:
        path->sp = plus(path->bp, op->amount);
        break;
    case HP_STACK_OP_LEAVE:
        path->sp = path->bp;
        pop(path, HP_SLOT_RBP, word);
        break;
    case HP_STACK_OP_LOSE_STACK:
        path->sp.base = LOST;
        break;
    case HP_STACK_OP_LOSE_FRAME:
        path->bp.base = LOST;
        break;
    case HP_STACK_OP_CALL:
        if (path->sp.base == FROM_SP &&
            (!path->shallowest_call.base || path->sp.offset > path->shallowest_call.offset))
            path->shallowest_call = path->sp;
        break;
    default:
        break;
    }
}

// Queues the paths that go on from the instruction. None runs on across `end_vaddr`.
static void advance(struct walk *walk, struct path path, const struct hp_stack_op *op,
                    uint64_t end_vaddr)
{
    move_stack(&path, op, walk->word);
    walk->unsure |= op->kind == HP_STACK_OP_UNKNOWN;
    uint64_t following = path.vaddr + op->length;
    if ((path.vaddr = op->target))
        HP_PUSH(walk->waiting, path);
    if ((path.vaddr = following) == end_vaddr || op->kind >= HP_STACK_OP_JUMP)
        return;
    if (op->kind == HP_STACK_OP_CALL)
        HP_PUSH(walk->after_calls, path);
    else
        HP_PUSH(walk->waiting, path);
}

// `saved` and `cfa` have a base in common, and the CFA is `distance` above `cfa_register`.
static struct hp_unwind_rule rule_of(uint8_t cfa_register, int64_t distance, struct place cfa,
                                     const struct place *saved, int word)
{
    if (distance < word || distance > INT32_MAX)
        return (struct hp_unwind_rule){0};
    struct hp_unwind_rule rule = {.kind = HP_RULE_OFFSETS,
                                  .check = HP_CHECK_ANY_CALL,
                                  .cfa_register = cfa_register,
                                  .cfa_offset = distance,
                                  .saved_at[HP_SLOT_RIP] = -word};
    for (int slot = 0; slot < HP_SLOT_RIP; slot++) {
        int64_t offset = saved[slot].offset - cfa.offset;
        if (saved[slot].base == cfa.base && offset < 0 && offset >= INT16_MIN)
            rule.saved_at[slot] = offset;
    }
    return rule;
}

static bool reach(const struct hp_binary *binary, struct hp_range function, uint64_t elf_vaddr,
                  struct path *path)
{
    HP_SCOPED(walk_deinit) struct walk walk = walk_from(binary, function.start, false);
    for (struct hp_stack_op op; next(&walk, path, &op);) {
        if (elf_vaddr - path->vaddr < op.length)
            return true;
        if (path->vaddr >= function.start && path->vaddr < function.end)
            advance(&walk, *path, &op, function.end);
    }
    return false;
}

bool hp_walk_from_start(const struct hp_binary *binary, struct hp_range function,
                        uint64_t elf_vaddr, struct hp_unwind_rule *out)
{
    struct path path;
    if (!reach(binary, function, elf_vaddr, &path))
        return false;
    int word = hp_binary_word(binary);
    struct place cfa = {FROM_SP, word};
    bool by_frame = path.bp.base == FROM_SP;
    struct place from = by_frame ? path.bp : path.sp;
    *out = rule_of(by_frame ? HP_RBP : HP_RSP, from.base == FROM_SP ? cfa.offset - from.offset : 0,
                   cfa, path.pushed, word);
    return true;
}

int64_t hp_walk_frame_bytes(const struct hp_binary *binary, struct hp_range function,
                            uint64_t elf_vaddr)
{
    struct path path;
    if (!reach(binary, function, elf_vaddr, &path))
        return 0;
    return path.sp.base == FROM_SP && path.sp.offset <= 0 ? hp_binary_word(binary) - path.sp.offset
                                                          : -1;
}

enum hp_walk_end hp_walk_to_return(const struct hp_binary *binary, uint64_t next_vaddr,
                                   bool after_call, uint64_t end_vaddr, struct hp_unwind_rule *out)
{
    if (next_vaddr == end_vaddr)
        return HP_WALK_NEVER_RETURNS;
    HP_SCOPED(walk_deinit) struct walk walk = walk_from(binary, next_vaddr, after_call);
    struct path path;
    for (struct hp_stack_op op; next(&walk, &path, &op);) {
        // A call is made with room on the stack. If one seems not to have been, it never
        // returned, and the path has run on into the next function.
        bool ran_on = path.sp.base == FROM_SP && path.shallowest_call.base &&
                      path.shallowest_call.offset >= path.sp.offset;
        if (op.kind == HP_STACK_OP_RETURN && !ran_on) {
            struct place cfa = plus(path.sp, walk.word);
            struct hp_unwind_rule rule =
                rule_of(cfa.base == FROM_SP ? HP_RSP : HP_RBP, cfa.base ? cfa.offset : 0, cfa,
                        path.popped, walk.word);
            if (rule.kind) {
                *out = rule;
                return HP_WALK_RETURNS;
            }
            walk.unsure = true;
        }
        // Having run on, a path may end in the next function's computed tail call.
        if (op.kind != HP_STACK_OP_UNKNOWN || !ran_on || !path.has_popped)
            advance(&walk, path, &op, end_vaddr);
    }
    return walk.unsure ? HP_WALK_UNSURE : HP_WALK_NEVER_RETURNS;
}
