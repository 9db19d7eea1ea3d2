#include "sampler/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"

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

static void copy_out(const struct hp_ring_reader *reader, char *scratch, size_t from, size_t size)
{
    const char *data = (const char *)reader->ring->control + HP_PAGE_BYTES;
    size_t offset = (reader->position + from) & (reader->ring->data_bytes - 1);
    size_t first = HP_MIN(size, reader->ring->data_bytes - offset);
    memcpy(mempcpy(scratch + from, data + offset, first), data, size - first);
}

void hp_ring_prefetch(const struct hp_ring_reader *reader, size_t record_bytes)
{
    const size_t first_bytes = 512;
    const char *data = (const char *)reader->ring->control + HP_PAGE_BYTES;
    uint64_t start = reader->position + 2 * record_bytes, mask = reader->ring->data_bytes - 1;
    if (record_bytes < first_bytes || start >= reader->head)
        return;
    for (size_t i = 0; i < first_bytes; i += HP_CACHE_LINE_BYTES)
        hp_prefetch(data + ((start + i) & mask));
    hp_prefetch(data + ((start + record_bytes - 1) & mask));
}

void hp_ring_fill(const struct hp_ring_reader *reader, void *scratch, size_t size)
{
    copy_out(reader, scratch, 0, size);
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
    const size_t last_bytes = 64; // what can follow a stack
    bool is_long = record->type == PERF_RECORD_SAMPLE && record->size > HP_PEEKED_BYTES;
    copy_out(reader, scratch, 0, is_long ? HP_PEEKED_BYTES : record->size);
    if (is_long)
        copy_out(reader, scratch, record->size - last_bytes, last_bytes);
    return scratch;
}

bool hp_ring_release(struct hp_ring_reader *reader)
{
    const size_t small_record_bytes = 1024;
    struct perf_event_mmap_page *control = reader->ring->control;
    if (!control)
        return false;
    uint64_t tail = __atomic_exchange_n(&control->data_tail, reader->position, __ATOMIC_ACQ_REL);
    reader->head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    return reader->head - tail + small_record_bytes > reader->ring->data_bytes;
}

bool hp_ring_discard(const struct hp_ring *ring)
{
    struct hp_ring_reader reader = hp_ring_begin(ring);
    if (reader.position == reader.head)
        return false;
    reader.position = reader.head;
    hp_ring_release(&reader);
    return true;
}
