#include "symbolize/stack_ops.h"

#include "symbolize/unwind_rule.h"
#include "symbolize/zydis.h"

#define FUNCTIONS(X) X(ZydisDecoderInit) X(ZydisDecoderDecodeFull)
HP_LAZY_ZYDIS(FUNCTIONS)

static ZydisDecoder decoders[2]; // by whether the code is 32-bit
static bool has_decoders;

static void load_decoders(void)
{
    HP_AUTO(hp_error) struct hp_error *absent = zydis_load();
    if (absent)
        return;
    zydis.ZydisDecoderInit(&decoders[0], ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    zydis.ZydisDecoderInit(&decoders[1], ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    has_decoders = true;
}

static bool is_sp(ZydisRegister name)
{
    return name == ZYDIS_REGISTER_RSP || name == ZYDIS_REGISTER_ESP;
}

static bool is_bp(ZydisRegister name)
{
    return name == ZYDIS_REGISTER_RBP || name == ZYDIS_REGISTER_EBP;
}

static ZydisRegister register_of(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? operand->reg.value : ZYDIS_REGISTER_NONE;
}

static uint8_t slot_of(ZydisRegister name)
{
    if (name >= ZYDIS_REGISTER_R12 && name <= ZYDIS_REGISTER_R15)
        return HP_SLOT_R12 + (name - ZYDIS_REGISTER_R12);
    if (name == ZYDIS_REGISTER_RBX || name == ZYDIS_REGISTER_EBX)
        return HP_SLOT_RBX;
    return is_bp(name) ? HP_SLOT_RBP : HP_SLOT_COUNT;
}

// For an instruction that writes sp or bp as its first operand.
static enum hp_stack_op_kind classify_write(ZydisMnemonic mnemonic,
                                            const ZydisDecodedOperand *operands, int32_t *amount)
{
    const ZydisDecodedOperand *source = &operands[1];
    ZydisRegister to = register_of(operands), from = ZYDIS_REGISTER_NONE;
    if (mnemonic == ZYDIS_MNEMONIC_MOV) {
        from = register_of(source);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA && !source->mem.index) {
        from = source->mem.base;
        *amount = source->mem.disp.value;
    } else if ((mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) &&
               source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        from = to;
        *amount = mnemonic == ZYDIS_MNEMONIC_ADD ? source->imm.value.s : -source->imm.value.s;
    }
    if (is_bp(to))
        return is_sp(from) ? HP_STACK_OP_SET_FRAME : HP_STACK_OP_LOSE_FRAME;
    return is_sp(from)   ? HP_STACK_OP_ADD
           : is_bp(from) ? HP_STACK_OP_FROM_FRAME
                         : HP_STACK_OP_LOSE_STACK;
}

static enum hp_stack_op_kind classify(const ZydisDecodedInstruction *instruction,
                                      const ZydisDecodedOperand *operands, int32_t *amount)
{
    bool is_direct = operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHFD:
    case ZYDIS_MNEMONIC_PUSHFQ:
        return HP_STACK_OP_PUSH;
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPFD:
    case ZYDIS_MNEMONIC_POPFQ:
        return HP_STACK_OP_POP;
    case ZYDIS_MNEMONIC_LEAVE:
        return HP_STACK_OP_LEAVE;
    case ZYDIS_MNEMONIC_CALL: // 32-bit code calls the next instruction to learn its address
        return is_direct && !operands->imm.value.s ? HP_STACK_OP_PUSH : HP_STACK_OP_CALL;
    case ZYDIS_MNEMONIC_RET:
        return HP_STACK_OP_RETURN;
    case ZYDIS_MNEMONIC_JMP:
        if (operands->type == ZYDIS_OPERAND_TYPE_MEMORY && operands->mem.base == ZYDIS_REGISTER_RIP)
            return HP_STACK_OP_RETURN;
        return is_direct ? HP_STACK_OP_JUMP : HP_STACK_OP_UNKNOWN;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD2:
        return HP_STACK_OP_TRAP;
    case ZYDIS_MNEMONIC_ENTER:
    case ZYDIS_MNEMONIC_PUSHAD:
    case ZYDIS_MNEMONIC_POPAD:
        return HP_STACK_OP_UNKNOWN;
    default:
        break;
    }
    if (instruction->meta.category == ZYDIS_CATEGORY_COND_BR && is_direct)
        return HP_STACK_OP_BRANCH;
    for (size_t i = 0; i < instruction->operand_count_visible; i++) {
        ZydisRegister name = register_of(&operands[i]);
        if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && (is_sp(name) || is_bp(name)))
            return i ? HP_STACK_OP_UNKNOWN
                     : classify_write(instruction->mnemonic, operands, amount);
    }
    return HP_STACK_OP_NONE;
}

struct hp_stack_op hp_stack_op_at(struct hp_stack_op_reader *reader, uint64_t elf_vaddr)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_decoders);
    struct hp_stack_op op = {.kind = HP_STACK_OP_UNKNOWN, .length = 1};
    if (!has_decoders || !hp_binary_has_code_at(reader->binary, elf_vaddr))
        return op;
    if (!reader->start ||
        elf_vaddr - reader->start > sizeof(reader->code) - ZYDIS_MAX_INSTRUCTION_LENGTH) {
        reader->start = elf_vaddr;
        hp_binary_read_code(reader->binary, elf_vaddr, reader->code, sizeof(reader->code));
    }
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = {0};
    if (!ZYAN_SUCCESS(zydis.ZydisDecoderDecodeFull(
            &decoders[reader->binary->is_32_bit], reader->code + (elf_vaddr - reader->start),
            ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction, operands)))
        return op;
    op.kind = classify(&instruction, operands, &op.amount);
    op.length = instruction.length;
    op.slot = slot_of(register_of(operands));
    if (op.kind == HP_STACK_OP_BRANCH || op.kind == HP_STACK_OP_JUMP)
        op.target = elf_vaddr + op.length + operands->imm.value.s;
    return op;
}
