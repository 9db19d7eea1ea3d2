// The stubs through which a binary calls other libraries. They have no symbols.
#ifndef HP_SYMBOLIZE_PLT_H
#define HP_SYMBOLIZE_PLT_H

#include "symbolize/elf_files.h"

struct hp_plt_stub {
    uint64_t start, end;
    bool binds_lazily; // it pushes an argument for the dynamic loader
    bool is_header;    // the first stub of a lazy table, which all the others jump to
};

bool hp_plt_find(const struct hp_elf_files *files, uint64_t elf_vaddr, struct hp_plt_stub *out);

// The symbol that the stub leads to, or NULL. For an ifunc, which has no symbol in the
// relocation, it sets `*resolver` instead.
const char *hp_plt_target(const struct hp_elf_files *files, const struct hp_plt_stub *stub,
                          uint64_t *resolver);

#endif
