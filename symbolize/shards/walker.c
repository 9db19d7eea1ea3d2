#include "symbolize/shards/walker.h"

#include <string.h>

#include "symbolize/expression.h"
#include "symbolize/unwind.h"

enum {
    // Steps are kept by block of code, a few to a line of the CPU's cache.
    BLOCK_BYTES = 256,
    SET_BITS = 13,
    WAYS = 4,

    WORD = 8,
};

// A frame that is found from it lies in no stack.
static const uint64_t UNKNOWN_BP = 1ULL << 63;

enum step_kind {
    STEP_UNREAD,
    STEP_UNUSUAL,
    STEP_ROOT,
    STEP_FROM_SP,
    STEP_FROM_BP
};

// What of a rule leads to the caller's stack, frame and instruction pointers.
struct step {
    int32_t cfa_offset;
    int16_t saved_bp;   // from the return address, or 0
    uint8_t more_bytes; // after its first, where it holds too
    uint8_t kind;
};

struct set {
    hp_code_key firsts[WAYS];
    struct step steps[WAYS];
};

// A walk under way.
struct lane {
    const uint8_t *stack;
    uint64_t bottom, last_word; // the address of the copy, and an offset in it
    uint64_t sp;
    const void *bp;       // where it is; most stacks are walked without it
    struct hp_range code; // of the last frame, and likely of the next
    const struct hp_code_rules *rules;
    hp_code_key key;
    struct set *set;
    struct hp_walk_job *job;
};

struct hp_walker {
    struct set sets[1 << SET_BITS];
};

struct hp_walker *hp_walker_create(void)
{
    return hp_alloc_sparse(sizeof(struct hp_walker));
}

void hp_walker_destroy(struct hp_walker *walker)
{
    free(walker);
}

static struct step step_of(const struct hp_unwind_rule *rule)
{
    int saved_bp = rule->saved_at[HP_SLOT_RBP] ? rule->saved_at[HP_SLOT_RBP] + WORD : 0;
    bool is_usual =
        rule->saved_at[HP_SLOT_RIP] == -WORD && (saved_bp < 0 || !rule->saved_at[HP_SLOT_RBP]);
    return (struct step){rule->cfa_offset, saved_bp,
                         .kind = rule->kind == HP_RULE_ROOT     ? STEP_ROOT
                                 : !is_usual                    ? STEP_UNUSUAL
                                 : rule->cfa_register == HP_RSP ? STEP_FROM_SP
                                 : rule->cfa_register == HP_RBP ? STEP_FROM_BP
                                                                : STEP_UNUSUAL};
}

// It takes the place of the oldest in its set.
__attribute__((noinline)) static struct step read_step(const struct hp_code_rules *rules,
                                                       struct set *set, hp_code_key key)
{
    if (!rules)
        return (struct step){.kind = STEP_UNREAD};
    memmove(set->firsts + 1, set->firsts, (WAYS - 1) * sizeof(*set->firsts));
    memmove(set->steps + 1, set->steps, (WAYS - 1) * sizeof(*set->steps));
    set->firsts[0] = key;
    set->steps[0] = (struct step){.kind = STEP_UNUSUAL};
    struct hp_unwind_rule rule;
    struct hp_range valid;
    uint64_t vaddr = hp_key_address(key), block = vaddr - vaddr % BLOCK_BYTES;
    if (hp_code_rules_find_usual(rules, vaddr, &rule, &valid)) {
        uint64_t start = HP_MAX(valid.start, block), end = HP_MIN(valid.end, block + BLOCK_BYTES);
        set->firsts[0] -= vaddr - start;
        set->steps[0] = step_of(&rule);
        set->steps[0].more_bytes = end - start - 1;
    }
    return set->steps[0];
}

// Neighbouring blocks have neighbouring sets, so a small program touches few pages.
static struct set *set_of(struct hp_walker *walker, hp_code_key key)
{
    return &walker->sets[(key / BLOCK_BYTES + hp_key_module(key) * 0x9e37ULL) % (1 << SET_BITS)];
}

// Which way holds a step is a matter of chance, so all are tried without a branch.
static inline struct step find_step(const struct lane *lane)
{
    const struct set *set = lane->set;
    unsigned holders = 0;
#pragma GCC unroll 4
    for (size_t way = WAYS; way--;)
        holders = 2 * holders + (lane->key - set->firsts[way] <= set->steps[way].more_bytes);
    const struct step *held = holders ? &set->steps[__builtin_ctz(holders)] : NULL;
    return held && held->kind ? *held : read_step(lane->rules, lane->set, lane->key);
}

