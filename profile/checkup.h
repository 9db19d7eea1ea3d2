// What a machine and user can measure.
#ifndef HP_PROFILE_CHECKUP_H
#define HP_PROFILE_CHECKUP_H

#include "profile/run.h"

struct hp_check {
    const char *name, *title;
    struct hp_error *obstacle; // NULL if it works
};

struct hp_checkup {
    unsigned uid;
    int paranoid_level;
    HP_VEC(struct hp_check) checks; // without the first, nothing can be profiled

    // If the top-down model was tried on kernels whose bottleneck is known: one or the other.
    struct hp_run *kernels;
    struct hp_error *no_kernels;
};

static inline void hp_checkup_deinit(struct hp_checkup *checkup)
{
    HP_EACH (check, checkup->checks)
        hp_error_destroy(check->obstacle);
    free(checkup->checks.items);
    hp_run_destroy(checkup->kernels);
    hp_error_destroy(checkup->no_kernels);
}

#endif
