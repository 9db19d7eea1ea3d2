// Addresses from registers, and how they move in a loop.
#include "symbolize/stalls/address.h"

#include <sys/mman.h>

#include "symbolize/stalls/blame.h"
#include "symbolize/stalls/pattern.h"
#include "tests/stalls/code.h"
#include "tests/support/random.h"

SCRATCH_SUITE(address);

enum {
    TABLE = 0x10000000,
    BIAS = 0x5000000
};

// 0 if there is none.
static uint64_t address_in(const struct hp_flow *flow, uint32_t step, struct hp_registers registers)
{
    registers.known = UINT32_MAX;
    struct hp_formula formula = hp_formula_after(flow, step, 0);
    struct hp_found_address found;
    bool is_found = hp_formula_evaluate(&formula, &(struct hp_sample_event){.user = registers},
                                        BIAS, getpid(), &found);
    free(formula.terms.items);
    return is_found ? found.address : 0;
}

#define CHECK(text, step, expected, ...)                                                           \
    do {                                                                                           \
        HP_AUTO(hp_flow) struct hp_flow *flow = assemble(text);                                    \
        uint64_t actual = address_in(flow, step, (struct hp_registers){.value = {__VA_ARGS__}});   \
        cr_expect_eq(actual, (uint64_t)(expected), "%#lx from %s", actual, text);                  \
    } while (0)

Test(address, comes_from_the_registers_that_are_left)
{
    CHECK("add rdx, [rdi+rax*8-16]", 0, TABLE + 24, [HP_RDI] = TABLE, [HP_RAX] = 5);
    CHECK("mov eax, [rip+0x100]", 0, BIAS + CODE_START + 6 + 0x100, 0);
    CHECK("mov rax, fs:[rdi]", 0, 0, [HP_RDI] = TABLE);
}

Test(address, is_never_what_a_load_left_in_its_own_base)
{
    CHECK("mov rax, [rax]; ret", 0, 0, [HP_RAX] = TABLE);
    CHECK("mov rax, rdi; mov rax, [rax+8]", 1, TABLE + 8, [HP_RAX] = 7 * TABLE, [HP_RDI] = TABLE);
    CHECK("1: mov rax, [rax+8]; dec ecx; jnz 1b", 0, TABLE + 8, [HP_RAX] = TABLE);
    CHECK("1: mov rax, [rbp-8]; mov rax, [rax]; mov [rbp-8], rax; jmp 1b", 1,
          TABLE, [HP_RAX] = TABLE);
}

Test(address, repeats_the_load_of_an_index)
{
    static const uint32_t indices[] = {11, 22};
    CHECK("1: mov edx, [rsi]; add rsi, 4; movzx edx, byte ptr [rdi+rdx]; jmp 1b", 2,
          TABLE + 11, [HP_RDI] = TABLE, [HP_RSI] = (uintptr_t)&indices[1], [HP_RDX] = 99);
}

