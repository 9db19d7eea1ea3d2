// The user's own word on which code is theirs.
#ifndef HP_REPORT_OWN_GLOBS_H
#define HP_REPORT_OWN_GLOBS_H

#include "base/error.h"
#include "profile/profile.h"

// Marks the profile's functions anew. `globs` are parted by commas; each matches the path of a
// source file or module, or an end of it. Only what they match is then the user's own; one that
// starts with '!' takes away. Fails if a glob matches nothing.
HP_MUST_USE struct hp_error *hp_own_globs_apply(const char *globs, struct hp_profile *profile);

#endif
