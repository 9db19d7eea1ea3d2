// perf_event_open, and why it refuses.
#ifndef HP_SAMPLER_PERF_OPEN_H
#define HP_SAMPLER_PERF_OPEN_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/error.h"

// Returns a close-on-exec fd, or -1 with errno set.
int hp_perf_open(struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd);

// Opens the event on this thread and closes it. Returns 0 or the errno.
int hp_perf_probe(struct perf_event_attr attr, int cpu);

// Names the cause of a failed open, telling seccomp, the paranoid level, another user's process
// and a missing PMU apart, and hints at the remedy. `tid` is -1 for the whole system.
HP_NEVER_NULL struct hp_error *hp_perf_explain(int errnum, const char *event_name,
                                               const struct perf_event_attr *attr, pid_t tid);

#endif
