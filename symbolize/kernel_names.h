// Names for kernel addresses.
#ifndef HP_SYMBOLIZE_KERNEL_NAMES_H
#define HP_SYMBOLIZE_KERNEL_NAMES_H

#include "symbolize/kallsyms.h"
#include "symbolize/names.h"

// What a table must show before it may name a recording's addresses: see hp_kallsyms_has().
struct hp_kernel_anchor {
    uint64_t address;
    const char *name, *module;
    struct hp_kallsyms *second_choice; // asked if the first table does not show it; may be NULL
};

// Takes the references to the tables, and reads nothing until the first address. With an `anchor`,
// it names only that module's symbols.
HP_NEVER_NULL struct hp_name_source *hp_kernel_names_create(struct hp_kallsyms *table,
                                                            const struct hp_kernel_anchor *anchor);

#endif
