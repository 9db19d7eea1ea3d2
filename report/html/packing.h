// The bulk of a page: strings and named columns of whole numbers, which page/unpack.js reads.
#ifndef HP_REPORT_HTML_PACKING_H
#define HP_REPORT_HTML_PACKING_H

#include "base/string_table.h"

typedef HP_VEC(uint8_t) hp_packed_bytes;

struct hp_packing {
    struct hp_string_table strings;
    hp_packed_bytes columns;
};

// Its index among the strings. NULL is "".
uint32_t hp_packing_string(struct hp_packing *packing, const char *text);

void hp_packing_begin_column(struct hp_packing *packing, const char *table, const char *name,
                             size_t count);
void hp_packing_add(struct hp_packing *packing, int64_t value);

// A column of an expression, which sees each item of `vec` as `row`.
#define HP_PACK(packing, table, name, vec, ...)                                                    \
    do {                                                                                           \
        hp_packing_begin_column(packing, table, name, (vec).count);                                \
        HP_EACH (row, vec)                                                                         \
            hp_packing_add(packing, __VA_ARGS__);                                                  \
    } while (0)

// Compressed, as base64.
void hp_packing_write(const struct hp_packing *packing, FILE *out);

void hp_packing_deinit(struct hp_packing *packing);

#endif
