#include "symbolize/stalls/op.h"

#include "symbolize/zydis.h"

#define FUNCTIONS(X)                                                                               \
    X(ZydisDecoderInit)                                                                            \
    X(ZydisDecoderEnableMode)                                                                      \
    X(ZydisDecoderDecodeInstruction)                                                               \
    X(ZydisDecoderDecodeFull)                                                                      \
    X(ZydisRegisterGetLargestEnclosing)
HP_LAZY_ZYDIS(FUNCTIONS)

#define M(name) ZYDIS_MNEMONIC_##name

enum {
    CALLER_SAVED = 1 << HP_RAX | 1 << HP_RDX | 1 << HP_RCX | 1 << HP_RSI | 1 << HP_RDI |
                   1 << HP_R8 | 1 << HP_R9 | 1 << HP_R10 | 1 << HP_R11 | HP_FLAGS_BIT,
    MODRM_HAS_SIB = 4,
    MODRM_NO_BASE = 5,
    FIRST_STRING_OPCODE = 0xa4,
    LAST_STRING_OPCODE = 0xaf,
};

static ZydisDecoder full_decoder, quick_decoder;

static void set_up_decoders(void)
{
    zydis.ZydisDecoderInit(&full_decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    quick_decoder = full_decoder;
    zydis.ZydisDecoderEnableMode(&quick_decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
}

struct hp_error *hp_ops_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    HP_TRY(zydis_load());
    pthread_once(&once, set_up_decoders);
    return NULL;
}

static enum hp_control control_of(const ZydisDecodedInstruction *decoded)
{
    bool is_direct = decoded->raw.imm[0].is_relative;
    switch (decoded->mnemonic) {
    case M(NOP):
        return HP_PADS;
    case M(CALL):
        return HP_CALLS;
    case M(JMP):
        return is_direct ? HP_JUMPS : HP_JUMPS_INDIRECTLY;
    case M(RET):
    case M(UD2):
    case M(INT3):
    case M(HLT):
        return HP_STOPS;
    default:
        return is_direct ? HP_BRANCHES_IF : HP_GOES_ON;
    }
}

bool hp_outline_decode(const uint8_t *code, size_t size, uint64_t elf_vaddr, struct hp_outline *out)
{
    ZydisDecodedInstruction decoded;
    if (ZYAN_FAILED(
            zydis.ZydisDecoderDecodeInstruction(&quick_decoder, NULL, code, size, &decoded)))
        return false;
    *out = (struct hp_outline){decoded.length, .control = control_of(&decoded)};
    const ZydisDecodedInstructionRaw *raw = &decoded.raw;
    out->pauses = decoded.mnemonic == M(PAUSE);
    out->divides_integers = decoded.mnemonic == M(DIV) || decoded.mnemonic == M(IDIV);
    out->is_string = decoded.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
                     decoded.opcode >= FIRST_STRING_OPCODE && decoded.opcode <= LAST_STRING_OPCODE;
    uint64_t next = elf_vaddr + decoded.length;
    if (out->control == HP_JUMPS || out->control == HP_BRANCHES_IF)
        out->target = next + raw->imm[0].value.s;
    else if (raw->disp.size == 32 && raw->modrm.mod == 0 && raw->modrm.rm == MODRM_HAS_SIB)
        out->table = raw->disp.value;
    else if (decoded.mnemonic == M(LEA) && raw->modrm.mod == 0 && raw->modrm.rm == MODRM_NO_BASE)
        out->table = next + raw->disp.value;
    return true;
}

static uint8_t number_of(ZydisRegister reg)
{
    static const uint8_t in_zydis_order[] = {HP_RAX, HP_RCX, HP_RDX, HP_RBX, HP_RSP, HP_RBP,
                                             HP_RSI, HP_RDI, HP_R8,  HP_R9,  HP_R10, HP_R11,
                                             HP_R12, HP_R13, HP_R14, HP_R15};
    unsigned index = zydis.ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg) -
                     ZYDIS_REGISTER_RAX;
    return index < HP_COUNT(in_zydis_order) ? in_zydis_order[index] : HP_NO_REGISTER;
}

static enum hp_op_class class_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    // clang-format off
    case M(DIV): case M(IDIV): case M(DIVSS): case M(DIVSD): case M(DIVPS): case M(DIVPD):
    case M(VDIVSS): case M(VDIVSD): case M(VDIVPS): case M(VDIVPD):
    case M(FDIV): case M(FDIVP): case M(FDIVR): case M(FDIVRP): case M(FIDIV): case M(FIDIVR):
        return HP_OP_DIVIDES;
    case M(PAUSE):
        return HP_OP_PAUSES;
    case M(SQRTSS): case M(SQRTSD): case M(SQRTPS): case M(SQRTPD):
    case M(VSQRTSS): case M(VSQRTSD): case M(VSQRTPS): case M(VSQRTPD):
    case M(SYSCALL): case M(CPUID): case M(RDTSC): case M(RDTSCP): case M(RDRAND): case M(RDSEED):
    case M(MFENCE): case M(LFENCE): case M(SFENCE):
        return HP_OP_SLOW;
    // clang-format on
    default:
        return decoded->attributes &
                       (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)
                   ? HP_OP_REPEATS
               : decoded->meta.category == ZYDIS_CATEGORY_X87_ALU ? HP_OP_SLOW
                                                                  : HP_OP_PLAIN;
    }
}

