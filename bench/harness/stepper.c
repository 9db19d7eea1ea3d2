#include "bench/harness/stepper.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

enum {
    TRAP_FLAG = 0x100,
    MOST_STEPS = 20000,
    TWO_BYTES = 0x0f00,
};

static struct {
    volatile sig_atomic_t is_on;
    volatile long steps, work;
    const uint8_t *last;
    struct sigaction action;
    sigset_t mask;
} stepper;

static bool is_among(unsigned byte, const char *bytes)
{
    return byte && byte <= UINT8_MAX && strchr(bytes, byte);
}

// Takes the prefixes and the opcode. Those of the second table come as TWO_BYTES and their own.
static unsigned take_opcode(const uint8_t **code)
{
    while (is_among(**code, "\x2e\x66\xf2\xf3") || (**code & 0xf0) == 0x40)
        ++*code;
    unsigned first = *(*code)++;
    if (first == 0xc5) // the short VEX prefix
        ++*code;
    return first == 0x0f || first == 0xc5 ? TWO_BYTES | *(*code)++ : first;
}

static bool is_work(const uint8_t *code)
{
    unsigned opcode = take_opcode(&code);
    bool jumps = (opcode & ~0xfU) == 0x70 || (opcode & ~0xfU) == (TWO_BYTES | 0x80) ||
                 is_among(opcode, "\xe9\xeb");
    if (jumps || opcode == 0x90 || opcode == (TWO_BYTES | 0x1f) || (opcode & ~7U) == 0xb8)
        return false; // or does nothing, or loads a constant
    bool moves = is_among(opcode, "\x88\x89\x8a\x8b\xc6\xc7") ||
                 is_among(opcode ^ TWO_BYTES, "\x10\x11\x28\x29\x6e\x6f\x7e\x7f\xd6");
    bool compares = is_among(opcode, "\x39\x3b\x85"), may_clear = opcode == 0x31;
    if (!moves && !compares && !may_clear)
        return true;
    unsigned mode = *code >> 6, first = *code >> 3 & 7, second = *code & 7;
    if (mode == 3)
        return may_clear && first != second;
    bool on_stack = second == 4 ? code[1] == 0x24 : second == 5 && mode;
    return !moves || !on_stack;
}

static void on_step(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *next = info->si_addr;
    if (!stepper.is_on || ++stepper.steps > MOST_STEPS)
        registers[REG_EFL] &= ~TRAP_FLAG;
    else // each jump back pays for one step of the loop's counter
        stepper.work += is_work(next) - (next < stepper.last);
    stepper.last = next;
}

void hp_stepper_start(void)
{
    sigset_t trap;
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO},
              &stepper.action);
    pthread_sigmask(SIG_UNBLOCK, &trap, &stepper.mask);
    stepper.steps = stepper.work = 0;
    stepper.last = NULL;
    stepper.is_on = true;
    // The flags are pushed below the red zone.
    __asm__ volatile("lea -128(%%rsp), %%rsp\npushfq\norq %0, (%%rsp)\npopfq\nlea 128(%%rsp), %%rsp"
                     :
                     : "i"(TRAP_FLAG)
                     : "cc", "memory");
}

long hp_stepper_stop(void)
{
    stepper.is_on = false;
    pthread_sigmask(SIG_SETMASK, &stepper.mask, NULL);
    sigaction(SIGTRAP, &stepper.action, NULL);
    return stepper.work;
}
