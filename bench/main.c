// The supplied main(). It is in an archive of its own, which the linker uses only if it must.
#include <hotprof/bench.h>

int main(int argc, char **argv)
{
    return hp_bench_main(argc, argv);
}
