// Which instruction a sample is charged to. Instructions are counted from 0.
#include "symbolize/stalls/blame.h"
#include "tests/stalls/code.h"

SCRATCH_SUITE(blame);

enum {
    STAYS = -1
};

static void check(const char *text, uint32_t sampled, int expected)
{
    HP_AUTO(hp_flow) struct hp_flow *flow = assemble(text);
    struct hp_blame blame = hp_blame(flow, sampled);
    int actual = blame.count ? (int)blame.steps[0] : STAYS;
    cr_expect_eq(actual, expected, "a sample on %u went to %d in: %s", sampled, actual, text);
}

Test(blame, goes_to_the_only_predecessor)
{
    check("mov rax, [rdi]; add rax, 1; ret", 1, 0);
    check("jmp 1f; ret; .nops 8; 1: ret", 3, 0);
    check("syscall; ret", 1, 0);
}

Test(blame, stays_at_entries_returns_and_unknown_targets)
{
    check("1: div rsi; jmp 1b", 0, STAYS);
    check("call rax; ret", 1, STAYS);
    check("jmp rax; .nops 4; add rax, 1; ret", 2, STAYS);
    check("mov rax, [rdi]; rep movsb; ret", 1, 1);
}

Test(blame, takes_a_fused_pair_as_one)
{
    const char *pair = "cmp [rdi], rsi; je 1f; ret; 1: ret";
    check(pair, 2, 0);
    check(pair, 3, 0);
    check("ucomisd xmm0, [rdi]; je 1f; ret; 1: ret", 2, 1);
    check("jz 2f; cmp [rdi], rsi; 2: je 1f; ret; 1: ret", 3, 2);
}

Test(blame, stays_where_ways_differ)
{
    check("test rdi, rdi; je 1f; mov rax, [rsi]; 1: ret", 3, STAYS);
    // What ran once before a loop is not blamed for it, nor the loop for that.
    check("div rsi; 1: add rax, 1; jmp 1b", 1, STAYS);
    check("mov eax, 9; 1: add rdi, 8; je 2f; cmp [rdi], rsi; jne 1b; 2: ret", 1, STAYS);
}

Test(blame, sees_through_joins_whose_ways_agree)
{
    check("mov eax, 9; 1: add rdi, 8; cmp [rdi], rsi; jne 1b; ret", 1, 2);
    check("cmp [rdi], rsi; jne 1f; add rax, [rdi+8]; 1: mov rdi, [rdi+16]; ret", 3, 0);
    check("jz 1f; div rsi; jmp 2f; 1: div esi; 2: ret", 4, 3);

    HP_AUTO(hp_flow)
    struct hp_flow *copied =
        assemble("cmp [rdi+rax*8], rsi; je 2f; 1: inc rax; cmp [rdi+rax*8], rsi; jne 1b; 2: ret");
    cr_assert_eq(hp_blame(copied, 5).count, 2); // so that their lines are compared
}

Test(blame, a_quick_user_of_a_division_waits_for_it)
{
    check("div rsi; add rax, rdi; ret", 2, 0);
    check("div rsi; lea rax, [rcx+rdx]; ret", 2, 0);
    check("jz 1f; div rsi; jmp 2f; 1: div esi; 2: add rax, rdi; ret", 5, 3);
    check("div rsi; add rcx, rdi; ret", 2, 1);
    check("div rsi; imul rax, rdi; ret", 2, 1);
    check("div rsi; mov rax, [rdi+rdx*8]; ret", 2, 1);
    check("jz 1f; div rsi; 1: add rax, rdi; ret", 3, 2);
}

Test(blame, a_jump_back_is_a_loop_only_if_it_comes_round)
{
    HP_AUTO(hp_flow)
    struct hp_flow *flow = assemble("jz 3f; 1: dec eax; jnz 1b; 2: ret; 3: inc eax; jmp 2b");
    cr_assert_eq(hp_flow_loop_end(flow, 1), 2);
    cr_assert_eq(hp_flow_loop_end(flow, 3), HP_NO_STEP);
}

Test(blame, the_cases_of_a_switch_are_not_blamed_on_the_case_before)
{
    write_file("app.s", ".intel_syntax noprefix\n.globl _start\n_start: lea rdx, [rip+3f];"
                        "movsxd rax, dword ptr [rdx+rdi*4]; add rax, rdx; jmp rax;"
                        "1: div rsi; 2: inc rax; ret\n"
                        ".section .rodata\n3: .long 1b-3b, 2b-3b, 0\n");
    shell_ok("gcc -nostdlib -static app.s -o app");
    HP_AUTO(hp_binary)
    struct hp_binary *binary = hp_binary_create(hp_open_regular(-1, "app"), "app");
    struct hp_image *image = hp_image_create(binary);
    uint8_t code[64];
    size_t size = hp_image_read(image, binary->entry, code, sizeof(code));
    assert_ok(hp_ops_load());
    HP_AUTO(hp_flow) struct hp_flow *flow = hp_flow_create(code, size, binary->entry, image);
    hp_image_destroy(image);
    cr_assert_eq(hp_blame(flow, 5).count, 0);
    cr_assert_eq(hp_blame(flow, 6).steps[0], 5);
}
