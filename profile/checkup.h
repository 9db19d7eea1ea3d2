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

    // If the hardware path was tried on programs whose answers are known: of each, one or the
    // other.
    struct hp_trial {
        struct hp_run *run;
        struct hp_error *obstacle;
    } kernels, callers, functions;
    cJSON *machine; // then also strings that say what it was tried on
};

static inline void hp_checkup_deinit(struct hp_checkup *checkup)
{
    HP_EACH (check, checkup->checks)
        hp_error_destroy(check->obstacle);
    free(checkup->checks.items);
    const struct hp_trial trials[] = {checkup->kernels, checkup->callers, checkup->functions};
    for (size_t i = 0; i < HP_COUNT(trials); i++) {
        hp_run_destroy(trials[i].run);
        hp_error_destroy(trials[i].obstacle);
    }
    cJSON_Delete(checkup->machine);
}

#endif
