// A file or a pipe to import, read once from its start, and unpacked on the way.
#ifndef HP_SAMPLER_IMPORT_INFILE_H
#define HP_SAMPLER_IMPORT_INFILE_H

#include "sampler/import/unpacker.h"

enum {
    HP_INFILE_HEAD_BYTES = 1 << 20, // enough to tell any format
    HP_USUAL_MOST_EXPANSION = 8192,
};

struct hp_infile;

// `path` may be "-" for standard input.
HP_MUST_USE struct hp_error *hp_infile_open(const char *path, struct hp_infile **out);
HP_NEVER_NULL struct hp_infile *hp_infile_over(const void *bytes, size_t size);
void hp_infile_destroy(struct hp_infile *input);
HP_DEFINE_CLEANUP(hp_infile, hp_infile_destroy)

// The descriptor of what was opened, or -1.
int hp_infile_fd(const struct hp_infile *input);

// Unpacks the rest as its first bytes say, or in this way.
HP_MUST_USE struct hp_error *hp_infile_unpack(struct hp_infile *input);
HP_MUST_USE struct hp_error *hp_infile_unpack_as(struct hp_infile *input, enum hp_packing packing);
bool hp_infile_is_packed(const struct hp_infile *input);

// Of the file itself, so far.
uint64_t hp_infile_read_bytes(const struct hp_infile *input);

// To so many times that.
void hp_infile_limit_expansion(struct hp_infile *input, unsigned most_expansion);

// Gives the next bytes, at least `size` of them unless it ends before. They last until the next
// peek.
HP_MUST_USE struct hp_error *hp_infile_peek(struct hp_infile *input, size_t size,
                                            struct hp_cursor *out);

// Passes bytes that were peeked at.
void hp_infile_skip(struct hp_infile *input, size_t size);

// Peeks at all that is left, for a format that cannot be read as it comes.
HP_MUST_USE struct hp_error *hp_infile_peek_all(struct hp_infile *input, unsigned most_mib,
                                                struct hp_cursor *out);

// Once it has ended: whether that was in the middle of compressed data.
bool hp_infile_is_cut(const struct hp_infile *input);

#endif
