// Registers at run time, from a main() that takes a flag of its own.
#include <hotprof/bench.h>
#include <string.h>

static void check_context(struct hp_bench *bench)
{
    if (strcmp(hp_bench_context(bench), "--mine") != 0)
        hp_bench_fail(bench, "the flag was lost");
    HP_BENCH_LOOP (bench)
        HP_BENCH_CLOBBER();
}

int main(int argc, char **argv)
{
    // As an older header would have it: what lies past `size` must not be read.
    struct hp_bench_definition definition = {
        .size = offsetof(struct hp_bench_definition, arguments),
        .name = "=odd \"name\"\n",
        .function = check_context,
        .context = argv[1],
        .argument_count = 5,
    };
    hp_bench_register(&definition);
    if (strcmp(argv[1], "--twice") == 0)
        hp_bench_register(&definition);
    argv[1] = argv[0];
    return hp_bench_main(argc - 1, argv + 1);
}
