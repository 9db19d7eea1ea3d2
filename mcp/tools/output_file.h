// Files that a tool writes for its caller.
#ifndef HP_MCP_TOOLS_OUTPUT_FILE_H
#define HP_MCP_TOOLS_OUTPUT_FILE_H

#include "base/error.h"

// Creates the directories that lead to `path`, and checks that files can be made there. Gives the
// absolute path, which the caller frees.
HP_MUST_USE struct hp_error *hp_output_file_prepare(const char *path, char **absolute);

HP_MUST_USE struct hp_error *hp_output_file_write(const char *path, const char *bytes, size_t size);

#endif
