// The labels that V8 writes to a perf map, such as `JS:*parse /app/main.js:12:3`.
#ifndef HP_SYMBOLIZE_RUNTIMES_NODE_NAMES_H
#define HP_SYMBOLIZE_RUNTIMES_NODE_NAMES_H

#include "profile/profile.h"

// Gives the name, file and line, which are the same in every tier of compilation. Returns false
// if the label is not that of a JavaScript function.
bool hp_node_function(struct hp_string_table *strings, const char *label, struct hp_function *out);

#endif
