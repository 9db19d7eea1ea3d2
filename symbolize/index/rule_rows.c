// A range's value is its rule: from the top, the CFA's offset, its register, and how many words
// below it each register is saved.
#include "symbolize/index/rule_rows.h"

enum {
    WORD = 8,
    FIELD_BITS = 4,
    FIELD_MASK = (1 << FIELD_BITS) - 1
};

bool hp_rule_rows_find(const struct hp_memo *rows, uint64_t elf_vaddr, struct hp_unwind_rule *out,
                       struct hp_range *valid)
{
    const struct hp_range *row = hp_ranges_find(&rows->known, elf_vaddr);
    if (!row)
        return false;
    uint64_t packed = row->value;
    *out = (struct hp_unwind_rule){.kind = HP_RULE_OFFSETS};
    for (size_t slot = HP_SLOT_COUNT; slot--; packed >>= FIELD_BITS)
        out->saved_at[slot] = -WORD * (int)(packed & FIELD_MASK);
    out->cfa_register = packed & FIELD_MASK;
    out->cfa_offset = packed >> FIELD_BITS;
    *valid = (struct hp_range){row->start, .end = row->end};
    return true;
}

void hp_rule_rows_add(struct hp_memo *rows, struct hp_range valid,
                      const struct hp_unwind_rule *rule)
{
    if (rule->kind != HP_RULE_OFFSETS || rule->cfa_register > FIELD_MASK)
        return;
    valid.value = (uint64_t)(uint32_t)rule->cfa_offset << FIELD_BITS | rule->cfa_register;
    for (size_t slot = 0; slot < HP_SLOT_COUNT; slot++) {
        int words = -rule->saved_at[slot] / WORD;
        if (rule->saved_at[slot] != -WORD * (words & FIELD_MASK))
            return;
        valid.value = valid.value << FIELD_BITS | words;
    }
    hp_memo_add(rows, valid);
}
