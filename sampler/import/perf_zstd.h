// The compressed records of a perf.data file. Their payloads form one zstd stream, and the records
// inside it cross their boundaries.
#ifndef HP_SAMPLER_IMPORT_PERF_ZSTD_H
#define HP_SAMPLER_IMPORT_PERF_ZSTD_H

#include "base/cursor.h"
#include "base/error.h"

enum {
    HP_PERF_MOST_EXPANSION = 8192 // times the compressed size, beyond a first 64 MiB
};

// Set the first two members and zero the rest.
struct hp_perf_zstd {
    // Takes the whole records off the front of `bytes`, which do not last.
    struct hp_error *(*take_records)(void *context, struct hp_cursor *bytes);
    void *context;
    void *stream;
    uint8_t *buffer;
    size_t held_bytes; // of a record that is not whole yet
    uint64_t bytes_in, bytes_out;
};

HP_MUST_USE struct hp_error *hp_perf_zstd_feed(struct hp_perf_zstd *self, struct hp_cursor payload);
void hp_perf_zstd_deinit(struct hp_perf_zstd *self);

#endif
