// The threads and mappings that a running process already has, as events with time 0.
#ifndef HP_SAMPLER_SNAPSHOT_H
#define HP_SAMPLER_SNAPSHOT_H

#include <sys/types.h>

#include "profile/event.h"

// Says nothing of a process that has exited or may not be inspected.
void hp_snapshot_process(pid_t pid, const struct hp_event_sink *sink);

#endif
