// Qualified names for Python before 3.11, whose code objects hold only the bare name. They are
// worked out from the indentation of the source.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_SCOPES_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_SCOPES_H

#include "base/string_table.h"

// Zero is an empty one.
struct hp_python_scopes {
    struct hp_string_table strings;
    struct hp_map by_line; // by file and first line: the id of the qualified name plus one
};

// Notes the classes and functions that `source` defines.
void hp_python_scopes_add(struct hp_python_scopes *scopes, const char *file, const char *source);

// Reads `file` as the process sees it, once. Returns `name` itself unless the source defines that
// name at `first_line`.
const char *hp_python_qualify(struct hp_python_scopes *scopes, uint32_t pid, const char *file,
                              uint32_t first_line, const char *name);

void hp_python_scopes_deinit(struct hp_python_scopes *scopes);

#endif
