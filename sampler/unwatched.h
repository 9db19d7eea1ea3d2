// Why the kernel accounts more CPU time to a target than its events saw.
#ifndef HP_SAMPLER_UNWATCHED_H
#define HP_SAMPLER_UNWATCHED_H

#include "sampler/target.h"

struct hp_unwatched {
    char privileged[64]; // the name of a program that the kernel took our events off, or ""
    bool has_denied;     // some of its processes could not be watched at all
    bool on_cpus;        // the events were on whole CPUs, by the end
};

// Takes a process's exit record soon after it was made. The kernel also makes one when it takes the
// events off a process that lives on.
void hp_unwatched_note_exit(struct hp_unwatched *unwatched, pid_t pid);

// `seconds` of the run's CPU time were not watched.
void hp_unwatched_warn(const struct hp_unwatched *unwatched, const struct hp_target *target,
                       double seconds, struct hp_run *run);

#endif
