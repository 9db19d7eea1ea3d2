// Two functions without unwind tables, one with a frame pointer and one without, half each.
#include "tests/workloads/burn.h"

__asm__(".text\n"
        ".type framed, @function\n"
        "framed: push %rbp; mov %rsp, %rbp; sub $32, %rsp\n"
        "1: dec %rdi; jnz 1b; leave; ret\n"
        ".size framed, . - framed\n"
        "frameless:\n"
        "1: dec %rdi; jnz 1b; ret\n");
void framed(long turns);
void frameless(long turns);

static FRAME void call_framed(void)
{
    for (double end = thread_ms() + 250; thread_ms() < end;)
        framed(500000);
}

static FRAME void call_frameless(void)
{
    for (double end = thread_ms() + 250; thread_ms() < end;)
        frameless(500000);
}

int main(void)
{
    call_framed();
    call_frameless();
    return 0;
}
