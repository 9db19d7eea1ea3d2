// `halves [MS]`: 60% in heavy() and 40% in light(), both called by work().
#include <stdlib.h>

#include "tests/workloads/burn.h"

static FRAME void heavy(double ms)
{
    BURN(ms);
}

static FRAME void light(double ms)
{
    BURN(ms);
}

static FRAME void work(double ms)
{
    heavy(ms * 0.6);
    light(ms * 0.4);
    NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
    long ms = argc > 1 ? strtol(argv[1], NULL, 10) : 500;
    for (; ms > 0; ms -= 100)
        work(100);
    return 0;
}
