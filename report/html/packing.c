// The stream is the size of the strings, those a line each, and then for each column its table, its
// name, its length and its values. Numbers are zigzag varints.
#include "report/html/packing.h"

#include <zlib.h>

#include "base/text.h"

enum {
    COMPRESSION_LEVEL = 4
};

static void put_number(hp_packed_bytes *bytes, int64_t value)
{
    uint64_t rest = (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
    for (; rest >= 0x80; rest >>= 7)
        HP_PUSH(*bytes, (uint8_t)(rest | 0x80));
    HP_PUSH(*bytes, (uint8_t)rest);
}

static void put_bytes(hp_packed_bytes *bytes, const void *more, size_t size)
{
    HP_RESERVE(*bytes, bytes->count + size);
    if (size)
        memcpy(bytes->items + bytes->count, more, size);
    bytes->count += size;
}

uint32_t hp_packing_string(struct hp_packing *packing, const char *text)
{
    return hp_string_id(hp_intern(&packing->strings, text));
}

void hp_packing_begin_column(struct hp_packing *packing, const char *table, const char *name,
                             size_t count)
{
    put_number(&packing->columns, hp_packing_string(packing, table));
    put_number(&packing->columns, hp_packing_string(packing, name));
    put_number(&packing->columns, count);
}

void hp_packing_add(struct hp_packing *packing, int64_t value)
{
    put_number(&packing->columns, value);
}

static void write_base64(const uint8_t *bytes, size_t size, FILE *out)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t k = 0; k < 3; k++)
            group = group << 8 | (i + k < size ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            putc_unlocked(i + k <= size ? digits[group >> (18 - 6 * k) & 63] : '=', out);
    }
}

void hp_packing_write(const struct hp_packing *packing, FILE *out)
{
    HP_AUTO_VEC hp_packed_bytes lines = {0}, plain = {0};
    HP_EACH (text, packing->strings.by_id) {
        HP_AUTO_FREE char *printable = hp_text_printable(*text);
        put_bytes(&lines, printable, strlen(printable));
        HP_PUSH(lines, '\n');
    }
    put_number(&plain, lines.count);
    put_bytes(&plain, lines.items, lines.count);
    put_bytes(&plain, packing->columns.items, packing->columns.count);
    uLongf size = compressBound(plain.count);
    HP_AUTO_FREE uint8_t *packed = hp_alloc(size, 1);
    // With room for the worst case, it can fail only for want of memory.
    int status = compress2(packed, &size, plain.items, plain.count, COMPRESSION_LEVEL);
    write_base64(hp_allocated(status == Z_OK ? packed : NULL), size, out);
}

void hp_packing_deinit(struct hp_packing *packing)
{
    hp_string_table_deinit(&packing->strings);
    free(packing->columns.items);
}
