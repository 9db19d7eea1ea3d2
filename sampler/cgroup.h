// The processes of a control group, such as a service or a container.
#ifndef HP_SAMPLER_CGROUP_H
#define HP_SAMPLER_CGROUP_H

#include "sampler/processes.h"

// `name` is a directory, or a path within the hierarchy as /proc/PID/cgroup gives it. The caller
// frees `*directory`.
HP_MUST_USE struct hp_error *hp_cgroup_find(const char *name, char **directory);

// Appends those of the group and of the groups under it.
void hp_cgroup_add_processes(const char *directory, hp_pids *pids);

// What it has used so far. Returns false if the group does not say.
bool hp_cgroup_read_times(const char *directory, struct hp_cpu_times *out);

#endif