static enum hp_arithmetic arithmetic_of(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    // clang-format off
    case M(MOV): case M(MOVZX): return HP_DO_COPY;
    case M(MOVSX): case M(MOVSXD): case M(CDQE): return HP_DO_EXTEND_SIGN;
    case M(LEA): return HP_DO_ADDRESS;
    case M(ADD): case M(INC): return HP_DO_ADD;
    case M(SUB): case M(DEC): return HP_DO_SUBTRACT;
    case M(IMUL): return HP_DO_MULTIPLY;
    case M(SHL): case M(SHLX): return HP_DO_SHIFT_LEFT;
    case M(SHR): case M(SHRX): return HP_DO_SHIFT_RIGHT;
    case M(SAR): case M(SARX): return HP_DO_SHIFT_SIGNED;
    case M(ROL): return HP_DO_ROTATE_LEFT;
    case M(ROR): case M(RORX): return HP_DO_ROTATE_RIGHT;
    case M(AND): return HP_DO_AND;
    case M(OR): return HP_DO_OR;
    case M(XOR): return HP_DO_XOR;
    default: return HP_DO_UNKNOWN;
        // clang-format on
    }
}

static void take_memory(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operand,
                        struct hp_op *op)
{
    const ZydisDecodedOperandMem *mem = &operand->mem;
    struct hp_memory_operand memory = {number_of(mem->base), number_of(mem->index), mem->scale,
                                       mem->disp.value};
    op->reads |= hp_operand_registers(memory);
    // A push or a call has a hidden operand, and a string instruction may have two.
    bool is_hidden = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    if ((is_hidden && memory.base == HP_RSP) || hp_op_touches_memory(op))
        return;
    if (mem->base == ZYDIS_REGISTER_RIP) {
        memory.base = HP_RIP;
        memory.displacement = op->address + decoded->length + memory.displacement;
    }
    op->memory = memory;
    op->has_address = mem->type != ZYDIS_MEMOP_TYPE_VSIB && decoded->address_width == 64 &&
                      mem->segment != ZYDIS_REGISTER_FS && mem->segment != ZYDIS_REGISTER_GS;
    op->loads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    op->stores = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    op->access_bytes = HP_MIN(HP_MAX(operand->size / 8, 1), UINT8_MAX);
}

static void take_register(const ZydisDecodedOperand *operand, struct hp_op *op)
{
    uint8_t number = number_of(operand->reg.value);
    uint32_t bit = operand->reg.value == ZYDIS_REGISTER_RFLAGS ? HP_FLAGS_BIT
                   : number == HP_NO_REGISTER                  ? 0
                                                               : 1U << number;
    // A conditional move keeps the old value, and so depends on it.
    if (operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE))
        op->reads |= bit;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        op->writes |= bit;
}

static bool take_argument(const ZydisDecodedOperand *operand, struct hp_argument *out)
{
    *out = (struct hp_argument){.bits = HP_MIN(operand->size, 64)};
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        *out = (struct hp_argument){.bits = 64, .constant = operand->imm.value.u};
        return true;
    }
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER) {
        out->kind = HP_IS_MEMORY;
        return operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
    }
    ZydisRegister reg = operand->reg.value;
    out->kind = HP_IS_REGISTER;
    out->number = number_of(reg);
    return out->number != HP_NO_REGISTER && (reg < ZYDIS_REGISTER_AH || reg > ZYDIS_REGISTER_BH);
}

static void take_arithmetic(const ZydisDecodedInstruction *decoded,
                            const ZydisDecodedOperand *operands, struct hp_op *op)
{
    enum hp_arithmetic arithmetic = arithmetic_of(decoded->mnemonic);
    size_t count = decoded->mnemonic == M(CDQE) ? 2 : decoded->operand_count_visible;
    bool counts = decoded->mnemonic == M(INC) || decoded->mnemonic == M(DEC);
    op->right = (struct hp_argument){.bits = 64, .constant = 1};
    if (arithmetic && (count > 1 || counts) && take_argument(operands, &op->result) &&
        take_argument(&operands[count == 3], &op->left) &&
        (counts || take_argument(&operands[count - 1], &op->right)))
        op->arithmetic = arithmetic;
    if (op->arithmetic == HP_DO_XOR && op->left.kind == HP_IS_REGISTER &&
        op->right.kind == HP_IS_REGISTER && op->left.number == op->right.number) {
        op->arithmetic = HP_DO_COPY;
        op->right = (struct hp_argument){.bits = 64};
        op->reads = 0;
    }
}

bool hp_op_decode(const uint8_t *code, size_t size, uint64_t elf_vaddr, struct hp_op *out)
{
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    *out = (struct hp_op){.address = elf_vaddr};
    if (ZYAN_FAILED(zydis.ZydisDecoderDecodeFull(&full_decoder, code, size, &decoded, operands)))
        return false;
    ZydisMnemonic mnemonic = out->mnemonic = decoded.mnemonic;
    if (mnemonic == M(NOP)) // its operands are only filling
        return true;
    out->class = class_of(&decoded);
    for (size_t i = 0; i < decoded.operand_count; i++) {
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            take_memory(&decoded, &operands[i], out);
        else if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            take_register(&operands[i], out);
    }
    if (mnemonic == M(CALL) || mnemonic == M(SYSCALL))
        out->writes |= CALLER_SAVED;
    out->locked =
        decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK || (mnemonic == M(XCHG) && out->stores);
    out->fuses = !out->stores && (mnemonic == M(CMP) || mnemonic == M(TEST) || mnemonic == M(ADD) ||
                                  mnemonic == M(SUB) || mnemonic == M(AND) || mnemonic == M(INC) ||
                                  mnemonic == M(DEC));
    take_arithmetic(&decoded, operands, out);
    return true;
}
