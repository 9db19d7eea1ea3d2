// Who holds the lock that a thread waits for.
#ifndef HP_SAMPLER_WAITS_LOCKS_H
#define HP_SAMPLER_WAITS_LOCKS_H

#include "profile/event.h"
#include "sampler/waits/blocked_call.h"

// Tells locks, conditions and joins apart as far as the call's arguments do.
void hp_describe_futex(const struct hp_blocked_call *call, struct hp_polled_wait *out);

// Sets the owner, if the lock records one.
void hp_find_futex_owner(const struct hp_blocked_call *call, struct hp_polled_wait *out);

// The same for the file of the first argument. It takes milliseconds, and holds up every file lock.
void hp_find_file_lock_owner(const struct hp_blocked_call *call, struct hp_polled_wait *out);

#endif
