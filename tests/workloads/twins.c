// Three identical functions. main() calls second() and third() by name for 100 ms each, and first()
// through a pointer for as long.
#include "tests/workloads/burn.h"

FRAME void first(void)
{
    BURN(100);
}

FRAME void second(void)
{
    BURN(100);
}

FRAME void third(void)
{
    BURN(100);
}

int main(void)
{
    void (*volatile pointer)(void) = first;
    second();
    third();
    pointer();
    return 0;
}
