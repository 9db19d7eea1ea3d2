// The system call in which a thread is blocked, and its memory. Reading them never stops it.
#ifndef HP_SAMPLER_WAITS_BLOCKED_CALL_H
#define HP_SAMPLER_WAITS_BLOCKED_CALL_H

#include <stdint.h>
#include <sys/types.h>

#include "profile/wait_kind.h"

struct hp_blocked_call {
    pid_t pid, tid;
    long number; // -1 outside any
    uint64_t arguments[6];
    uint64_t sp, pc;
};

// Fills in all but the ids. Returns 0, EAGAIN if the thread is not blocked, or another errno.
int hp_blocked_call_read(struct hp_blocked_call *call);

// Why it could not be read, given an errno; HP_WAIT_PLACED if not for want of permission.
enum hp_wait_gap hp_blocked_call_gap(const struct hp_blocked_call *call, int errnum);

#endif
