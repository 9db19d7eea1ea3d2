// The usual unwind rules of the code that earlier runs sampled. One bisection of these spares
// finding a function's entry in .eh_frame and running its instructions. Any thread may call these.
#ifndef HP_SYMBOLIZE_INDEX_RULE_ROWS_H
#define HP_SYMBOLIZE_INDEX_RULE_ROWS_H

#include "symbolize/index/memo.h"
#include "symbolize/unwind_rule.h"

// `*valid` is the addresses that have the rule.
bool hp_rule_rows_find(const struct hp_memo *rows, uint64_t elf_vaddr, struct hp_unwind_rule *out,
                       struct hp_range *valid);

// Passes over a rule that is not of the commonest form.
void hp_rule_rows_add(struct hp_memo *rows, struct hp_range valid,
                      const struct hp_unwind_rule *rule);

#endif
