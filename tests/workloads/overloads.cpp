// Two functions of one name, 60% and 40%; the first also touches new pages.
#include <sys/mman.h>

#include "tests/workloads/burn.h"

namespace shapes
{
static FRAME void grow(int pages)
{
    void *memory =
        mmap(nullptr, pages * 4096UL, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int page = 0; memory != MAP_FAILED && page < pages; page++)
        static_cast<volatile char *>(memory)[page * 4096UL] = 1;
    BURN(120);
}

static FRAME void grow(double ms)
{
    BURN(ms);
}
} // namespace shapes

int main(int argc, char **)
{
    shapes::grow(4000 * argc);
    shapes::grow(80.0 * argc);
    return 0;
}
