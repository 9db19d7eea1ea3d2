// A file format that `import` reads. Formats are told apart by content, never by file name.
// Declare one with HP_REGISTER(hp_importer, ...).
#ifndef HP_MEASURE_IMPORT_IMPORTER_H
#define HP_MEASURE_IMPORT_IMPORTER_H

#include "base/cursor.h"
#include "report/answer.h"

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

struct hp_importer {
    const char *format; // for people: "perf.data", "Perfetto trace"
    bool has_no_magic;  // its test is a guess, so it is asked after those that are sure
    bool (*recognises)(const struct hp_import_source *source);
    // Gives a run that is not stored yet. A truncated file gives what it holds, and a warning in
    // the run. The file's name is put before an error's message by the caller.
    struct hp_error *(*read)(const struct hp_call *call, const struct hp_import_source *source,
                             struct hp_run **out);
};

HP_DECLARE_REGISTRY(hp_importer)

// Reads a file of any registered format. `path` may be a pipe, a directory of perf's, or "-" for
// standard input.
HP_MUST_USE struct hp_error *hp_import_file(const struct hp_call *call, const char *path,
                                            struct hp_run **out);

#endif
