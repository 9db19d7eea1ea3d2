// Which processes are the target's, where events watch whole CPUs and so tell of every birth.
#ifndef HP_SAMPLER_LINEAGE_H
#define HP_SAMPLER_LINEAGE_H

#include <pthread.h>

#include "base/map.h"
#include "profile/event.h"
#include "sampler/processes.h"

// A process keeps its id until another is born under it, so what the kernel does to end one counts.
struct hp_lineage {
    pthread_mutex_t lock; // one thread writes, and holds this while another may read

    // The rest is private.
    HP_VEC(struct hp_tenure { uint64_t from_ns, until_ns, listed_ns; }) tenures;
    struct hp_map by_pid;
};

HP_NEVER_NULL struct hp_lineage *hp_lineage_create(void);
void hp_lineage_destroy(struct hp_lineage *lineage); // accepts NULL

// For a process that was found to be the target's at `listed_ns`, whoever started it.
void hp_lineage_add(struct hp_lineage *lineage, uint32_t pid, uint64_t listed_ns);

// Ends every tenure, for when births may have been missed from then on.
void hp_lineage_doubt(struct hp_lineage *lineage, uint64_t since_ns);

// Takes the births of all programs, in time order. Returns whether the target gained a process.
bool hp_lineage_follow(struct hp_lineage *lineage, const struct hp_event *birth);

bool hp_lineage_holds(const struct hp_lineage *lineage, uint32_t pid, uint64_t time_ns);

#endif
