// An event set for any number of CPUs, whose rings are plain memory that these functions write as
// the kernel would. Each CPU may have a writer of its own.
#ifndef HP_TESTS_SAMPLER_MADE_UP_RINGS_H
#define HP_TESTS_SAMPLER_MADE_UP_RINGS_H

#include "sampler/harvest.h"

struct made_up {
    struct hp_target target;
    struct hp_event_choice choice;
    hp_event_choices choices;
    struct hp_event_set *set;
    struct hp_batch_queue queue;
    struct hp_drain_counts counts;
    struct hp_harvest harvest;
};

// On CPUs, the set is filtered, and its lineage is empty.
struct made_up *made_up_create(unsigned cpu_count, enum hp_set_layout layout,
                               size_t allowance_bytes);
void made_up_destroy(struct made_up *machine);
HP_DEFINE_CLEANUP(made_up, made_up_destroy)

// Writes a sample, wait, mapping, birth, exit, switch or loss to its ring on `event->cpu`. Each
// word of a sample's stack is its own address. Returns false if there is no room.
bool made_up_write(const struct made_up *machine, const struct hp_event *event);

#endif
