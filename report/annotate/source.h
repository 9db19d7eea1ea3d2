// A source file, as lines.
#ifndef HP_REPORT_ANNOTATE_SOURCE_H
#define HP_REPORT_ANNOTATE_SOURCE_H

#include <stdint.h>

#include "base/error.h"
#include "profile/run.h"

struct hp_source {
    char *path; // where it was found
    int64_t modified_ns;
    int64_t replaced_ns; // its ctime, which also shows an older file moved into its place

    // The rest is private.
    char *text;
    HP_VEC(const char *) lines;
};

// With `directory`, which may be NULL, it first tries ever shorter ends of `path` under that.
// Call hp_source_deinit() afterwards, whether or not it failed.
HP_MUST_USE struct hp_error *hp_source_read(const char *path, const char *directory,
                                            struct hp_source *out);
void hp_source_deinit(struct hp_source *source);

// The line with this number, from 1, with its tabs expanded; or NULL. The caller frees it.
char *hp_source_line(const struct hp_source *source, uint32_t number);

// Why the file that was read for `path` may no longer be what `module` was built from, or NULL.
const char *hp_source_change(const struct hp_source *source, const char *path,
                             const struct hp_run *run, uint32_t module);

// One line without its indentation, if its file is known to be unchanged; else NULL. The caller
// frees it.
char *hp_source_quote(const struct hp_run *run, uint32_t module, const char *path, uint32_t line);

#endif
