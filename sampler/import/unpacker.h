// Turns compressed or recoded bytes into plain ones, a piece at a time.
#ifndef HP_SAMPLER_IMPORT_UNPACKER_H
#define HP_SAMPLER_IMPORT_UNPACKER_H

#include "base/cursor.h"
#include "base/error.h"

enum hp_packing {
    HP_PLAIN,
    HP_DEFLATE, // gzip or zlib
    HP_ZSTD,
    HP_XZ,
    HP_UTF_16, // which is how PowerShell saves a command's output
};

enum {
    HP_PACKING_MAGIC_BYTES = 6,
    HP_FREE_EXPANSION_MIB = 32,
};

// Judges by a file's first bytes.
enum hp_packing hp_packing_of(struct hp_cursor start);

struct hp_unpacker;

// `packing` is not HP_PLAIN.
HP_MUST_USE struct hp_error *hp_unpacker_create(enum hp_packing packing, struct hp_unpacker **out);
void hp_unpacker_destroy(struct hp_unpacker *unpacker);
HP_DEFINE_CLEANUP(hp_unpacker, hp_unpacker_destroy)

// Takes from `input`, and writes up to `*size` bytes, which it sets to how many. If it neither
// takes nor writes, it needs more input than that.
HP_MUST_USE struct hp_error *hp_unpacker_step(struct hp_unpacker *unpacker, struct hp_cursor *input,
                                              uint8_t *output, size_t *size);

// Whether what it has taken ends in the middle of compressed data.
bool hp_unpacker_is_cut(const struct hp_unpacker *unpacker);

// For data that expands past HP_FREE_EXPANSION_MIB plus so many times its size.
HP_NEVER_NULL struct hp_error *hp_expansion_error(unsigned most_expansion);

#endif
