// The kernel takes a tenth of a second to print /proc/kallsyms, but the part without modules does
// not change until it boots again. That part is kept in the user's cache directory.
#ifndef HP_SYMBOLIZE_KALLSYMS_CACHE_H
#define HP_SYMBOLIZE_KALLSYMS_CACHE_H

#include <stdbool.h>
#include <stddef.h>

struct hp_mapped_text {
    const char *bytes; // NULL if there is none
    size_t size;
    size_t mapped_size;
};

// For a file that is replaced, and never rewritten.
struct hp_mapped_text hp_mapped_text_open(int fd);
void hp_mapped_text_deinit(struct hp_mapped_text *text);

// The copy, if it is this user's, of this boot, and starts with `head` as /proc/kallsyms does now.
struct hp_mapped_text hp_kallsyms_cache_load(const char *head, size_t head_size);

// Does nothing if the cache cannot be written.
void hp_kallsyms_cache_save(const char *text, size_t size);

#endif
