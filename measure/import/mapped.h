// Files to import, mapped into memory. If one shrinks meanwhile, it reads as zeros where it would
// raise SIGBUS, and hp_mapped_check() tells. Any thread may read them.
#ifndef HP_MEASURE_IMPORT_MAPPED_H
#define HP_MEASURE_IMPORT_MAPPED_H

#include "base/cursor.h"
#include "base/error.h"
#include "base/vec.h"

// Zero is none.
struct hp_mapped {
    HP_VEC(struct hp_cursor) files;
    HP_VEC(struct hp_mapped_state) states;
    _Atomic bool faulted;
};

HP_MUST_USE struct hp_error *hp_mapped_add(struct hp_mapped *mapped, int fd);

// Fails if one has changed, other than by growing at its end.
HP_MUST_USE struct hp_error *hp_mapped_check(const struct hp_mapped *mapped);
void hp_mapped_deinit(struct hp_mapped *mapped);

#endif
