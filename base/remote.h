// Access to the memory of a running process, which is not stopped for it.
#ifndef HP_BASE_REMOTE_H
#define HP_BASE_REMOTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

// Copies as much as is mapped from `address` on. Returns how many bytes that is, or -1 with errno.
ssize_t hp_peek(pid_t tid, uint64_t address, void *bytes, size_t size);

// The reverse.
ssize_t hp_poke(pid_t tid, uint64_t address, const void *bytes, size_t size);

// A process that is read many times.
struct hp_remote {
    // Copies as much as is mapped from `address` on, and returns how many bytes that is.
    size_t (*read)(struct hp_remote *remote, uint64_t address, void *bytes, size_t size);
    uint32_t pid;
    uint32_t tid;   // one that lived lately, for a process whose first thread has ended
    bool is_denied; // the last read failed for want of permission
};

struct hp_remote hp_remote_of(uint32_t pid);

static inline bool hp_remote_read(struct hp_remote *remote, uint64_t address, void *bytes,
                                  size_t size)
{
    return remote->read(remote, address, bytes, size) == size;
}

// 0 if it cannot be read.
static inline uint64_t hp_remote_word(struct hp_remote *remote, uint64_t address)
{
    uint64_t word;
    return hp_remote_read(remote, address, &word, sizeof(word)) ? word : 0;
}

#endif
