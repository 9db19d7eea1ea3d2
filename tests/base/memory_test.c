#include "base/memory.h"

#include <criterion/criterion.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
    TABLE_PAGES = 16,
    TABLE_BYTES = TABLE_PAGES * HP_PAGE_BYTES - 100,
};

// Later rounds get the memory that earlier ones filled.
Test(memory, a_sparse_table_is_zero_and_takes_no_pages_until_it_is_used)
{
    static const uint8_t zeros[TABLE_BYTES];
    for (int round = 0; round < 8; round++) {
        HP_AUTO_FREE uint8_t *table = hp_alloc_sparse(TABLE_BYTES);
        uint8_t resident[TABLE_PAGES];
        cr_assert_eq(mincore(table, TABLE_BYTES, resident), 0);
        cr_assert_arr_eq(resident, zeros, sizeof(resident));
        cr_assert_arr_eq(table, zeros, TABLE_BYTES);
        memset(table, 0xff, TABLE_BYTES);
        cr_assert_eq(mincore(table, TABLE_BYTES, resident), 0);
        cr_assert(resident[TABLE_PAGES - 1]);
    }
}
