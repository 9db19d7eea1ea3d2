// The cache's entry for one kind of index of one binary. Its name is the build id. Its key is what
// the index was made from: the binary's layout, the files that were read, and this very program.
#ifndef HP_SYMBOLIZE_INDEX_ENTRY_H
#define HP_SYMBOLIZE_INDEX_ENTRY_H

#include "base/cursor.h"
#include "symbolize/binary.h"
#include "symbolize/cache.h"

// Zero loads and saves nothing, and so does the entry of a binary without a build id.
struct hp_cache_entry {
    char *name;
    HP_VEC(uint64_t) key;
    HP_VEC(struct hp_entry_source {
        int fd;
        size_t place; // in `key`
    }) sources;
    struct hp_mapped_bytes loaded;
};

void hp_cache_entry_init(struct hp_cache_entry *entry, const struct hp_binary *binary,
                         const char *kind);
void hp_cache_entry_deinit(struct hp_cache_entry *entry);

// `status` is from before anything was read. The file must stay open until the entry is saved.
void hp_cache_entry_depend(struct hp_cache_entry *entry, int fd, const struct stat *status);

// The bytes are aligned to 8, and last as long as `entry`. There are none on a miss.
struct hp_cursor hp_cache_entry_load(struct hp_cache_entry *entry);

// Whether it is likely that so many bytes could be saved.
bool hp_cache_entry_fits(const struct hp_cache_entry *entry, size_t size);

// Does nothing if one of the files has been written to meanwhile.
void hp_cache_entry_save(const struct hp_cache_entry *entry, const struct iovec *parts,
                         size_t count);

#endif
