// The scheduler's state machine: who is on each CPU, and what each other thread waits as. It books
// their time in a utilisation. Threads are indices into that, and times are on any one clock.
#ifndef HP_PROFILE_SCHEDULE_H
#define HP_PROFILE_SCHEDULE_H

#include "profile/utilisation.h"

enum hp_wait_state {
    HP_NOT_WAITING, // it runs, has ended, or was lost sight of
    HP_PREEMPTED,
    HP_BLOCKED,
};

enum {
    HP_NOBODY = -1
};

// Hears of each wait as it ends. `length_ns` leaves out any time without records.
struct hp_wait_listener {
    void (*ended)(void *context, int thread, enum hp_wait_state state, int64_t since_ns,
                  int64_t length_ns);
    void *context;
};

struct hp_schedule {
    struct hp_utilisation *utilisation;
    struct hp_wait_listener listener; // may be zero
    int64_t blind_ns;                 // so far without records, which counts for no wait

    // The rest is private.
    HP_VEC(struct hp_wait {
        enum hp_wait_state state;
        int64_t since_ns, blind_before_ns;
    }) waits;
    HP_VEC(struct hp_slice {
        int thread;
        int64_t since_ns;
    }) slices;
};

struct hp_schedule hp_schedule_of(struct hp_utilisation *utilisation);
void hp_schedule_deinit(struct hp_schedule *schedule);

// `thread` is HP_NOBODY if the CPU has no slice under way.
const struct hp_slice *hp_schedule_slice(struct hp_schedule *schedule, unsigned cpu);

// Ends the thread's wait, if any, and starts one of this kind.
void hp_schedule_wait(struct hp_schedule *schedule, int thread, enum hp_wait_state state,
                      int64_t time_ns);

// A slice that was under way on the CPU stays open for good, and has no length.
void hp_schedule_begin_slice(struct hp_schedule *schedule, unsigned cpu, int thread,
                             int64_t time_ns);

// Does nothing if the CPU has no slice.
void hp_schedule_end_slice(struct hp_schedule *schedule, unsigned cpu, enum hp_wait_state next,
                           int64_t time_ns);

// Forgets the CPU's slice, which stays open.
void hp_schedule_lose_slice(struct hp_schedule *schedule, unsigned cpu);

#endif
