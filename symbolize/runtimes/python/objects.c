#include "symbolize/runtimes/python/objects.h"

#include "base/memory.h"

enum {
    LONGEST_STRING = 4096,
    MOST_BYTES = 4 << 20,
    // Of a string's state.
    WIDTH_SHIFT = 2,
    WIDTH_MASK = 7,
    IS_COMPACT = 1 << 5,
    IS_ASCII = 1 << 6,
    FIRST_ESCAPED_BYTE = 0xdc80, // how a file's name holds bytes that are no UTF-8
    LAST_ESCAPED_BYTE = 0xdcff,
};

bool hp_python_read_header(struct hp_python_heap *heap, uint64_t address,
                           struct hp_python_header *out)
{
    size_t got = hp_python_may_be_pointer(address)
                     ? heap->remote->read(heap->remote, address, out->bytes, sizeof(out->bytes))
                     : 0;
    memset(out->bytes + got, 0, sizeof(out->bytes) - got);
    return got;
}

bool hp_python_has_type(struct hp_python_heap *heap, const struct hp_python_header *header,
                        enum hp_python_type type)
{
    static const char *const names[HP_PY_TYPE_COUNT] = {"code", "frame", "str", "bytes", "tuple"};
    uint64_t its = hp_python_word(heap, header, HP_PY_OBJECT_TYPE);
    char name[8];
    size_t size = strlen(names[type]) + 1;
    if (!heap->types[type] && hp_python_may_be_pointer(its) &&
        hp_remote_read(heap->remote, hp_python_follow(heap, its, HP_PY_TYPE_NAME), name, size) &&
        memcmp(name, names[type], size) == 0)
        heap->types[type] = its;
    return its && its == heap->types[type];
}

// The allocator puts a pointer or NULL in the place of the count, whose top 16 bits may be flags.
bool hp_python_is_alive(const struct hp_python_header *header)
{
    uint64_t count;
    memcpy(&count, header->bytes, sizeof(count));
    return (uint32_t)count && !(uint16_t)(count >> 32);
}

static bool read_object(struct hp_python_heap *heap, uint64_t address, enum hp_python_type type,
                        struct hp_python_header *header)
{
    return hp_python_read_header(heap, address, header) && hp_python_is_alive(header) &&
           hp_python_has_type(heap, header, type);
}

static void *read_items(struct hp_python_heap *heap, uint64_t address,
                        const struct hp_python_header *header, enum hp_python_field start,
                        size_t item_size, size_t *count)
{
    size_t offset = heap->layout.at[start];
    *count = hp_python_word(heap, header, HP_PY_OBJECT_LENGTH);
    if (*count > MOST_BYTES / item_size)
        return NULL;
    size_t size = *count * item_size;
    HP_AUTO_FREE void *items = hp_alloc(size + 1, 1);
    if (offset + size <= sizeof(header->bytes))
        memcpy(items, header->bytes + offset, size);
    else if (!hp_remote_read(heap->remote, address + offset, items, size))
        return NULL;
    return HP_MOVE(items);
}

static char *append_utf8(char *out, uint32_t point)
{
    if (point < 0x80 || (point >= FIRST_ESCAPED_BYTE && point <= LAST_ESCAPED_BYTE)) {
        *out++ = (char)point;
        return out;
    }
    int more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *out++ = (char)(0xff80 >> more | point >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return out;
}

char *hp_python_read_string(struct hp_python_heap *heap, uint64_t address)
{
    struct hp_python_header header;
    if (!read_object(heap, address, HP_PY_STRING, &header) ||
        hp_python_word(heap, &header, HP_PY_OBJECT_LENGTH) > LONGEST_STRING)
        return NULL;
    uint32_t state = hp_python_int(heap, &header, HP_PY_STRING_STATE);
    size_t width = state >> WIDTH_SHIFT & WIDTH_MASK, length;
    if (!(state & IS_COMPACT) || (width != 1 && width != 2 && width != 4))
        return NULL;
    HP_AUTO_FREE uint8_t *points = read_items(
        heap, address, &header, state & IS_ASCII ? HP_PY_STRING_ASCII_DATA : HP_PY_STRING_WIDE_DATA,
        width, &length);
    if (!points)
        return NULL;
    HP_AUTO_FREE char *text = hp_alloc(length + 1, 4);
    char *end = text;
    for (size_t i = 0; i < length; i++) {
        uint32_t point = 0;
        memcpy(&point, points + i * width, width);
        if (!point || point > 0x10ffff)
            return NULL;
        end = append_utf8(end, point);
    }
    return HP_MOVE(text);
}

uint8_t *hp_python_read_bytes(struct hp_python_heap *heap, uint64_t address, size_t *size)
{
    struct hp_python_header header;
    return read_object(heap, address, HP_PY_BYTES, &header)
               ? read_items(heap, address, &header, HP_PY_BYTES_DATA, 1, size)
               : NULL;
}

uint64_t *hp_python_read_tuple(struct hp_python_heap *heap, uint64_t address, size_t *count)
{
    struct hp_python_header header;
    return read_object(heap, address, HP_PY_TUPLE, &header)
               ? read_items(heap, address, &header, HP_PY_TUPLE_ITEMS, sizeof(uint64_t), count)
               : NULL;
}
