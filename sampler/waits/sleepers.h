// Which threads are blocked now, and which of them is to be looked at next.
#ifndef HP_SAMPLER_WAITS_SLEEPERS_H
#define HP_SAMPLER_WAITS_SLEEPERS_H

#include "base/map.h"
#include "sampler/batch.h"
#include "sampler/waits/blocked_call.h"

struct hp_sleeper {
    struct hp_blocked_call call; // all but its ids are of the last look
    uint64_t since_ns;           // of its last switch
    bool is_listed;
    bool was_seen; // in this wait
    int misses;
    uint64_t due_ns; // UINT64_MAX if no look is wanted
};

// Zero is an empty one.
struct hp_sleepers {
    uint64_t blockings; // so far

    // The rest is private.
    HP_VEC(struct hp_sleeper) threads;
    struct hp_map by_tid;
    hp_index_vec listed; // holds all that want a look, the earliest first
    size_t kept_count;   // at the last clean-up
    uint64_t turns;
};

// A thread's switches may come out of order, or again.
void hp_sleepers_switch(struct hp_sleepers *sleepers, const struct hp_switch *change);

// For a thread that was there before the records began, unless they tell of it.
void hp_sleepers_assume_blocked(struct hp_sleepers *sleepers, pid_t pid, pid_t tid,
                                uint64_t since_ns);

// One whose look is due, or NULL: the one that was listed first, or for an odd `draw` any.
struct hp_sleeper *hp_sleepers_next(struct hp_sleepers *sleepers, uint64_t now_ns, uint64_t draw);

// Takes back a copy of one, with its next look. Returns false if the thread has run since.
bool hp_sleepers_return(struct hp_sleepers *sleepers, const struct hp_sleeper *copy);

void hp_sleepers_deinit(struct hp_sleepers *sleepers);

#endif
