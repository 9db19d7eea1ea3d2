// What the names on a wait's stack say of its kind.
#ifndef HP_MEASURE_WAITS_KINDS_H
#define HP_MEASURE_WAITS_KINDS_H

#include "profile/profile.h"
#include "profile/wait_kind.h"

// For a stack alone. Sets `*is_futex`.
enum hp_wait_kind hp_wait_kind_by_call(const struct hp_profile *profile, uint32_t stack,
                                       bool *is_futex);

// A futex or a poll may serve a lock, a condition, a join or a sleep. Returns `kind` if no name
// tells.
enum hp_wait_kind hp_wait_kind_by_purpose(const struct hp_profile *profile, uint32_t stack,
                                          enum hp_wait_kind kind, bool is_futex);

#endif
