#include <criterion/criterion.h>

#include "base/cursor.h"
#include "base/ranges.h"
#include "base/string_table.h"
#include "tests/support/random.h"

Test(ranges, painting_agrees_with_an_array)
{
    enum {
        SIZE = 200
    };
    for (uint64_t seed = 0; seed < 100; seed++) {
        uint64_t state = seed, cells[SIZE] = {0};
        HP_AUTO_VEC hp_ranges ranges = {0};
        for (uint64_t value = 1; value < 40; value++) {
            uint64_t start = random_below(&state, SIZE - 30),
                     end = start + random_below(&state, 30);
            hp_ranges_paint(&ranges, (struct hp_range){start, end, value});
            for (uint64_t cell = start; cell < end; cell++)
                cells[cell] = value;
        }
        for (uint64_t cell = 0; cell < SIZE; cell++) {
            const struct hp_range *range = hp_ranges_find(&ranges, cell);
            cr_assert_eq(range ? range->value : 0, cells[cell], "seed %lu", seed);
        }
    }
}

Test(ranges, sorting_is_stable)
{
    uint64_t state = 1;
    HP_AUTO_VEC hp_ranges ranges = {0};
    for (uint64_t i = 0; i < 3000; i++)
        HP_PUSH(ranges, {random_next(&state) & 0xf00000f0000000f0, 0, i});
    hp_ranges_sort(&ranges);
    for (size_t i = 1; i < ranges.count; i++) {
        const struct hp_range *a = &ranges.items[i - 1], *b = &ranges.items[i];
        cr_assert(a->start < b->start || (a->start == b->start && a->value < b->value));
    }
}

Test(string_table, equal_text_is_one_pointer)
{
    HP_SCOPED(hp_string_table_deinit) struct hp_string_table table = {0};
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 5000; i++) {
            HP_AUTO_FREE char *text = hp_format("name %u", i);
            const char *interned = hp_intern(&table, text);
            cr_assert(hp_string_id(interned) == i && strcmp(interned, text) == 0);
        }
    }
}

Test(hash_index, items_with_one_hash_are_told_apart)
{
    HP_SCOPED(hp_hash_index_deinit) struct hp_hash_index index = {0};
    cr_assert_eq(HP_HASH_FIND(&index, 0, item, item == 0), 0);
    // The largest hashes make the search go round the end.
    for (uint32_t added = 0; added < 300; added++) {
        hp_hash_add(&index, UINT32_MAX - added % 7, added);
        for (uint32_t wanted = 0; wanted <= added + 1; wanted++)
            cr_assert_eq(HP_HASH_FIND(&index, UINT32_MAX - wanted % 7, item, item == wanted),
                         wanted <= added ? wanted + 1 : 0);
    }
}

Test(map, agrees_with_an_array)
{
    enum {
        SIDE = 70
    };
    uint64_t state = 1, values[SIDE][SIDE] = {0}, count = 0;
    HP_SCOPED(hp_map_deinit) struct hp_map map = {0};
    for (uint64_t value = 1; value < 8000; value++) {
        uint64_t a = random_below(&state, SIDE), b = random_below(&state, SIDE);
        cr_assert_eq(hp_map_get(&map, a << 32, b), values[a][b]);
        count += !values[a][b];
        hp_map_put(&map, a << 32, b, values[a][b] = value);
    }
    cr_assert_eq(map.entries.count, count);
}

Test(cursor, an_overrun_sticks_and_reads_nothing)
{
    struct hp_cursor cursor = hp_cursor_over("\x96\x01zab", 5);
    cr_assert_eq(hp_take_varint(&cursor), 150);
    cr_assert_not(cursor.overrun);
    cr_assert_str_eq(hp_take_string(&cursor), "");
    cr_assert(cursor.overrun);
    cr_assert_eq(hp_take_u8(&cursor), 0);

    cursor = hp_cursor_over("12345678", 8);
    cr_assert_null(hp_take_array(&cursor, (1ULL << 61) + 1, 8));
}
