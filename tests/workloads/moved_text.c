// `moved_text MS`: replaces its code with an anonymous copy, as huge-page loaders do, makes the
// file "moved", and spends MS in serve().
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/workloads/burn.h"

extern char etext[];

static FRAME void serve(double ms)
{
    BURN(ms);
}

int main(int argc, char **argv)
{
    char *start = (char *)serve - (uintptr_t)serve % 4096;
    size_t size = (etext - start + 4095) / 4096 * 4096;
    char *copy = mmap(NULL, size, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (argc < 2 || copy == MAP_FAILED ||
        mremap(memcpy(copy, start, size), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) !=
            start ||
        mprotect(start, size, PROT_READ | PROT_EXEC) || creat("moved", 0600) < 0)
        return 1;
    serve(strtod(argv[1], NULL));
    return 0;
}
