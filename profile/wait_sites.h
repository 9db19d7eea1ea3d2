// Waiting summed by the user's function, the kind and the object; which of it is idleness; and what
// limits the program.
#ifndef HP_PROFILE_WAIT_SITES_H
#define HP_PROFILE_WAIT_SITES_H

#include "profile/selection.h"

struct hp_wait_site {
    struct hp_own_call place; // of its heaviest stack
    uint32_t stack;           // that one
    uint32_t id;              // from 1
    enum hp_wait_kind kind;
    enum hp_wait_gap gap;
    const char *object;  // "" if it is unknown, or one of several
    size_t object_count; // of those that are known
    double seconds;
    uint64_t count;
    size_t threads; // in one repeat
    bool is_idle;
    bool is_beside_work; // for other threads of the target, or beside them, while they keep a CPU
                         // busy

    // The place where a lock's holder most often was; its `stack` is 0 if none stands out.
    struct hp_holder {
        uint32_t stack, frame;
        double share; // of the wait
        bool is_inferred;
    } holder;
    const char *outside_holder; // or ""
};

enum hp_limit {
    HP_LIMITED_BY_CPU,
    HP_LIMITED_BY_WAITING,
    HP_LIMITED_BY_CPU_SHORTAGE,
};

struct hp_wait_summary {
    HP_VEC(struct hp_wait_site) sites; // the longest first, and the idle ones last
    struct hp_map site_ids;            // by the thread and the stack of each wait
    enum hp_limit limit;
    bool is_idle; // it hardly ran, for want of work
    // Summed over threads.
    double running_seconds, runnable_seconds, idle_seconds;
    double blocked_seconds; // neither idle nor beside work
};

// Of the choice's threads, stacks and stretch, whatever its event. The run has waits.
struct hp_wait_summary hp_waits_summarise(const struct hp_run *run, struct hp_choice choice);
// The blocked wait that says most: the longest, or of an idle program one for clients. May be NULL.
const struct hp_wait_site *hp_leading_wait(const struct hp_wait_summary *summary);

void hp_wait_summary_deinit(struct hp_wait_summary *summary);

// By the tid of each thread of the first repeat, and 0: a stack of what it waited for longest.
struct hp_map hp_longest_waits(const struct hp_run *run, struct hp_stretch stretch);

#endif
