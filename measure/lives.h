// Fills in a profile's processes: who started each, when it lived, and its command line.
#ifndef HP_MEASURE_LIVES_H
#define HP_MEASURE_LIVES_H

#include "profile/event.h"
#include "profile/profile.h"

struct hp_lives {
    struct hp_profile *profile;
    bool reads_proc; // the events are happening on this machine now
    struct hp_map by_pid;
    struct hp_map readings; // of a command that was not there yet, by life
    size_t linked_threads, command_bytes;
};

// Takes every event, after whatever adds threads to the profile has seen it.
void hp_lives_add(struct hp_lives *lives, const struct hp_event *event, int64_t elapsed_ns);

// Gives the profile's newest threads their processes.
void hp_lives_link(struct hp_lives *lives);

static inline void hp_lives_deinit(struct hp_lives *lives)
{
    hp_map_deinit(&lives->by_pid);
    hp_map_deinit(&lives->readings);
}

#endif
