// Writes its registers and stack at seven places, as struct snapshot. Each function has one caller,
// whose name has "_calls" added; but `inner` is called by `outer`, and those by `main`.
#include "tests/workloads/snapshots.h"

#include <stdio.h>

#define FRAME __attribute__((noinline))

static struct snapshot snapshots[SNAPSHOT_COUNT], *next = snapshots;
static const uint8_t *window;

static inline __attribute__((always_inline)) void snap(void)
{
    struct snapshot *out = next++;
    const uint8_t *from = window;
    uint8_t *to = out->memory;
    size_t size = SNAPSHOT_BYTES;
    out->address = (uintptr_t)window;
    __asm__ volatile("lea 0(%%rip), %%rax; mov %%rax, %0; mov %%rsp, %1; mov %%rbp, %2; rep movsb"
                     : "=m"(out->ip), "=m"(out->sp), "=m"(out->bp), "+S"(from), "+D"(to), "+c"(size)
                     :
                     : "rax", "memory");
}

#define FUNCTION(name, bytes, body)                                                                \
    FRAME void name(void)                                                                          \
    {                                                                                              \
        char locals[bytes];                                                                        \
        __asm__ volatile("" : : "r"(locals) : "memory");                                           \
        body;                                                                                      \
        __asm__ volatile("");                                                                      \
    }

FUNCTION(first, 8, snap())
FUNCTION(second, 8, snap())
FUNCTION(large, 200, snap())
FUNCTION(pointed, 8, snap())
FUNCTION(inner, 8, snap())
FUNCTION(outer, 8, (snap(), inner(), snap()))
static void (*volatile pointer)(void) = pointed;
FUNCTION(first_calls, 8, first())
FUNCTION(second_calls, 8, second())
FUNCTION(large_calls, 300, large())
FUNCTION(pointed_calls, 8, pointer())
FUNCTION(outer_calls, 8, outer())

int main(void)
{
    window = (const uint8_t *)__builtin_frame_address(0) - SNAPSHOT_BYTES * 2 / 3;
    first_calls();
    second_calls();
    large_calls();
    pointed_calls();
    outer_calls();
    return fwrite(snapshots, sizeof(snapshots), 1, stdout) != 1;
}
