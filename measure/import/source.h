// A perf.data to import, whole and in read-only memory.
#ifndef HP_MEASURE_IMPORT_SOURCE_H
#define HP_MEASURE_IMPORT_SOURCE_H

#include "base/cursor.h"

// A whole file in read-only memory. It lasts until the function that received it returns.
struct hp_import_source {
    const char *name; // for messages: the path, or "standard input"
    const uint8_t *bytes;
    size_t size;      // never 0
    int64_t mtime_ns; // since the epoch; the present for a pipe
    // perf can write a directory. `bytes` is then its file `data`, and these are `data.N`.
    const struct hp_cursor *parts;
    size_t part_count;
};

#endif
