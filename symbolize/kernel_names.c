#include "symbolize/kernel_names.h"

#include "base/text.h"
#include "symbolize/demangle.h"

struct kernel_names {
    struct hp_name_source source;
    struct hp_kallsyms *choices[2];
    uint64_t anchor_address;
    char *anchor_name, *module; // `module` is NULL without an anchor
    bool has_chosen;
    struct hp_kallsyms *table;
    struct hp_map functions;
};

static struct hp_kallsyms *choose_table(const struct kernel_names *self)
{
    for (size_t i = 0; i < HP_COUNT(self->choices) && self->choices[i]; i++)
        if (!self->module || hp_kallsyms_has(self->choices[i], self->anchor_address,
                                             self->anchor_name, self->module))
            return self->choices[i];
    return NULL;
}

static void name(struct hp_name_source *source, uint64_t address, struct hp_names *names)
{
    struct kernel_names *self = (struct kernel_names *)source;
    if (!self->has_chosen)
        self->table = choose_table(self);
    self->has_chosen = true;
    names->gap = HP_GAP_KERNEL_HIDDEN;
    struct hp_kernel_symbol symbol;
    if (!self->table || !hp_kallsyms_find(self->table, address, &symbol) ||
        (self->module && !hp_equal(symbol.module, self->module)))
        return;
    uint64_t function = HP_FIND_OR_PUSH(&self->functions, symbol.start, 0, names->functions,
                                        {.name = hp_demangle(&names->strings, symbol.name).name});
    HP_PUSH(names->frames, {.file = "", .function = function});
}

static void destroy(struct hp_name_source *source)
{
    struct kernel_names *self = (struct kernel_names *)source;
    for (size_t i = 0; i < HP_COUNT(self->choices); i++)
        hp_kallsyms_release(self->choices[i]);
    free(self->anchor_name);
    free(self->module);
    hp_map_deinit(&self->functions);
    free(self);
}

struct hp_name_source *hp_kernel_names_create(struct hp_kallsyms *table,
                                              const struct hp_kernel_anchor *anchor)
{
    struct kernel_names *self = HP_NEW(struct kernel_names);
    self->source = (struct hp_name_source){.name = name, .destroy = destroy};
    self->choices[0] = table;
    if (anchor) {
        self->choices[1] = anchor->second_choice;
        self->anchor_address = anchor->address;
        self->anchor_name = anchor->name ? hp_strdup(anchor->name) : NULL;
        self->module = hp_strdup(anchor->module);
    }
    return &self->source;
}
