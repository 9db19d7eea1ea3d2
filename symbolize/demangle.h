// From a linker's symbol to the names that people read.
#ifndef HP_SYMBOLIZE_DEMANGLE_H
#define HP_SYMBOLIZE_DEMANGLE_H

#include "base/string_table.h"

struct hp_demangled {
    const char *name; // qualified; without parameters, versions or the compiler's clone suffixes
    const char *signature; // with parameters
};

// Handles C++ and Rust; other symbols keep their spelling. Interns the results in `strings`.
struct hp_demangled hp_demangle(struct hp_string_table *strings, const char *symbol);

#endif
