#include "symbolize/shards/layout.h"

enum {
    SLOTS = 2048
};

static void add_code(struct hp_layout *layout, struct hp_range mapped,
                     const struct hp_mapping *mapping)
{
    const struct hp_code_module *module = mapping->module;
    hp_code_key base = (hp_code_key)module->index << HP_KEY_ADDRESS_BITS;
    HP_EACH (segment, module->binary->code) {
        uint64_t start = HP_MAX(segment->start, mapped.start - mapping->file_start),
                 end = HP_MIN(segment->end, mapped.end - mapping->file_start),
                 first_vaddr = start + segment->value, end_vaddr = end + segment->value;
        if (start >= end || first_vaddr > end_vaddr || hp_key_module(end_vaddr) ||
            hp_key_module(base) != module->index)
            continue;
        HP_PUSH(layout->ranges, {mapping->file_start + start, mapping->file_start + end,
                                 base + segment->value - mapping->file_start});
        HP_PUSH(layout->rules, module->rules);
    }
}

const struct hp_layout *hp_layout_of(struct hp_layouts *layouts, struct hp_tasks *tasks,
                                     struct hp_process *process)
{
    if (!layouts->slots)
        layouts->slots = hp_alloc(SLOTS, sizeof(struct hp_layout *));
    uint64_t id = hp_tasks_layout_id(tasks, process);
    struct hp_layout **slot = &layouts->slots[id % SLOTS];
    if (*slot && (*slot)->id == id)
        return *slot;
    if (*slot)
        HP_PUSH(layouts->replaced, *slot);
    else
        HP_PUSH(layouts->used, id % SLOTS);
    *slot = HP_NEW(struct hp_layout);
    (*slot)->id = id;
    HP_EACH (range, process->ranges) {
        const struct hp_mapping *mapping = &process->mappings.items[range->value];
        if (mapping->module && mapping->module->binary)
            add_code(*slot, *range, mapping);
    }
    return *slot;
}

void hp_layouts_replace_all(struct hp_layouts *layouts)
{
    HP_EACH (slot, layouts->used)
        HP_PUSH(layouts->replaced, HP_MOVE(layouts->slots[*slot]));
    layouts->used.count = 0;
}

void hp_layouts_free_replaced(struct hp_layouts *layouts)
{
    HP_EACH (layout, layouts->replaced) {
        free((*layout)->ranges.items);
        free((*layout)->rules.items);
        free(*layout);
    }
    layouts->replaced.count = 0;
}

void hp_layouts_deinit(struct hp_layouts *layouts)
{
    hp_layouts_replace_all(layouts);
    hp_layouts_free_replaced(layouts);
    free(layouts->replaced.items);
    free(layouts->used.items);
    free(layouts->slots);
}
