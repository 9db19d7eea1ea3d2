#include "sampler/import/unpacker.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    DETECT_GZIP_OR_ZLIB = 32,
    MOST_XZ_MEMORY_BYTES = 256 << 20, // four times what `xz -9` needs
};

struct hp_unpacker {
    enum hp_packing packing;
    bool in_frame;
    z_stream inflater;
    ZSTD_DCtx *zstd;
    lzma_stream xz;
    iconv_t recoder;
};

enum hp_packing hp_packing_of(struct hp_cursor start)
{
    uint64_t magic = hp_take_uint(&start, HP_MIN(start.left, HP_PACKING_MAGIC_BYTES));
    if ((uint16_t)magic == 0x8b1f)
        return HP_DEFLATE;
    if ((uint16_t)magic == 0xfeff || (uint16_t)magic == 0xfffe)
        return HP_UTF_16;
    if ((uint32_t)magic == ZSTD_MAGICNUMBER || // pzstd starts with a frame to skip
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        return HP_ZSTD;
    return magic == 0x005a587a37fd ? HP_XZ : HP_PLAIN;
}

static bool start_xz(struct hp_unpacker *unpacker)
{
    return lzma_stream_decoder(&unpacker->xz, MOST_XZ_MEMORY_BYTES, 0) == LZMA_OK;
}

struct hp_error *hp_unpacker_create(enum hp_packing packing, struct hp_unpacker **out)
{
    HP_AUTO_FREE struct hp_unpacker *unpacker = HP_NEW(struct hp_unpacker);
    unpacker->packing = packing;
    bool is_ready =
        packing == HP_ZSTD ? (unpacker->zstd = ZSTD_createDCtx()) != NULL
        : packing == HP_XZ ? start_xz(unpacker)
        : packing == HP_UTF_16
            ? (intptr_t)(unpacker->recoder = iconv_open("UTF-8", "UTF-16")) != -1
            : inflateInit2(&unpacker->inflater, MAX_WBITS + DETECT_GZIP_OR_ZLIB) == Z_OK;
    if (!is_ready)
        return hp_error_create(HP_ERROR_FAILED, "cannot set up its decoder");
    *out = HP_MOVE(unpacker);
    return NULL;
}

void hp_unpacker_destroy(struct hp_unpacker *unpacker)
{
    if (!unpacker)
        return;
    ZSTD_freeDCtx(unpacker->zstd);
    inflateEnd(&unpacker->inflater);
    lzma_end(&unpacker->xz);
    if (unpacker->recoder)
        iconv_close(unpacker->recoder);
    free(unpacker);
}

// Each of these returns what is wrong, or NULL. Compressed files may be joined.
static const char *inflate_step(struct hp_unpacker *unpacker, struct hp_cursor *input,
                                uint8_t *output, size_t *size)
{
    z_stream *inflater = &unpacker->inflater;
    inflater->next_in = input->next;
    inflater->avail_in = HP_MIN(input->left, UINT_MAX);
    inflater->next_out = output;
    inflater->avail_out = HP_MIN(*size, UINT_MAX);
    int status = inflate(inflater, Z_NO_FLUSH);
    hp_take(input, inflater->next_in - input->next);
    *size = inflater->next_out - output;
    if (status == Z_OK || status == Z_STREAM_END)
        unpacker->in_frame = status == Z_OK;
    else if (status != Z_BUF_ERROR)
        return inflater->msg ? inflater->msg : "zlib cannot read it";
    if (status == Z_STREAM_END)
        inflateReset(inflater);
    return NULL;
}

static const char *zstd_step(struct hp_unpacker *unpacker, struct hp_cursor *input, uint8_t *output,
                             size_t *size)
{
    ZSTD_inBuffer from = {input->next, input->left, 0};
    ZSTD_outBuffer to = {output, *size, 0};
    size_t status = ZSTD_decompressStream(unpacker->zstd, &to, &from);
    hp_take(input, from.pos);
    *size = to.pos;
    if (from.pos || to.pos)
        unpacker->in_frame = status;
    return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static const char *xz_step(struct hp_unpacker *unpacker, struct hp_cursor *input, uint8_t *output,
                           size_t *size)
{
    lzma_stream *xz = &unpacker->xz;
    xz->next_in = input->next;
    xz->avail_in = input->left;
    xz->next_out = output;
    xz->avail_out = *size;
    lzma_ret status = lzma_code(xz, LZMA_RUN);
    unpacker->in_frame = status != LZMA_STREAM_END && xz->total_in;
    hp_take(input, input->left - xz->avail_in);
    *size -= xz->avail_out;
    if (status == LZMA_STREAM_END ? start_xz(unpacker)
                                  : status == LZMA_OK || status == LZMA_BUF_ERROR)
        return NULL;
    return status == LZMA_MEMLIMIT_ERROR ? "it needs too much memory" : "xz cannot read it";
}

static const char *recode_step(struct hp_unpacker *unpacker, struct hp_cursor *input,
                               uint8_t *output, size_t *size)
{
    char *from = (char *)input->next, *to = (char *)output;
    size_t left = input->left, room = *size;
    bool failed = left && iconv(unpacker->recoder, &from, &left, &to, &room) == SIZE_MAX;
    hp_take(input, input->left - left);
    *size -= room;
    return failed && errno == EILSEQ ? "a character is not valid" : NULL;
}

struct hp_error *hp_unpacker_step(struct hp_unpacker *unpacker, struct hp_cursor *input,
                                  uint8_t *output, size_t *size)
{
    static __typeof__(xz_step) *const steps[] = {[HP_DEFLATE] = inflate_step,
                                                 [HP_ZSTD] = zstd_step,
                                                 [HP_XZ] = xz_step,
                                                 [HP_UTF_16] = recode_step};
    const char *problem = steps[unpacker->packing](unpacker, input, output, size);
    return problem ? hp_error_create(HP_ERROR_CORRUPT, "the %s is damaged (%s)",
                                     unpacker->recoder ? "UTF-16 text" : "compressed data", problem)
                   : NULL;
}

bool hp_unpacker_is_cut(const struct hp_unpacker *unpacker)
{
    return unpacker->in_frame;
}

struct hp_error *hp_expansion_error(unsigned most_expansion)
{
    return hp_error_hint(
        hp_error_create(
            HP_ERROR_UNSUPPORTED,
            "the compressed data expands past the limit of %d MiB plus %u times its size",
            HP_FREE_EXPANSION_MIB, most_expansion),
        "if the file is genuine, decompress it first");
}
