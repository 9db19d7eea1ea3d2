// Feeds perf's records of threads and context switches to the scheduler's state machine.
#ifndef HP_PROFILE_SWITCHES_H
#define HP_PROFILE_SWITCHES_H

#include "profile/event.h"
#include "profile/schedule.h"

struct hp_switches;

// Adds threads and processes to `utilisation`, which must outlive it. Threads that were there
// before are counted from `start_ns`. Without `knows_cpus`, the events' `cpu` means nothing.
HP_NEVER_NULL struct hp_switches *hp_switches_create(struct hp_utilisation *utilisation,
                                                     int64_t start_ns, bool knows_cpus);
void hp_switches_destroy(struct hp_switches *switches);
HP_DEFINE_CLEANUP(hp_switches, hp_switches_destroy)

void hp_switches_listen(struct hp_switches *switches, struct hp_wait_listener listener);

// The index in the utilisation of the living thread with this id, or HP_NOBODY.
int hp_switches_thread(const struct hp_switches *switches, uint32_t tid);

// What a thread is doing as of the last event.
struct hp_wait hp_switches_wait(const struct hp_switches *switches, int thread);

// Takes every event of a recording, in time order.
void hp_switches_add(struct hp_switches *switches, const struct hp_event *event);

// Ends what is under way, and returns for how long records were being lost.
int64_t hp_switches_finish(struct hp_switches *switches, int64_t end_ns);

#endif
