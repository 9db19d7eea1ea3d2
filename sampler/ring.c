#include "sampler/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

int hp_ring_map(struct hp_ring *ring, int fd, size_t data_bytes)
{
    void *pages = mmap(NULL, HP_PAGE_BYTES + data_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (pages == MAP_FAILED)
        return errno;
    *ring = (struct hp_ring){.control = pages, .data_bytes = data_bytes, .fd = fd};
    return 0;
}

void hp_ring_unmap(struct hp_ring *ring)
{
    if (ring->control)
        munmap(ring->control, HP_PAGE_BYTES + ring->data_bytes);
    ring->control = NULL;
}

struct hp_ring_reader hp_ring_begin(const struct hp_ring *ring)
{
    if (!ring->control)
        return (struct hp_ring_reader){.ring = ring};
    return (struct hp_ring_reader){ring,
                                   __atomic_load_n(&ring->control->data_tail, __ATOMIC_RELAXED),
                                   __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE)};
}

const struct perf_event_header *hp_ring_peek(const struct hp_ring_reader *reader, void *scratch)
{
    if (reader->position >= reader->head)
        return NULL;
    const char *data = (const char *)reader->ring->control + HP_PAGE_BYTES;
    size_t offset = reader->position & (reader->ring->data_bytes - 1);
    size_t until_end = reader->ring->data_bytes - offset;

    // Records are multiples of 8 bytes, so a header never wraps.
    const struct perf_event_header *record = (const void *)(data + offset);
    if (record->size < sizeof(*record) || record->size > reader->head - reader->position)
        return NULL;
    if (record->size <= until_end)
        return record;
    memcpy(mempcpy(scratch, record, until_end), data, record->size - until_end);
    return scratch;
}

void hp_ring_release(const struct hp_ring_reader *reader)
{
    if (reader->ring->control)
        __atomic_store_n(&reader->ring->control->data_tail, reader->position, __ATOMIC_RELEASE);
}
