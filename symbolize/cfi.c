#include "symbolize/cfi.h"

#include <dwarf.h>
#include <string.h>

enum {
    I386_RIP = 8
};

// 32-bit code numbers its registers otherwise. Rules use the 64-bit numbers for both.
static const uint8_t register_of_i386[I386_RIP + 1] = {HP_RAX, HP_RCX, HP_RDX, HP_RBX, HP_RSP,
                                                       HP_RBP, HP_RSI, HP_RDI, HP_RIP};

static bool is_i386(Dwarf_Frame *frame)
{
    return dwarf_frame_info(frame, NULL, NULL, NULL) == I386_RIP;
}

static uint64_t our_number(Dwarf_Frame *frame, uint64_t number)
{
    return !is_i386(frame)      ? number
           : number <= I386_RIP ? register_of_i386[number]
                                : HP_REGISTER_COUNT;
}

// libdw's answer for one register. It may point into `memory`.
struct register_rule {
    Dwarf_Op memory[3];
    struct hp_expression expression;
};

static bool read_register(Dwarf_Frame *frame, int number, struct register_rule *out)
{
    Dwarf_Op *ops;
    if (is_i386(frame)) {
        const uint8_t *found = memchr(register_of_i386, number, sizeof(register_of_i386));
        out->expression = (struct hp_expression){0};
        if (!found)
            return true;
        number = found - register_of_i386;
    }
    if (dwarf_frame_register(frame, number, out->memory, &ops, &out->expression.count) < 0)
        return false;
    out->expression.ops = ops;
    return true;
}

// Anything without a rule is taken as unchanged: libdw 0.188 calls rbx undefined by default.
static bool compact_slot(struct hp_expression saved, int16_t *offset)
{
    if (!saved.count)
        return true;
    if (saved.count != 2 || saved.ops[0].atom != DW_OP_call_frame_cfa ||
        saved.ops[1].atom != DW_OP_plus_uconst)
        return false;
    *offset = saved.ops[1].number;
    return *offset == (int64_t)saved.ops[1].number;
}

static bool compact(Dwarf_Frame *frame, struct hp_expression cfa, struct hp_unwind_rule *rule)
{
    if (rule->is_signal_frame || cfa.count != 1 || cfa.ops[0].atom != DW_OP_bregx ||
        our_number(frame, cfa.ops[0].number) >= HP_RIP)
        return false;
    rule->cfa_register = our_number(frame, cfa.ops[0].number);
    rule->cfa_offset = cfa.ops[0].number2;
    for (int slot = 0; slot < HP_SLOT_COUNT; slot++) {
        struct register_rule saved;
        if (!read_register(frame, hp_register_of_slot[slot], &saved) ||
            !compact_slot(saved.expression, &rule->saved_at[slot]))
            return false;
    }
    return rule->cfa_offset == (int64_t)cfa.ops[0].number2;
}

static struct hp_expression keep(Dwarf_Frame *frame, struct hp_arena *arena,
                                 struct hp_expression expression)
{
    Dwarf_Op *ops = hp_arena_copy(arena, expression.ops, expression.count * sizeof(*ops));
    for (size_t i = 0; i < expression.count; i++) {
        Dwarf_Op *op = &ops[i];
        if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
            op->atom = DW_OP_breg0 + our_number(frame, op->atom - DW_OP_breg0);
        else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
            op->number = our_number(frame, op->number);
    }
    return (struct hp_expression){ops, expression.count};
}

static const struct hp_general_rule *general_rule(Dwarf_Frame *frame, struct hp_expression cfa,
                                                  struct hp_arena *arena)
{
    struct hp_general_rule rule = {.cfa = keep(frame, arena, cfa)};
    for (int number = 0; number < HP_REGISTER_COUNT; number++) {
        struct register_rule saved;
        if (!read_register(frame, number, &saved))
            return NULL;
        rule.saved[number] = keep(frame, arena, saved.expression);
    }
    return hp_arena_copy(arena, &rule, sizeof(rule));
}

bool hp_cfi_rule(Dwarf_CFI *cfi, uint64_t elf_vaddr, struct hp_arena *arena,
                 struct hp_unwind_rule *out)
{
    HP_AUTO_FREE Dwarf_Frame *frame = NULL;
    if (!cfi || dwarf_cfi_addrframe(cfi, elf_vaddr, &frame) != 0)
        return false;

    *out = (struct hp_unwind_rule){0};
    struct register_rule return_address;
    Dwarf_Op *ops;
    size_t count;
    if (our_number(frame, dwarf_frame_info(frame, NULL, NULL, &out->is_signal_frame)) != HP_RIP ||
        !read_register(frame, HP_RIP, &return_address) || dwarf_frame_cfa(frame, &ops, &count) < 0)
        return true;

    struct hp_expression cfa = {ops, count};
    if (!return_address.expression.count)
        out->kind = HP_RULE_ROOT;
    else if (compact(frame, cfa, out))
        out->kind = HP_RULE_OFFSETS;
    else if ((out->general = general_rule(frame, cfa, arena)))
        out->kind = HP_RULE_GENERAL;
    return true;
}
