// What a recording arranges beforehand for the sake of a language's runtime, and clears away after.
#ifndef HP_MEASURE_RUNTIMES_H
#define HP_MEASURE_RUNTIMES_H

#include "sampler/target.h"

// Go's samples need the chain of frame pointers.
bool hp_target_may_run_go(const struct hp_target_options *options, const struct hp_target *target);

// Zero has changed nothing.
struct hp_node_launch {
    char *setting;
    HP_VEC(char *) environment, argv;
    int64_t began_ns; // by the wall clock
};

// If the command looks as if it runs Node, changes `options` so that Node names its generated code.
// They then point into `launch`.
void hp_node_launch_prepare(struct hp_node_launch *launch, struct hp_launch_options *options);

// Removes the maps and logs that the profile's processes wrote for that reason.
void hp_node_launch_clear(const struct hp_node_launch *launch,
                          const struct hp_launch_options *options,
                          const struct hp_profile *profile);

void hp_node_launch_deinit(struct hp_node_launch *launch);

#endif
