// The least that a loop and a clock read cost on this machine.
#ifndef HP_BENCH_HARNESS_FLOORS_H
#define HP_BENCH_HARNESS_FLOORS_H

#include "bench/harness/session.h"

// Measures `empty_loop_ns` and `clock_read_ns` again, and keeps the least. A busy sibling thread or
// a slow clock can double them for a while, and then real work would pass for an empty loop.
void hp_session_lower_floors(struct hp_session *session);

// Whether it is no slower than an empty loop.
bool hp_series_is_at_floor(const struct hp_series *series, const struct hp_session *session);

// Whether it is, and no body was seen in it either.
bool hp_series_seems_empty(const struct hp_series *series, const struct hp_session *session);

#endif
