// Adds the profile and the waits of one run to those of another, of the same events.
#ifndef HP_PROFILE_MERGE_H
#define HP_PROFILE_MERGE_H

#include "profile/run.h"

// Indices of `run` stay valid. The threads of `next` are appended, so its samples stay apart.
void hp_run_merge_samples(struct hp_run *run, const struct hp_run *next);

#endif
