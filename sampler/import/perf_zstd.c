#include "sampler/import/perf_zstd.h"

#include <zstd.h>

#include "base/library.h"

#define FUNCTIONS(X)                                                                               \
    X(ZSTD_createDStream)                                                                          \
    X(ZSTD_freeDStream) X(ZSTD_decompressStream) X(ZSTD_isError) X(ZSTD_getErrorName)
HP_LAZY_LIBRARY(zstd, "libzstd.so.1", "libzstd1", FUNCTIONS)

enum {
    BUFFER_BYTES = 256 << 10, // several times the largest record
    FREE_EXPANSION_BYTES = 64 << 20,
};

struct hp_error *hp_perf_zstd_feed(struct hp_perf_zstd *self, struct hp_cursor payload)
{
    if (!self->stream) {
        HP_TRY(zstd_load());
        self->stream = hp_allocated(zstd.ZSTD_createDStream());
        self->buffer = hp_realloc(NULL, BUFFER_BYTES, 1);
    }
    self->bytes_in += payload.left;
    ZSTD_inBuffer in = {payload.next, payload.left, 0};
    for (bool filled = true; filled || in.pos < in.size;) {
        ZSTD_outBuffer out = {self->buffer, BUFFER_BYTES, self->held_bytes};
        size_t status = zstd.ZSTD_decompressStream(self->stream, &out, &in);
        if (zstd.ZSTD_isError(status))
            return hp_error_create(HP_ERROR_CORRUPT, "its compressed data is corrupt (%s)",
                                   zstd.ZSTD_getErrorName(status));
        self->bytes_out += out.pos - self->held_bytes;
        if (self->bytes_out > FREE_EXPANSION_BYTES + self->bytes_in * HP_PERF_MOST_EXPANSION)
            return hp_error_create(HP_ERROR_UNSUPPORTED,
                                   "its compressed data expands more than %d times",
                                   HP_PERF_MOST_EXPANSION);
        filled = out.pos == out.size;

        struct hp_cursor bytes = hp_cursor_over(self->buffer, out.pos);
        HP_TRY(self->take_records(self->context, &bytes));
        self->held_bytes = bytes.left;
        memmove(self->buffer, bytes.next, bytes.left);
    }
    return NULL;
}

void hp_perf_zstd_deinit(struct hp_perf_zstd *self)
{
    if (self->stream)
        zstd.ZSTD_freeDStream(self->stream);
    free(self->buffer);
}
