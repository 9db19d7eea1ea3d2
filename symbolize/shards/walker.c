#include "symbolize/shards/walker.h"

#include <string.h>

#include "symbolize/expression.h"
#include "symbolize/unwind.h"

enum {
    // Steps are kept by block of code, a few to a line of the CPU's cache.
    BLOCK_BYTES = 256,
    SET_BITS = 13,
    WAYS = 4,
    TRAIL_SLOTS = 1024,
    PREFETCHED_BYTES = 1024,
    PREFETCHED_FRAMES = 32,
};

enum step_kind {
    STEP_UNREAD,
    STEP_UNUSUAL,
    STEP_ROOT,
    STEP_FROM_SP,
    STEP_FROM_BP
};

// What of a rule leads to the caller's stack, frame and instruction pointers.
struct step {
    hp_code_key key;
    int32_t cfa_offset;
    int16_t saved_bp;   // from the CFA, or 0
    uint8_t more_bytes; // after `key`, where it holds too
    uint8_t kind;
};

struct frame {
    uint64_t sp, return_address;
    struct step step;
};

// The frames of a thread's last stack, innermost first.
struct trail {
    uint64_t layout_id;
    HP_VEC(struct frame) frames;
};

struct hp_walker {
    struct step (*sets)[WAYS];
    struct trail trails[TRAIL_SLOTS];
    HP_VEC(struct frame) frames; // of the stack at hand
    char room_for_sets[((1 << SET_BITS) + 1) * HP_CACHE_LINE_BYTES];
};

struct hp_walker *hp_walker_create(void)
{
    struct hp_walker *walker = HP_NEW(struct hp_walker);
    walker->sets =
        (void *)(walker->room_for_sets + -(uintptr_t)walker->room_for_sets % HP_CACHE_LINE_BYTES);
    return walker;
}

void hp_walker_destroy(struct hp_walker *walker)
{
    if (!walker)
        return;
    for (size_t i = 0; i < TRAIL_SLOTS; i++)
        free(walker->trails[i].frames.items);
    free(walker->frames.items);
    free(walker);
}

static struct step read_step(const struct hp_code_rules *rules, hp_code_key key)
{
    struct hp_unwind_rule rule;
    struct hp_range valid;
    uint64_t vaddr = hp_key_address(key), block = vaddr - vaddr % BLOCK_BYTES;
    if (!hp_code_rules_find_usual(rules, vaddr, &rule, &valid))
        return (struct step){key, .kind = STEP_UNUSUAL};
    uint64_t start = HP_MAX(valid.start, block), end = HP_MIN(valid.end, block + BLOCK_BYTES);
    return (struct step){key - (vaddr - start), rule.cfa_offset, rule.saved_at[HP_SLOT_RBP],
                         end - start - 1,
                         rule.kind == HP_RULE_ROOT          ? STEP_ROOT
                         : rule.saved_at[HP_SLOT_RIP] != -8 ? STEP_UNUSUAL
                         : rule.cfa_register == HP_RSP      ? STEP_FROM_SP
                         : rule.cfa_register == HP_RBP      ? STEP_FROM_BP
                                                            : STEP_UNUSUAL};
}

// Neighbouring blocks have neighbouring sets, so a small program touches few pages.
static struct step *set_of(const struct hp_walker *walker, hp_code_key key)
{
    return walker->sets[(key / BLOCK_BYTES + hp_key_module(key) * 0x9e37ULL) % (1 << SET_BITS)];
}

// `*range` is the last that was used. The step has the address's own key, and is unread if the
// rules are not open.
static inline struct step find_step(struct hp_walker *walker, const struct hp_layout *layout,
                                    const struct hp_range **range, uint64_t address, bool is_caller)
{
    if (!*range || address < (*range)->start || address >= (*range)->end)
        *range = hp_ranges_find(&layout->ranges, address);
    if (!*range || address - is_caller < (*range)->start)
        return (struct step){.kind = STEP_UNUSUAL};
    hp_code_key key = address - is_caller + (*range)->value;
    struct step *set = set_of(walker, key);
    size_t way = 0;
    while (way < WAYS && key - set[way].key > set[way].more_bytes)
        way++;
    if (way == WAYS || !set[way].kind) {
        const struct hp_code_rules *rules = layout->rules.items[*range - layout->ranges.items];
        if (!rules)
            return (struct step){.key = key};
        for (way = WAYS - 1; way; way--)
            set[way] = set[way - 1];
        set[0] = read_step(rules, key);
    }
    struct step step = set[way];
    step.key = key;
    return step;
}

