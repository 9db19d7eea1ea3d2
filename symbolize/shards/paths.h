// Puts walked stacks into a profile, beginning where each parts from its thread's last one.
#ifndef HP_SYMBOLIZE_SHARDS_PATHS_H
#define HP_SYMBOLIZE_SHARDS_PATHS_H

#include "symbolize/shards/walker.h"
#include "symbolize/sites.h"

// Zero is none.
struct hp_paths {
    struct hp_path *by_thread;
};

// Returns the stack in the profile.
uint32_t hp_paths_add(struct hp_paths *paths, struct hp_sites *sites, uint32_t tid,
                      const struct hp_walk_job *walked);
void hp_paths_deinit(struct hp_paths *paths);

#endif
