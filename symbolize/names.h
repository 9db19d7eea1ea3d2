// Names for the addresses of one module, gathered apart from the profile so that modules can be
// named on threads of their own.
#ifndef HP_SYMBOLIZE_NAMES_H
#define HP_SYMBOLIZE_NAMES_H

#include "profile/profile.h"

struct hp_names {
    struct hp_string_table strings;
    HP_VEC(struct hp_function) functions; // `module` is unset; `signature` may be NULL
    HP_VEC(struct hp_frame) frames;       // `function` indexes the array above
    enum hp_name_gap gap;
    struct hp_module_evidence evidence;
    // What the source code calls, by the last byte of the call; the value is an index plus one.
    HP_VEC(struct hp_callee {
        struct hp_function function;
        bool is_symbol; // its name has yet to be demangled; few are ever asked for
    }) callees;
    struct hp_map callee_at;
};

static inline void hp_names_deinit(struct hp_names *names)
{
    hp_string_table_deinit(&names->strings);
    free(names->functions.items);
    free(names->frames.items);
    free(names->callees.items);
    hp_map_deinit(&names->callee_at);
}

// A source of names. Its functions are called on one thread at a time.
struct hp_name_source {
    // Appends the frames at `address` to `names`, innermost first; none if it has no name.
    void (*name)(struct hp_name_source *source, uint64_t address, struct hp_names *names);
    void (*destroy)(struct hp_name_source *source);
    // Does a little of the work that would spare later runs, and returns whether more is left. May
    // be NULL.
    bool (*work_ahead)(struct hp_name_source *source);
};

#endif
