#include "symbolize/cfi_program.h"

#include <dwarf.h>

enum {
    MOST_REMEMBERED = 4,
    OPERAND_MASK = 0x3f, // of the three instructions that carry one in their first byte
    DATA_ALIGNMENT = -8,
};

struct machine {
    struct hp_unwind_rule rule, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
    uint64_t row_vaddr, vaddr; // the second is past the first while a row is complete
    bool gave_up_return_address;
};

// HP_SLOT_COUNT for a register that unwinding does not follow.
static size_t slot_of(uint64_t number)
{
    switch (number) {
    case HP_RBX:
        return HP_SLOT_RBX;
    case HP_RBP:
        return HP_SLOT_RBP;
    case HP_R12 ... HP_RIP:
        return HP_SLOT_R12 + number - HP_R12;
    default:
        return HP_SLOT_COUNT;
    }
}

static bool save(struct machine *machine, uint64_t number, uint64_t words)
{
    size_t slot = slot_of(number);
    if (!words || words > INT16_MAX / -DATA_ALIGNMENT)
        return false;
    if (slot < HP_SLOT_COUNT)
        machine->rule.saved_at[slot] = (int)words * DATA_ALIGNMENT;
    return true;
}

static bool restore(struct machine *machine, uint64_t number)
{
    size_t slot = slot_of(number);
    if (slot < HP_SLOT_COUNT)
        machine->rule.saved_at[slot] = machine->initial.saved_at[slot];
    return true;
}

static bool set_cfa_register(struct machine *machine, uint64_t number)
{
    machine->rule.cfa_register = number;
    return number < HP_RIP;
}

static bool set_cfa_offset(struct machine *machine, uint64_t offset)
{
    machine->rule.cfa_offset = offset & INT32_MAX;
    return offset <= INT32_MAX;
}

static bool step(struct machine *machine, struct hp_cursor *code)
{
    uint8_t byte = hp_take_u8(code), operand = byte & OPERAND_MASK;
    switch (byte > OPERAND_MASK ? byte & ~OPERAND_MASK : byte) {
    case DW_CFA_advance_loc:
        machine->vaddr += operand;
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->vaddr += hp_take_uint(code, 1U << (byte - DW_CFA_advance_loc1));
        return true;
    case DW_CFA_offset:
        return save(machine, operand, hp_take_varint(code));
    case DW_CFA_restore:
        return restore(machine, operand);
    case DW_CFA_def_cfa:
        machine->rule.kind = HP_RULE_OFFSETS;
        return set_cfa_register(machine, hp_take_varint(code)) &&
               set_cfa_offset(machine, hp_take_varint(code));
    case DW_CFA_def_cfa_register:
        return set_cfa_register(machine, hp_take_varint(code));
    case DW_CFA_def_cfa_offset:
        return set_cfa_offset(machine, hp_take_varint(code));
    case DW_CFA_undefined:
        machine->rule.saved_at[HP_SLOT_RIP] = 0;
        machine->gave_up_return_address = true;
        return hp_take_varint(code) == HP_RIP;
    case DW_CFA_remember_state:
        if (machine->remembered_count == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->remembered_count++] = machine->rule;
        return true;
    case DW_CFA_restore_state:
        if (!machine->remembered_count)
            return false;
        machine->rule = machine->remembered[--machine->remembered_count];
        return true;
    case DW_CFA_GNU_args_size:
        hp_take_varint(code);
        return true;
    default:
        return byte == DW_CFA_nop;
    }
}

// Inlined, the steps keep the cursor in registers.
__attribute__((flatten)) static bool run(struct machine *machine, struct hp_cursor code,
                                         uint64_t elf_vaddr)
{
    while (machine->vaddr <= elf_vaddr) {
        machine->row_vaddr = machine->vaddr;
        if (!code.left)
            break;
        if (!step(machine, &code))
            return false;
    }
    return !code.overrun;
}

bool hp_cfi_program_run(const struct hp_cfi_program *program, uint64_t elf_vaddr,
                        struct hp_unwind_rule *out, struct hp_range *valid)
{
    const Dwarf_CIE *common = &program->common;
    if (common->code_alignment_factor != 1 || common->data_alignment_factor != DATA_ALIGNMENT ||
        common->return_address_register != HP_RIP || strchr(common->augmentation, 'S'))
        return false;
    struct machine machine = {.vaddr = program->extent.start};
    struct hp_cursor prologue =
        hp_cursor_over(common->initial_instructions,
                       common->initial_instructions_end - common->initial_instructions);
    if (!run(&machine, prologue, elf_vaddr))
        return false;
    machine.initial = machine.rule;
    if (!run(&machine, program->code, elf_vaddr))
        return false;
    *valid =
        (struct hp_range){machine.row_vaddr, .end = machine.vaddr > elf_vaddr
                                                        ? HP_MIN(machine.vaddr, program->extent.end)
                                                        : program->extent.end};
    bool returns = machine.rule.saved_at[HP_SLOT_RIP];
    *out = returns ? machine.rule : (struct hp_unwind_rule){.kind = HP_RULE_ROOT};
    return machine.rule.kind == HP_RULE_OFFSETS && (returns || machine.gave_up_return_address);
}
