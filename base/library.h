// Shared libraries that are loaded on first use, because linking them would slow every start.
//
//     #define FUNCTIONS(X) X(pfm_initialize) X(pfm_strerror)
//     HP_LAZY_LIBRARY(pfm, "libpfm.so.4", "libpfm4", FUNCTIONS)
//     ...  HP_TRY(pfm_load());  pfm.pfm_initialize();
#ifndef HP_BASE_LIBRARY_H
#define HP_BASE_LIBRARY_H

#include <stdbool.h>

#include "base/error.h"

struct hp_library_symbol {
    const char *name;
    void *address_out;
};

// Fills in `symbols`, which ends with a NULL name, unless `*loaded`. Safe on any thread.
HP_MUST_USE struct hp_error *hp_library_load(const char *soname, const char *package,
                                             const struct hp_library_symbol *symbols, bool *loaded);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared names
#define HP_LIBRARY_POINTER(function) __typeof__(function) *function;
#define HP_LIBRARY_SYMBOL(function) {#function, &library_->function},
#define HP_LAZY_LIBRARY(name, soname, package, FUNCTIONS)                                          \
    static struct {                                                                                \
        FUNCTIONS(HP_LIBRARY_POINTER)                                                              \
    } name;                                                                                        \
    static struct hp_error *name##_load(void)                                                      \
    {                                                                                              \
        static bool loaded;                                                                        \
        __typeof__(name) *library_ = &name;                                                        \
        const struct hp_library_symbol symbols[] = {FUNCTIONS(HP_LIBRARY_SYMBOL){0}};              \
        return hp_library_load(soname, package, symbols, &loaded);                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
