// Allocation that never returns NULL: running out of memory aborts. A size that comes from input
// must be checked against a limit first.
#ifndef HP_BASE_MEMORY_H
#define HP_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#include "base/cleanup.h"
#include "base/prefetch.h"

#define HP_NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

enum {
    HP_CACHE_LINE_BYTES = 64,
    HP_PAGE_BYTES = 4096,
    HP_HUGE_PAGE_BYTES = 2 << 20,
};

// For a program to call first. By default a thread's heap grows a page at a time and shrinks at
// once, with a system call each.
void hp_tune_heap(void);

// Asks for huge pages under a large block of the heap, and for those that are allocated after it.
void hp_prefer_huge_pages(void *block, size_t size);

// Zeroed.
HP_NEVER_NULL void *hp_alloc(size_t count, size_t size);
#define HP_NEW(type) ((type *)hp_alloc(1, sizeof(type)))

// The same for a large table that is little used. It starts on a page, and a page costs nothing
// until it is touched.
HP_NEVER_NULL void *hp_alloc_sparse(size_t size);

HP_NEVER_NULL void *hp_realloc(void *pointer, size_t count, size_t size);
HP_NEVER_NULL void *hp_memdup(const void *bytes, size_t size);
HP_NEVER_NULL char *hp_strdup(const char *text);
HP_NEVER_NULL char *hp_strndup(const char *text, size_t length);
HP_NEVER_NULL HP_PRINTF(1) char *hp_format(const char *format, ...);
HP_NEVER_NULL char *hp_vformat(const char *format, va_list arguments);

// Adds to `*text`, which may start as NULL.
HP_PRINTF(2) void hp_append(char **text, const char *format, ...);

// In a variadic function whose last named parameter is `format`: the text that `vformat` makes.
#define HP_WITH_ARGUMENTS(vformat, format)                                                         \
    ({                                                                                             \
        va_list arguments_;                                                                        \
        va_start(arguments_, format);                                                              \
        char *text_ = vformat(format, arguments_);                                                 \
        va_end(arguments_);                                                                        \
        text_;                                                                                     \
    })

// Aborts if another library's allocator returned NULL.
HP_NEVER_NULL void *hp_allocated(void *pointer);

#endif
