// The functions in a file in the format of /proc/kallsyms. It is read when first asked, and any
// thread may ask. Symbols of modules are taken from the running kernel's file only.
#ifndef HP_SYMBOLIZE_KALLSYMS_H
#define HP_SYMBOLIZE_KALLSYMS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define HP_KALLSYMS_PATH "/proc/kallsyms"

struct hp_kallsyms;

// The sizes are the kernel's own limits.
struct hp_kernel_symbol {
    uint64_t start;
    char name[512];
    char module[64]; // "" in the kernel proper
};

// The table is counted: each of these gives a reference to release. Call them on one thread.
HP_NEVER_NULL struct hp_kallsyms *hp_kallsyms_create(const char *path);
HP_NEVER_NULL struct hp_kallsyms *hp_kallsyms_share(struct hp_kallsyms *table);
void hp_kallsyms_release(struct hp_kallsyms *table);

bool hp_kallsyms_find(struct hp_kallsyms *table, uint64_t address, struct hp_kernel_symbol *out);

// Whether a symbol of `module` starts exactly at `address`; if `name` is not NULL, of that name.
bool hp_kallsyms_has(struct hp_kallsyms *table, uint64_t address, const char *name,
                     const char *module);

#endif
