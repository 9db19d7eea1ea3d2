// Finds names for the kernel of a recording: only from the same build at the same addresses.
#ifndef HP_SYMBOLIZE_RECORDED_KERNEL_H
#define HP_SYMBOLIZE_RECORDED_KERNEL_H

#include "profile/event.h"
#include "symbolize/kernel_names.h"

// Zero is a kernel of which nothing is known yet.
struct hp_recorded_kernel {
    struct hp_kallsyms *running; // set if the recording's kernel is the build that runs here
};

// For the mapping of the kernel, which comes first, or of one of its modules. NULL if there are no
// names to be had.
struct hp_name_source *hp_recorded_kernel_names(struct hp_recorded_kernel *kernel,
                                                const struct hp_origin *origin,
                                                const struct hp_map_event *map);

void hp_recorded_kernel_deinit(struct hp_recorded_kernel *kernel);

#endif
