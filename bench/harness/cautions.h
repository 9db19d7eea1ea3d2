// Reasons not to take the results at face value, each with its fix.
#ifndef HP_BENCH_HARNESS_CAUTIONS_H
#define HP_BENCH_HARNESS_CAUTIONS_H

#include "bench/harness/session.h"

// Appends strings to `warnings`, and among them each different one of `topdown_warnings`.
void hp_cautions_add(const struct hp_session *session, enum hp_side side,
                     const hp_notes *topdown_notes, cJSON *warnings);

#endif
