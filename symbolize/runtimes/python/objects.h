// Reading Python objects out of a process, any of which may have been freed or overwritten.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_OBJECTS_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_OBJECTS_H

#include <string.h>

#include "symbolize/runtimes/python/layout.h"

enum hp_python_type {
    HP_PY_CODE,
    HP_PY_FRAME,
    HP_PY_STRING,
    HP_PY_BYTES,
    HP_PY_TUPLE,
    HP_PY_TYPE_COUNT
};

struct hp_python_heap {
    struct hp_remote *remote;
    struct hp_python_layout layout;
    // Learned by name, since a program that embeds Python may hold its own copies of them.
    uint64_t types[HP_PY_TYPE_COUNT];
};

// The start of an object or a frame.
struct hp_python_header {
    uint8_t bytes[HP_PY_LARGEST_HEADER];
};

static inline uint64_t hp_python_word(const struct hp_python_heap *heap, const void *header,
                                      enum hp_python_field field)
{
    uint64_t word;
    memcpy(&word, (const uint8_t *)header + heap->layout.at[field], sizeof(word));
    return word;
}

static inline int32_t hp_python_int(const struct hp_python_heap *heap, const void *header,
                                    enum hp_python_field field)
{
    int32_t value;
    memcpy(&value, (const uint8_t *)header + heap->layout.at[field], sizeof(value));
    return value;
}

// A pointer in a structure of the process; 0 if it cannot be read.
static inline uint64_t hp_python_follow(const struct hp_python_heap *heap, uint64_t address,
                                        enum hp_python_field field)
{
    return address ? hp_remote_word(heap->remote, address + heap->layout.at[field]) : 0;
}

static inline bool hp_python_may_be_pointer(uint64_t value)
{
    return value >= 1 << 16 && value < 1ULL << 47;
}

// Fills what is not mapped with zeros. Returns false if none of it is.
bool hp_python_read_header(struct hp_python_heap *heap, uint64_t address,
                           struct hp_python_header *out);

bool hp_python_has_type(struct hp_python_heap *heap, const struct hp_python_header *header,
                        enum hp_python_type type);

// False if the object's count of references shows that it was freed.
bool hp_python_is_alive(const struct hp_python_header *header);

// These give NULL unless a living object of that type and of a sane size is there. The caller frees
// the result. A string comes as UTF-8.
char *hp_python_read_string(struct hp_python_heap *heap, uint64_t address);
uint8_t *hp_python_read_bytes(struct hp_python_heap *heap, uint64_t address, size_t *size);
uint64_t *hp_python_read_tuple(struct hp_python_heap *heap, uint64_t address, size_t *count);

#endif
