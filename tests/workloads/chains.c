// leaf() sets up no frame. Half its time is for a function that main() calls by name, and half for
// one that it calls through a pointer.
#include "tests/workloads/burn.h"

static FRAME void leaf(void)
{
    for (long turn = 0; turn < 400000; turn++)
        __asm__ volatile("" : "+r"(turn));
}

static FRAME void named(void)
{
    for (double end = thread_ms() + 150; thread_ms() < end;)
        leaf();
}

static FRAME void pointed_to(void)
{
    for (double end = thread_ms() + 150; thread_ms() < end;)
        leaf();
}

int main(void)
{
    void (*volatile pointer)(void) = pointed_to;
    named();
    pointer();
    return 0;
}
