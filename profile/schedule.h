// Sums up each thread's time as context-switch records arrive, in memory that grows with the number
// of threads alone.
#ifndef HP_PROFILE_SCHEDULE_H
#define HP_PROFILE_SCHEDULE_H

#include "profile/event.h"
#include "profile/utilisation.h"

struct hp_schedule;

// Adds threads and processes to `utilisation`, which must outlive it. Threads that were there
// before are counted from `start_ns`.
HP_NEVER_NULL struct hp_schedule *hp_schedule_create(struct hp_utilisation *utilisation,
                                                     int64_t start_ns, bool system_wide);
void hp_schedule_destroy(struct hp_schedule *schedule);
HP_DEFINE_CLEANUP(hp_schedule, hp_schedule_destroy)

// Takes every event of a recording, in time order.
void hp_schedule_add(struct hp_schedule *schedule, const struct hp_event *event);

// Ends what is under way, and returns for how long records were being lost.
int64_t hp_schedule_finish(struct hp_schedule *schedule, int64_t end_ns);

#endif
