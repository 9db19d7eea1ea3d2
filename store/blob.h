// A whole run as versioned, compressed bytes. docs/store.md gives the format.
#ifndef HP_STORE_BLOB_H
#define HP_STORE_BLOB_H

#include "profile/run.h"
#include "store/columns.h"

enum {
    HP_BLOB_VERSION = 2,
    HP_BLOB_MOST_BYTES = 512 << 20 // once decompressed
};

// Whether these bytes begin like a blob of any version.
bool hp_blob_recognise(const void *start, size_t size);

// The caller frees `out->items`.
HP_MUST_USE struct hp_error *hp_blob_encode(const struct hp_run *run, hp_bytes *out);

// Takes any bytes. In the run that it gives, every index and enumeration is in range.
HP_MUST_USE struct hp_error *hp_blob_decode(const void *bytes, size_t size, struct hp_run **out);

// A file of runs is their blobs, one after another.
HP_MUST_USE struct hp_error *hp_blobs_write(const hp_run_list *runs, FILE *out);

// Appends the runs of such a file. Deinitialise `*out` whether or not it failed.
HP_MUST_USE struct hp_error *hp_blobs_decode(struct hp_cursor bytes, hp_run_list *out);

#endif