static uint64_t word_at(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof(word));
    return word;
}

static bool end(const struct lane *lane, enum hp_walk_outcome outcome)
{
    lane->job->outcome = outcome;
    lane->job->last_sp = lane->sp;
    return false;
}

static bool move_to_code(struct lane *lane, uint64_t address, bool is_caller)
{
    const struct hp_layout *layout = lane->job->layout;
    const struct hp_range *code = hp_ranges_find(&layout->ranges, address);
    if (!code || address - is_caller < code->start)
        return false;
    lane->code = *code;
    lane->rules = layout->rules.items[code - layout->ranges.items];
    return true;
}

// This and the next two return whether the walk goes on, and start loading what it needs then.
static inline bool enter_frame(struct hp_walker *walker, struct lane *lane, uint64_t address,
                               bool is_caller)
{
    if ((address <= lane->code.start || address >= lane->code.end) &&
        !move_to_code(lane, address, is_caller))
        return end(lane, HP_WALK_DECLINED);
    lane->key = address - is_caller + lane->code.value;
    lane->set = set_of(walker, lane->key);
    hp_prefetch(lane->set);
    HP_PUSH(lane->job->keys, lane->key);
    return true;
}

static inline bool leave_frame(struct lane *lane)
{
    struct step step = find_step(lane);
    if (step.kind < STEP_FROM_SP)
        return end(lane, step.kind == STEP_ROOT     ? HP_WALKED_WHOLE
                         : step.kind == STEP_UNREAD ? HP_WALK_LACKS_RULES
                                                    : HP_WALK_DECLINED);
    uint64_t sp = word_at(step.kind == STEP_FROM_BP ? lane->bp : &lane->sp) + step.cfa_offset,
             offset = sp - WORD - lane->bottom, bp_offset = offset + step.saved_bp;
    if (sp <= lane->sp)
        return end(lane, HP_WALK_DECLINED);
    if (offset > lane->last_word)
        return end(lane,
                   offset < HP_DEEPEST_READ_BYTES ? HP_WALKED_TO_END_OF_COPY : HP_WALK_DECLINED);
    lane->sp = sp;
    hp_prefetch(lane->stack + offset);
    hp_prefetch(lane->stack + offset + step.saved_bp);
    if (bp_offset <= lane->last_word) {
        const void *places[] = {lane->bp, lane->stack + bp_offset}; // a branch would be a guess
        lane->bp = places[step.saved_bp != 0];
    } else if (-bp_offset > HP_RED_ZONE_BYTES) { // else it was popped
        lane->bp = &UNKNOWN_BP;
    }
    return true;
}

static inline bool return_to_caller(struct hp_walker *walker, struct lane *lane)
{
    return enter_frame(walker, lane, word_at(lane->stack + (lane->sp - WORD - lane->bottom)), true);
}

static bool begin(struct hp_walker *walker, struct lane *lane, struct hp_walk_job *job)
{
    const struct hp_sample_event *sample = job->sample;
    const uint64_t *registers = sample->user.value;
    lane->stack = sample->stack;
    lane->bottom = lane->sp = registers[HP_RSP];
    lane->last_word = sample->stack_size - WORD;
    lane->bp = sample->user.known >> HP_RBP & 1 ? &registers[HP_RBP] : &UNKNOWN_BP;
    lane->code = (struct hp_range){0};
    lane->job = job;
    job->keys.count = 0;
    return sample->stack_size < WORD ? end(lane, HP_WALK_DECLINED)
                                     : enter_frame(walker, lane, registers[HP_RIP], false);
}

// Each frame of a stack waits for two loads from memory, one after the other. So all stacks advance
// a frame at a time, and their loads overlap.
void hp_walker_walk(struct hp_walker *walker, struct hp_walk_job *jobs, size_t count)
{
    struct lane lanes[HP_MOST_WALKS];
    size_t active = 0;
    for (size_t i = 0; i < count; i++) {
        hp_prefetch(&jobs[i].sample->user.value[HP_RSP]);
        hp_prefetch(&jobs[i].sample->stack);
    }
    for (size_t i = 0; i < count; i++)
        active += begin(walker, &lanes[active], &jobs[i]);
    for (size_t depth = 1; active && depth < HP_MOST_FRAMES; depth++) {
        for (size_t i = active; i--;)
            if (!leave_frame(&lanes[i]))
                lanes[i] = lanes[--active];
        for (size_t i = active; i--;)
            if (!return_to_caller(walker, &lanes[i]))
                lanes[i] = lanes[--active];
    }
    while (active)
        end(&lanes[--active], HP_WALK_DECLINED);
}