// The processor is the oracle: it runs each random computation with `lea` in place of the load.
Test(address, agrees_with_the_processor_on_random_arithmetic)
{
    static const char *const steps[] = {"add rax, rsi",  "sub eax, esi",
                                        "imul rax, rsi", "imul eax, eax, -77",
                                        "shl rax, 5",    "shr eax, 3",
                                        "sar rax, 9",    "sar eax, 4",
                                        "rol eax, 7",    "ror rax, 13",
                                        "xor rax, rdi",  "or eax, 0x1100",
                                        "and rax, -256", "cdqe",
                                        "movzx eax, al", "movsx rax, ax",
                                        "movsx eax, al", "lea eax, [rax+rsi*4+3]",
                                        "inc rax",       "dec eax"};
    uint64_t state = 14;
    for (int round = 0; round < 25; round++) {
        HP_AUTO_FREE char *text = hp_strdup("mov rax, rdi;");
        for (int i = 0; i < 4; i++)
            hp_append(&text, "%s;", steps[random_below(&state, HP_COUNT(steps))]);
        hp_append(&text, "mov rcx, rax; shr rax, 32; xor eax, ecx; mov rax, [rdx+rax*2]; ret");
        HP_AUTO(hp_flow) struct hp_flow *flow = assemble(text);
        uint8_t *code = mmap(NULL, flow->size, PROT_READ | PROT_WRITE | PROT_EXEC,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        cr_assert_neq(code, MAP_FAILED);
        memcpy(code, flow->code, flow->size);
        code[flow->steps.items[8].offset + 1] = 0x8d;
        uint64_t rdi = random_next(&state), rsi = random_next(&state), rax, rcx;
        __asm__ volatile("sub $128, %%rsp; call *%[code]; add $128, %%rsp"
                         : "=&a"(rax), "=&c"(rcx)
                         : [code] "b"(code), "D"(rdi), "S"(rsi), "d"((uint64_t)TABLE)
                         : "cc", "memory");
        munmap(code, flow->size);
        struct hp_registers after = {
            .value = {[HP_RDI] = rdi, [HP_RSI] = rsi, [HP_RDX] = TABLE, [HP_RCX] = rcx}};
        cr_assert_eq(address_in(flow, 8, after), rax, "%s", text);
    }
}

static struct hp_loop_access access_in(const char *text, uint32_t step)
{
    HP_AUTO(hp_flow) struct hp_flow *flow = assemble(text);
    return hp_loop_access_of(flow, step);
}

Test(address, tells_chains_gathers_and_streams_apart)
{
    cr_expect_eq(access_in("1: mov rdi, [rdi]; jmp 1b", 0).pattern, HP_PATTERN_CHAIN);
    cr_expect_eq(access_in("1: add rax, [rdi+8]; mov rdi, [rdi]; jmp 1b", 0).pattern,
                 HP_PATTERN_CHAIN);
    const char *gather = "1: mov ecx, [rsi]; add rax, [rdi+rcx*8]; add rsi, 4; jmp 1b";
    cr_expect_eq(access_in(gather, 0).pattern, HP_PATTERN_STREAM);
    cr_expect_eq(access_in(gather, 1).pattern, HP_PATTERN_GATHER);
    cr_expect_eq(access_in(gather, 1).fixed_register, HP_RDI);
    cr_expect_eq(access_in("mov rax, [rdi]; ret", 0).pattern, HP_PATTERN_UNKNOWN);
    cr_expect_eq(
        access_in("1: and eax, 63; shl rax, 3; add rax, [rbp-8]; mov rax, [rax]; jmp 1b", 3)
            .reach_bytes,
        63 * 8);
}

Test(address, any_code_can_be_examined)
{
    assert_ok(hp_ops_load());
    uint64_t state = 1;
    size_t examined = 0;
    for (int round = 0; round < 300; round++) {
        uint8_t code[128];
        size_t size = 0;
        for (struct hp_outline outline; size + 15 <= sizeof(code);) {
            random_fill(&state, code + size, 15);
            size += hp_outline_decode(code + size, 15, 0, &outline) ? outline.length : 0;
        }
        HP_AUTO(hp_flow) struct hp_flow *flow = hp_flow_create(code, size, CODE_START, NULL);
        cr_assert_not_null(flow);
        for (uint32_t step = 0; step < flow->steps.count; step++) {
            struct hp_blame blame = hp_blame(flow, step);
            if (!blame.count)
                continue;
            cr_assert_lt(blame.steps[0], flow->steps.count);
            cr_assert_lt(hp_loop_access_of(flow, blame.steps[0]).pattern, HP_PATTERN_COUNT);
            struct hp_registers registers;
            random_fill(&state, &registers, sizeof(registers));
            cr_assert_lt(address_in(flow, blame.steps[0], registers), 1ULL << 56);
            examined++;
        }
    }
    cr_assert_gt(examined, 5000);
}
