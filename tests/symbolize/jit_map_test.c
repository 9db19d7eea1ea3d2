// Perf maps, against a plain search of their lines.
#include <criterion/criterion.h>

#include "base/text.h"
#include "symbolize/jit_index.h"
#include "symbolize/jit_map.h"
#include "tests/support/random.h"

Test(jit_index, the_last_line_that_covers_an_address_names_it)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t state = seed;
        struct hp_jit_index index = {0};
        for (size_t count = 0; count < 3000; count++) {
            HP_AUTO_FREE char *line =
                hp_format("%lx %lx f%zu", (long)random_below(&state, 20000),
                          (long)random_below(&state, count % 100 ? 12 : 900), count);
            hp_jit_index_add(&index, line, count);
            uint64_t address = random_below(&state, 20000);
            const struct hp_jit_line *expected = NULL;
            HP_EACH (each, index.lines)
                expected = each->start <= address && address < each->end ? each : expected;
            if (hp_jit_index_find(&index, address) != expected)
                cr_assert_fail("seed %lu, line %zu", seed, count);
        }
        cr_assert_eq(index.lines.count, 3000);
        cr_assert_leq(index.levels.count, 5);
        hp_jit_index_deinit(&index);
    }
}

Test(jit_map, a_name_is_that_of_its_time_during_a_backlog_and_after_a_rewrite)
{
    struct hp_jit_map *map = hp_jit_map_create(getpid(), 0, true, (struct hp_jit_heritage){0});
    FILE *file = fopen(hp_jit_map_path(map), "w");
    cr_assert_not_null(file);
    fputs("10 8 oldest\n10 8 old\n", file);
    for (int i = 0; i < 20000; i++)
        fprintf(file, "%x 8 filler\n", 4096 + i * 8);
    fflush(file);
    hp_jit_map_refresh(map);
    uint32_t during = hp_jit_map_label(map, 0x12), early = hp_jit_map_label(map, 0x22);
    // The reader has the backlog once it knows an address of it.
    do
        hp_jit_map_refresh(map);
    while (hp_jit_map_label(map, 4096) % 2 == 0);
    file = freopen(hp_jit_map_path(map), "w", file);
    cr_assert_not_null(file);
    fputs("10 8 new\n20 8 flushed late\n20 8 replaced", file);
    fclose(file);
    unlink(hp_jit_map_path(map));
    hp_jit_map_refresh(map);
    uint32_t after = hp_jit_map_label(map, 0x12), nowhere = hp_jit_map_label(map, 0x40);

    cr_assert(hp_jit_map_finish(map));
    cr_assert_str_eq(hp_jit_map_name(map, during), "old");
    cr_assert_str_eq(hp_jit_map_name(map, early), "flushed late");
    cr_assert_str_eq(hp_jit_map_name(map, after), "new");
    cr_assert_null(hp_jit_map_name(map, nowhere));
    hp_jit_map_destroy(map);
}
