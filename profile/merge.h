// Adds one profile to another of the same events.
#ifndef HP_PROFILE_MERGE_H
#define HP_PROFILE_MERGE_H

#include "profile/profile.h"

// Indices of `into` stay valid. The threads of `from` are appended, so its samples stay apart.
void hp_profile_merge(struct hp_profile *into, const struct hp_profile *from);

#endif
