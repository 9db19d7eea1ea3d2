// An inlined method and two overloads inside a namespace: 40%, 40% and 20%.
#include "tests/workloads/burn.h"

namespace shapes
{
template <class T> struct Grid {
    __attribute__((always_inline)) void smooth(T ms)
    {
        BURN(ms);
    }
};

FRAME void scale(int ms)
{
    BURN(ms);
}

FRAME void scale(double ms)
{
    Grid<float>().smooth(2 * ms);
    BURN(ms);
}
} // namespace shapes

int main()
{
    shapes::scale(200);
    shapes::scale(100.0);
}
