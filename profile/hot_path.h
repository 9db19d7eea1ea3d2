// The chain of calls that holds the most weight.
#ifndef HP_PROFILE_HOT_PATH_H
#define HP_PROFILE_HOT_PATH_H

#include "profile/selection.h"

struct hp_path_step {
    const char *name;
    double weight;
    bool is_own;
};

typedef HP_VEC(struct hp_path_step) hp_hot_path;

// From the root, the heaviest callee at each step, until the weight is spent or fans out. Where
// user code enters the kernel it ends with "[kernel]", since the frames beyond say nothing about
// the program. The caller frees `items`.
hp_hot_path hp_hot_path_find(const struct hp_selection *selection);

// A flag for each step: whether it is among the `most` that say most. Those are the user's own, the
// innermost first, with the library calls that they make and the last step; start-up code is never
// among them. The caller frees it.
HP_NEVER_NULL bool *hp_hot_path_outline(const hp_hot_path *path, size_t most);

#endif
