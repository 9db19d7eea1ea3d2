// As V8's builtins do, Builtins_Call runs in a frame that other code set up, without unwind tables.
void Builtins_Enter(void (*function)(void));

__asm__(".text\n"
        ".type Builtins_Enter, @function\n"
        "Builtins_Enter:\n"
        "    push %rbp\n"
        "    lea (%rsp), %rbp\n"
        "    jmp Builtins_Call\n"
        ".size Builtins_Enter, . - Builtins_Enter\n"
        ".type Builtins_Call, @function\n"
        "Builtins_Call:\n"
        "    call *%rdi\n"
        "    pop %rbp\n"
        "    ret\n"
        ".size Builtins_Call, . - Builtins_Call\n");

static void spin(void)
{
    for (long turn = 0; turn < 300000000; turn++)
        __asm__ volatile("" : "+r"(turn));
}

int main(void)
{
    Builtins_Enter(spin);
    return 0;
}
