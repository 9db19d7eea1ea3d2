// What is slow to make and can be made again, kept in the user's cache directory. Nothing depends
// on it: every failure is a miss. Any thread or process may use it at any time.
#ifndef HP_SYMBOLIZE_CACHE_H
#define HP_SYMBOLIZE_CACHE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

struct hp_mapped_bytes {
    const char *bytes; // NULL if there are none
    size_t size;
    size_t skipped; // of the mapping, before `bytes`
};

// For a file that is replaced, and never rewritten.
struct hp_mapped_bytes hp_mapped_bytes_open(int fd);
void hp_mapped_bytes_deinit(struct hp_mapped_bytes *mapped);

struct hp_cache_key {
    const char *name; // of the entry's file
    // Must tell apart everything that the contents depend on, their layout included.
    const void *bytes;
    size_t size;
};

// Whether the user has left the cache on.
bool hp_cache_is_wanted(void);

// Whether an entry of this size could be saved now.
bool hp_cache_has_room(size_t size);

// The contents, if this user saved them under this very key and their checksum holds. After a key
// of words they are aligned to 8.
struct hp_mapped_bytes hp_cache_load(const struct hp_cache_key *key);

// Replaces the entry of that name, and drops those unused for longest to stay within the bound.
void hp_cache_save(const struct hp_cache_key *key, const struct iovec *parts, size_t count);

#endif
