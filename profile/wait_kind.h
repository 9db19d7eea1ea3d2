// What a thread that is off its CPU waits for, and why that may be unknown.
// Both are stored by number: add at the end.
#ifndef HP_PROFILE_WAIT_KIND_H
#define HP_PROFILE_WAIT_KIND_H

enum hp_wait_kind {
    HP_WAIT_OTHER,
    HP_WAIT_LOCK,
    HP_WAIT_CONDITION,
    HP_WAIT_SLEEP,
    HP_WAIT_PIPE,
    HP_WAIT_SOCKET,
    HP_WAIT_DISK,
    HP_WAIT_POLL,
    HP_WAIT_CHILD,
    HP_WAIT_THREAD,
    HP_WAIT_PAGE_FAULT,
    HP_WAIT_CPU, // able to run
    HP_WAIT_KIND_COUNT
};

// Why a wait has no stack.
enum hp_wait_gap {
    HP_WAIT_PLACED,
    HP_WAIT_MISSED, // over before it could be looked at
    HP_WAIT_YAMA,
    HP_WAIT_NOT_DUMPABLE,
    HP_WAIT_DENIED,
    HP_WAIT_NOT_RECORDED, // in an imported file
    HP_WAIT_GAP_COUNT
};

#endif
