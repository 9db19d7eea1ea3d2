// The time that a run's threads spent off a CPU, on the stacks of its profile. Each such stack ends
// in a location of an HP_MODULE_WAIT, whose address is the index of its cause.
#ifndef HP_PROFILE_WAITS_H
#define HP_PROFILE_WAITS_H

#include "profile/profile.h"
#include "profile/wait_kind.h"

extern const char *const hp_wait_kind_names[HP_WAIT_KIND_COUNT],
    *const hp_wait_gap_names[HP_WAIT_GAP_COUNT];

struct hp_wait_cause {
    enum hp_wait_kind kind;
    enum hp_wait_gap gap;
    const char *object; // a file, a peer, a lock; "" if unknown
    bool awaits_work;   // a connection, a client's request, a signal or a key

    // Of a lock: the stack of the thread that held it, which ends in a cause if that waited too.
    uint32_t holder;            // 0 if unknown
    bool holder_inferred;       // the lock names no owner, and only one thread could be that
    const char *outside_holder; // a process that was not measured, or ""
};

struct hp_waits {
    double seconds_per_weight;           // weights are nanoseconds, of all repeats
    HP_VEC(struct hp_wait_cause) causes; // with the strings of the run
    hp_samples samples;                  // counts are of waits
    struct hp_moments moments;
};

void hp_waits_destroy(struct hp_waits *waits);

static inline bool hp_stack_is_wait(const struct hp_profile *profile, uint32_t stack)
{
    return stack >= HP_STACK_ROOTS &&
           profile->modules
                   .items[profile->locations.items[profile->stacks.items[stack].location].module]
                   .kind == HP_MODULE_WAIT;
}

// NULL for the stack of a running thread.
const struct hp_wait_cause *hp_wait_cause_of(const struct hp_waits *waits,
                                             const struct hp_profile *profile, uint32_t stack);

// Where a stack leaves the user's code. Both are frames, or HP_NO_FRAME.
struct hp_own_call {
    uint32_t own;  // the innermost of the user's own, or failing that the caller of the C library
    uint32_t call; // what that calls, in a library
};

enum {
    HP_NO_FRAME = UINT32_MAX
};

struct hp_own_call hp_own_call_of(const struct hp_profile *profile, uint32_t stack);

// Whether all indices are in range.
bool hp_waits_are_sound(const struct hp_waits *waits, const struct hp_profile *profile);

#endif
