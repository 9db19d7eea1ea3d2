#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HEAP_STEP_BYTES = 32 << 20,
    LARGEST_IN_HEAP_BYTES = 8 << 20,
};

void hp_tune_heap(void)
{
    mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP_BYTES); // the first call stops it from adapting
}

// It is only advice, which holds for as much of the range as is mapped.
void hp_prefer_huge_pages(void *block, size_t size)
{
    size_t before = (uintptr_t)block % HP_HUGE_PAGE_BYTES;
    madvise((char *)block - before, before + size + HEAP_STEP_BYTES, MADV_HUGEPAGE);
}

void *hp_allocated(void *pointer)
{
    if (!pointer) {
        fputs("hotprof: out of memory\n", stderr);
        abort();
    }
    return pointer;
}

void *hp_alloc(size_t count, size_t size)
{
    return hp_allocated(calloc(count ? count : 1, size ? size : 1));
}

void *hp_alloc_sparse(size_t size)
{
    size_t bytes = (size / HP_PAGE_BYTES + 1) * HP_PAGE_BYTES;
    void *table = hp_allocated(aligned_alloc(HP_PAGE_BYTES, bytes));
    return madvise(table, bytes, MADV_DONTNEED) == 0 ? table : memset(table, 0, bytes);
}

void *hp_realloc(void *pointer, size_t count, size_t size)
{
    return hp_allocated(reallocarray(pointer, count ? count : 1, size ? size : 1));
}

void *hp_memdup(const void *bytes, size_t size)
{
    void *copy = hp_realloc(NULL, size, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *hp_strdup(const char *text)
{
    return hp_allocated(strdup(text));
}

char *hp_strndup(const char *text, size_t length)
{
    return hp_allocated(strndup(text, length));
}

char *hp_vformat(const char *format, va_list arguments)
{
    char *text;
    return hp_allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *hp_format(const char *format, ...)
{
    return HP_WITH_ARGUMENTS(hp_vformat, format);
}

void hp_append(char **text, const char *format, ...)
{
    HP_AUTO_FREE char *before = *text, *more = HP_WITH_ARGUMENTS(hp_vformat, format);
    *text = hp_format("%s%s", before ? before : "", more);
}
