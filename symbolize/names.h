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
};

// A source of names. Its functions are called on one thread at a time.
struct hp_name_source {
    // Appends the frames at `address` to `names`, innermost first; none if it has no name.
    void (*name)(struct hp_name_source *source, uint64_t address, struct hp_names *names);
    void (*destroy)(struct hp_name_source *source);
};

#endif
