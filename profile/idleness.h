// Whether a wait is idleness. The kernel cannot tell, so this goes by what was waited for, and by
// what the thread and the others did meanwhile.
#ifndef HP_PROFILE_IDLENESS_H
#define HP_PROFILE_IDLENESS_H

#include "profile/run.h"

enum hp_wait_role {
    HP_WAIT_DELAYS,
    HP_WAIT_BESIDE_WORK, // see struct hp_wait_site
    HP_WAIT_IDLE,
};

struct hp_idleness {
    const struct hp_run *run;
    struct hp_thread_time {
        double running, waiting;
        double active; // running, or in a wait that cannot be idleness
        double by_kind[HP_WAIT_KIND_COUNT];
    } * threads;
    double running_seconds, runnable_seconds, active_seconds; // of all
    double busy_cpus;                                         // running or runnable, on average
};

// From all of the run's threads in the stretch. The caller frees `threads`.
struct hp_idleness hp_idleness_of(const struct hp_run *run, struct hp_stretch stretch);

enum hp_wait_role hp_wait_role_of(const struct hp_idleness *idleness, const struct hp_sample *wait);

#endif
