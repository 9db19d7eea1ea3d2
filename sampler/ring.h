// The reading end of a perf ring buffer. One thread releases a ring's records.
#ifndef HP_SAMPLER_RING_H
#define HP_SAMPLER_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HP_RECORD_MAX_BYTES = 65536,
    HP_PEEKED_BYTES = 2048,
};

struct hp_ring {
    struct perf_event_mmap_page *control; // NULL until mapped
    size_t data_bytes;
    int fd; // borrowed
};

// A pass over the records that were in the ring when it began.
struct hp_ring_reader {
    const struct hp_ring *ring;
    uint64_t position, head;
};

// `data_bytes` is a power of two. Returns 0 or an errno.
int hp_ring_map(struct hp_ring *ring, int fd, size_t data_bytes);
void hp_ring_unmap(struct hp_ring *ring);

struct hp_ring_reader hp_ring_begin(const struct hp_ring *ring);

// The record at the reader's position, or NULL at the end. One that wraps is copied to `scratch`,
// of HP_RECORD_MAX_BYTES, but of a sample only the first HP_PEEKED_BYTES and the last words: most
// of the rest is unused. Add its size to `position` to move on.
const struct perf_event_header *hp_ring_peek(const struct hp_ring_reader *reader, void *scratch);

// Starts loading both ends of a later record, if those up to it are as long as this one. Samples
// lie far apart, so the CPU does not see them coming.
void hp_ring_prefetch(const struct hp_ring_reader *reader, size_t record_bytes);

// Copies the first `size` bytes of the record at the reader's position to `scratch`.
void hp_ring_fill(const struct hp_ring_reader *reader, void *scratch, size_t size);

// Gives the space before `position` back to the kernel, and brings `head` up to date. Returns
// whether the ring had become so full that even a small record may have been lost.
bool hp_ring_release(struct hp_ring_reader *reader);

// Empties it unread. Returns whether it held anything.
bool hp_ring_discard(const struct hp_ring *ring);

#endif
