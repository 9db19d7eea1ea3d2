// Three functions of 300 ms each, unless SOLVE_MS says otherwise for one.
#include "tests/workloads/burn.h"

#ifndef SOLVE_MS
#define SOLVE_MS 300
#endif

static FRAME void parse(void)
{
    BURN(300);
}

static FRAME void solve(void)
{
    BURN(SOLVE_MS);
}

static FRAME void print(void)
{
    BURN(300);
}

int main(void)
{
    parse();
    solve();
    print();
    return 0;
}
