#include "store/blob.h"

#include <zstd.h>

#include "store/payload.h"

static const char magic[8] = "\x89HPRUN\r\n";

enum {
    HEADER_BYTES = sizeof(magic) + sizeof(uint32_t),
    COMPRESSION_LEVEL = 1
};

bool hp_blob_recognise(const void *start, size_t size)
{
    return size >= sizeof(magic) && memcmp(start, magic, sizeof(magic)) == 0;
}

static struct hp_error *too_large(void)
{
    return hp_error_create(HP_ERROR_UNSUPPORTED, "the run is larger than the limit of %d MiB",
                           HP_BLOB_MOST_BYTES >> 20);
}

struct hp_error *hp_blob_encode(const struct hp_run *run, hp_bytes *out)
{
    HP_AUTO_VEC hp_bytes payload = hp_payload_write(run);
    if (payload.count > HP_BLOB_MOST_BYTES)
        return too_large();

    HP_AUTO_VEC hp_bytes blob = {0};
    hp_put(&blob, magic, sizeof(magic));
    hp_put(&blob, &(uint32_t){HP_BLOB_VERSION}, sizeof(uint32_t));
    size_t room = ZSTD_compressBound(payload.count);
    HP_RESERVE(blob, HEADER_BYTES + room);

    ZSTD_CCtx *context = hp_allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t size =
        ZSTD_compress2(context, blob.items + HEADER_BYTES, room, payload.items, payload.count);
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(size))
        return hp_error_create(HP_ERROR_FAILED, "cannot compress the run: %s",
                               ZSTD_getErrorName(size));
    blob.count += size;
    *out = blob;
    blob.items = NULL;
    return NULL;
}

struct hp_error *hp_blob_decode(const void *bytes, size_t size, struct hp_run **out)
{
    if (!hp_blob_recognise(bytes, size))
        return hp_error_create(HP_ERROR_CORRUPT, "it is not a run that hotprof saved");
    struct hp_cursor cursor = hp_cursor_over(bytes, size);
    hp_take(&cursor, sizeof(magic));
    uint32_t version = hp_take_u32(&cursor);
    if (version > HP_BLOB_VERSION)
        return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                             "the run has format version %u, and hotprof %s reads "
                                             "up to version %d",
                                             version, HP_VERSION, HP_BLOB_VERSION),
                             "use a newer hotprof");

    unsigned long long full_size = ZSTD_getFrameContentSize(cursor.next, cursor.left);
    if (!version || full_size == ZSTD_CONTENTSIZE_ERROR || full_size == ZSTD_CONTENTSIZE_UNKNOWN)
        return hp_error_create(HP_ERROR_CORRUPT, "the run is damaged: bad header");
    if (full_size > HP_BLOB_MOST_BYTES)
        return too_large();
    HP_AUTO_FREE uint8_t *payload = hp_alloc(full_size + 1, 1);
    size_t got = ZSTD_decompress(payload, full_size, cursor.next, cursor.left);
    if (ZSTD_isError(got))
        return hp_error_create(HP_ERROR_CORRUPT, "the run is damaged or cut short: %s",
                               ZSTD_getErrorName(got));
    return hp_error_context(hp_payload_read(payload, got, out), "the run is damaged");
}

struct hp_error *hp_blobs_write(const hp_run_list *runs, FILE *out)
{
    HP_EACH (run, *runs) {
        HP_AUTO_VEC hp_bytes blob = {0};
        HP_TRY(hp_error_context(hp_blob_encode(*run, &blob), "run %.8s", (*run)->id));
        fwrite(blob.items, 1, blob.count, out);
    }
    return NULL;
}

// All that is left if the blob is damaged, which decoding then explains.
static size_t blob_size(struct hp_cursor bytes)
{
    size_t whole = bytes.left;
    if (!hp_take(&bytes, HEADER_BYTES))
        return whole;
    size_t size = ZSTD_findFrameCompressedSize(bytes.next, bytes.left);
    return ZSTD_isError(size) ? whole : HEADER_BYTES + size;
}

struct hp_error *hp_blobs_decode(struct hp_cursor bytes, hp_run_list *out)
{
    for (size_t count = 0; bytes.left; count++) {
        size_t size = blob_size(bytes);
        struct hp_run *run = NULL;
        struct hp_error *error = hp_blob_decode(hp_take(&bytes, size), size, &run);
        if (error)
            return count ? hp_error_context(error, "after run %zu", count) : error;
        HP_PUSH(*out, run);
    }
    return NULL;
}
