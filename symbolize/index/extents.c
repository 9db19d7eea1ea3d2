// A range is where an entry is the one that counts. Its value is where the entry says that it ends.
#include "symbolize/index/extents.h"

bool hp_extent_at(struct hp_memo **memo, const struct hp_binary *binary,
                  const struct hp_unwind_ranges *entries, uint64_t elf_vaddr, struct hp_range *out)
{
    if (!*memo)
        *memo = hp_memo_create(binary, "extents");
    const struct hp_range *known = hp_ranges_find(&(*memo)->known, elf_vaddr);
    if (known) {
        *out = (struct hp_range){known->start, .end = known->value};
        return true;
    }
    struct hp_cfi_program program;
    if (!hp_unwind_ranges_find(entries, elf_vaddr, &program))
        return false;
    *out = (struct hp_range){program.extent.start, .end = program.extent.end};
    hp_memo_add(*memo,
                (struct hp_range){out->start, HP_MIN(out->end, program.next_vaddr), out->end});
    return true;
}
