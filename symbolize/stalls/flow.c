#include "symbolize/stalls/flow.h"

#include "base/cursor.h"

enum {
    MOST_TABLE_BYTES = 4096,
    MOST_SEARCHED_STEPS = 400,
    SEARCH_WINDOW_STEPS = 2048,
};

void hp_flow_destroy(struct hp_flow *flow)
{
    if (!flow)
        return;
    free(flow->code);
    free(flow->steps.items);
    free(flow);
}

uint32_t hp_flow_step_at(const struct hp_flow *flow, uint64_t elf_vaddr)
{
    uint64_t offset = elf_vaddr - flow->start;
    for (size_t low = 0, high = offset < flow->size ? flow->steps.count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (flow->steps.items[middle].offset == offset)
            return middle;
        if (flow->steps.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return HP_NO_STEP;
}

static bool falls_through(const struct hp_step *step)
{
    return !step->is_dead && step->control != HP_JUMPS && step->control != HP_JUMPS_INDIRECTLY &&
           step->control != HP_STOPS;
}

// A table holds distances from its own start, or addresses. It ends with the first entry that is
// no instruction of the function.
static void mark_table(struct hp_flow *flow, const struct hp_image *image, uint64_t table)
{
    uint8_t bytes[MOST_TABLE_BYTES];
    size_t size = hp_image_read(image, table, bytes, sizeof(bytes));
    for (size_t width = 4; width <= 8; width += 4) {
        for (struct hp_cursor entries = hp_cursor_over(bytes, size); entries.left >= width;) {
            uint32_t step = hp_flow_step_at(
                flow, width == 4 ? table + (int32_t)hp_take_u32(&entries) : hp_take_u64(&entries));
            if (step == HP_NO_STEP)
                break;
            flow->steps.items[step].is_entered = true;
        }
    }
}

// Each step's target is an offset until then.
static void link_steps(struct hp_flow *flow)
{
    struct hp_step *steps = flow->steps.items;
    for (uint32_t i = 0; i < flow->steps.count; i++) {
        if (steps[i].target != HP_NO_STEP)
            steps[i].target = hp_flow_step_at(flow, flow->start + steps[i].target);
        if (steps[i].target != HP_NO_STEP) {
            steps[i].next_jump = steps[steps[i].target].first_jump;
            steps[steps[i].target].first_jump = i;
        }
    }
    for (uint32_t i = 0; i < flow->steps.count; i++) {
        steps[i].is_entered |= !i || steps[i - 1].control == HP_CALLS;
        steps[i].is_dead = steps[i].control == HP_PADS && !steps[i].is_entered &&
                           steps[i].first_jump == HP_NO_STEP && !falls_through(&steps[i - 1]);
    }
}

struct hp_flow *hp_flow_create(const void *code, size_t size, uint64_t elf_vaddr,
                               const struct hp_image *image)
{
    HP_AUTO(hp_flow) struct hp_flow *flow = HP_NEW(struct hp_flow);
    *flow = (struct hp_flow){elf_vaddr, hp_memdup(code, size), .size = size};
    HP_RESERVE(flow->steps, size / 4);
    HP_AUTO_VEC HP_VEC(uint64_t) tables = {0};
    bool jumps_indirectly = false;
    struct hp_outline outline;
    for (size_t offset = 0; offset < size; offset += outline.length) {
        if (!hp_outline_decode(flow->code + offset, size - offset, elf_vaddr + offset, &outline))
            return NULL;
        uint64_t target = outline.target - elf_vaddr;
        HP_PUSH(flow->steps, {offset, outline.target && target < size ? target : HP_NO_STEP,
                              HP_NO_STEP, HP_NO_STEP, .control = outline.control});
        jumps_indirectly |= outline.control == HP_JUMPS_INDIRECTLY;
        flow->has_pause |= outline.pauses;
        flow->has_integer_division |= outline.divides_integers;
        flow->has_string |= outline.is_string;
        if (outline.table)
            HP_PUSH(tables, outline.table);
    }
    for (size_t i = 0; image && jumps_indirectly && i < tables.count; i++)
        mark_table(flow, image, tables.items[i]);
    link_steps(flow);
    return HP_MOVE(flow);
}

struct hp_flow *hp_flow_read(const struct hp_image *image, struct hp_range extent)
{
    size_t size = extent.end - extent.start;
    HP_AUTO_FREE uint8_t *code = hp_alloc(size, 1);
    return hp_image_is_x86_64(image) && hp_image_read(image, extent.start, code, size) == size
               ? hp_flow_create(code, size, extent.start, image)
               : NULL;
}

struct hp_op hp_flow_op(const struct hp_flow *flow, uint32_t step)
{
    uint32_t offset = flow->steps.items[step].offset;
    struct hp_op op;
    hp_op_decode(flow->code + offset, flow->size - offset, flow->start + offset, &op);
    return op;
}

size_t hp_flow_ways(const struct hp_flow *flow, uint32_t step, uint32_t ways[HP_MOST_WAYS])
{
    const struct hp_step *steps = flow->steps.items;
    if (steps[step].is_entered)
        return 0;
    size_t count = 0;
    if (falls_through(&steps[step - 1]))
        ways[count++] = step - 1;
    for (uint32_t jump = steps[step].first_jump; jump != HP_NO_STEP; jump = steps[jump].next_jump) {
        if (count == HP_MOST_WAYS)
            return 0;
        ways[count++] = jump;
    }
    return count;
}

uint32_t hp_flow_only_way(const struct hp_flow *flow, uint32_t step)
{
    uint32_t ways[HP_MOST_WAYS];
    return hp_flow_ways(flow, step, ways) == 1 ? ways[0] : HP_NO_STEP;
}

uint32_t hp_flow_loop_end(const struct hp_flow *flow, uint32_t head)
{
    const struct hp_step *steps = flow->steps.items;
    uint32_t last = steps[head].first_jump, end = HP_NO_STEP; // the list runs backwards
    if (last == HP_NO_STEP || last < head)
        return HP_NO_STEP;
    HP_AUTO_FREE bool *reached = hp_alloc(last - head + 2, sizeof(*reached));
    reached[0] = true;
    for (uint32_t i = head; i <= last; i++) {
        if (!reached[i - head])
            continue;
        reached[i + 1 - head] |= falls_through(&steps[i]);
        if (steps[i].target == head)
            end = i;
        else if (steps[i].target > i && steps[i].target <= last)
            reached[steps[i].target - head] = true;
    }
    return end;
}

// A breadth-first search.
hp_index_vec hp_flow_cycle(const struct hp_flow *flow, uint32_t step, uint32_t most_steps)
{
    struct visit {
        uint32_t step, from, depth;
    } queue[MOST_SEARCHED_STEPS + 2];
    queue[0] = (struct visit){.step = step};
    bool seen[SEARCH_WINDOW_STEPS] = {0}; // with `step` in the middle
    hp_index_vec cycle = {0};
    for (size_t at = 0, count = 1;
         at < count && count < MOST_SEARCHED_STEPS && queue[at].depth <= most_steps; at++) {
        if (at && queue[at].step == step) {
            HP_RESERVE(cycle, queue[at].depth);
            cycle.count = queue[at].depth;
            for (; at; at = queue[at].from)
                cycle.items[queue[at].depth - 1] = queue[at].step;
            break;
        }
        const struct hp_step *here = &flow->steps.items[queue[at].step];
        const uint32_t next[] = {falls_through(here) ? queue[at].step + 1 : HP_NO_STEP,
                                 here->target};
        for (size_t i = 0; i < HP_COUNT(next); i++) {
            uint32_t place = next[i] - step + SEARCH_WINDOW_STEPS / 2;
            if (next[i] >= flow->steps.count || place >= SEARCH_WINDOW_STEPS || seen[place])
                continue;
            seen[place] = true;
            queue[count++] = (struct visit){next[i], at, queue[at].depth + 1};
        }
    }
    return cycle;
}
