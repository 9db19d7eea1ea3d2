// Spends its time in libc's memset, on behalf of clear_all().
#include <string.h>

#include "tests/workloads/burn.h"

static char buffer[1 << 20];

static FRAME void clear_all(void)
{
    for (double end = thread_ms() + 400; thread_ms() < end;) {
        for (int i = 0; i < 20; i++) {
            memset(buffer, i, sizeof(buffer));
            __asm__ volatile("" : : "r"(buffer) : "memory");
        }
    }
}

int main(void)
{
    clear_all();
    return 0;
}
