// Moves tables between a run and bytes, so that one description of a part serves both ways.
#ifndef HP_STORE_CODEC_H
#define HP_STORE_CODEC_H

#include "store/columns.h"

struct hp_codec {
    hp_bytes *out;                   // NULL for reading
    struct hp_string_table *written; // the strings so far
    struct hp_cursor in;
    struct hp_column_strings *strings;
    struct hp_error *error; // the first; later tables then read as empty
};

// Each table is a block. One that the bytes lack reads as empty. Reading replaces `*rows`.
void hp_codec_table(struct hp_codec *codec, const struct hp_layout *layout, void *rows,
                    size_t *count, size_t *capacity);
#define HP_CODEC_TABLE(codec, layout, vec)                                                         \
    hp_codec_table(codec, &(layout), &(vec).items, &(vec).count, &(vec).capacity)

// A struct that may be absent, given the address of the pointer to it. Returns whether it is there.
bool hp_codec_row(struct hp_codec *codec, const struct hp_layout *layout, void *row);

#endif