// A caller that the last stack had at the same depth needs no look-up. Its return address is still
// read from this stack, so nothing is taken on trust; and since those reads no longer wait for each
// other's rules, they overlap. `frames` has room for `most`.
static struct hp_walked walk(struct hp_walker *walker, const struct hp_layout *layout,
                             const struct hp_sample_event *sample, const struct trail *last,
                             struct frame *frames, size_t most)
{
    struct hp_frame_state stack = {.stack = sample->stack,
                                   .stack_address = sample->user.value[HP_RSP],
                                   .stack_size = sample->stack_size};
    uint64_t sp = stack.stack_address, bp = sample->user.value[HP_RBP], address = 0;
    bool knows_bp = sample->user.known >> HP_RBP & 1;
    static const struct frame none = {.sp = UINT64_MAX};
    const struct frame *known = last->layout_id == layout->id ? last->frames.items + 1 : &none;
    const struct hp_range *range = NULL;
    struct step step = find_step(walker, layout, &range, sample->user.value[HP_RIP], false);
    for (uint32_t count = 1; count <= most; count++) {
        frames[count - 1] = (struct frame){sp, address, step};
        if (step.kind == STEP_UNREAD)
            return (struct hp_walked){HP_WALK_LACKS_RULES,
                                      .lacking_module = hp_key_module(step.key)};
        if (step.kind < STEP_FROM_SP)
            return (struct hp_walked){step.kind == STEP_ROOT ? HP_WALKED_WHOLE : HP_WALK_DECLINED,
                                      count, .last_sp = sp};
        uint64_t cfa = (step.kind == STEP_FROM_BP ? bp : sp) + step.cfa_offset;
        if ((step.kind == STEP_FROM_BP && !knows_bp) || cfa <= sp || cfa == none.sp)
            break;
        if (step.saved_bp)
            knows_bp = hp_frame_read(&stack, cfa + step.saved_bp, &bp) ||
                       (knows_bp && hp_frame_was_popped(&stack, cfa + step.saved_bp));
        stack.read_past_copy = false;
        if (!hp_frame_read(&stack, cfa - 8, &address))
            return (struct hp_walked){stack.read_past_copy ? HP_WALKED_TO_END_OF_COPY
                                                           : HP_WALK_DECLINED,
                                      count, .last_sp = sp};
        sp = cfa;
        while (known->sp < sp)
            known++;
        step = known->sp == sp && known->return_address == address
                   ? known->step
                   : find_step(walker, layout, &range, address, true);
    }
    return (struct hp_walked){.outcome = HP_WALK_DECLINED};
}

void hp_walker_prefetch(const struct hp_walker *walker, const struct hp_layout *layout,
                        const struct hp_event *event)
{
    const struct hp_sample_event *sample = &event->sample;
    const struct trail *last = &walker->trails[event->tid % TRAIL_SLOTS];
    const struct hp_range *range = hp_ranges_find(&layout->ranges, sample->user.value[HP_RIP]);
    if (range)
        __builtin_prefetch(set_of(walker, sample->user.value[HP_RIP] + range->value));
    for (size_t i = 0; i < HP_MIN(sample->stack_size, PREFETCHED_BYTES); i += HP_CACHE_LINE_BYTES)
        __builtin_prefetch(sample->stack + i, 0, 0);
    for (size_t i = 0; i < HP_MIN(last->frames.count, PREFETCHED_FRAMES); i++) {
        uint64_t offset = last->frames.items[i].sp - 8 - sample->user.value[HP_RSP];
        if (offset >= PREFETCHED_BYTES && offset < sample->stack_size)
            __builtin_prefetch(sample->stack + offset, 0, 0);
    }
}

struct hp_walked hp_walker_walk(struct hp_walker *walker, const struct hp_layout *layout,
                                const struct hp_event *event, hp_code_keys *keys)
{
    struct trail *last = &walker->trails[event->tid % TRAIL_SLOTS];
    size_t most = HP_MIN(event->sample.stack_size / 8 + 1, HP_MOST_FRAMES - 1);
    HP_RESERVE(walker->frames, most);
    const struct frame *frames = walker->frames.items;
    struct hp_walked walked =
        walk(walker, layout, &event->sample, last, walker->frames.items, most);
    if (walked.outcome >= HP_WALK_DECLINED)
        return walked;
    HP_RESERVE(*keys, keys->count + walked.count);
    hp_code_key *added = keys->items + keys->count;
    for (size_t i = 0; i < walked.count; i++)
        added[i] = frames[i].step.key;
    keys->count += walked.count;

    HP_RESERVE(last->frames, walked.count + 1);
    memcpy(last->frames.items, frames, walked.count * sizeof(*frames));
    last->frames.items[walked.count].sp = UINT64_MAX; // ends the search in walk()
    last->frames.count = walked.count;
    last->layout_id = layout->id;
    return walked;
}
