// Which event to sample, and how much of it this user may see.
#ifndef HP_SAMPLER_EVENT_CHOICE_H
#define HP_SAMPLER_EVENT_CHOICE_H

#include <linux/perf_event.h>
#include <stdbool.h>

#include "base/error.h"

struct hp_event_choice {
    char *name;
    struct perf_event_attr attr; // what is counted, its rate, and any sample fields it adds
    bool measures_time;
    char *note; // why a better default was passed over, with the fix; or NULL
};

// A NULL `name` gives the best event that works here. Leaves the kernel out if it is forbidden.
HP_MUST_USE struct hp_error *hp_event_choose_for(const char *name, unsigned rate_hz,
                                                 bool system_wide, struct hp_event_choice *out);
void hp_event_choice_deinit(struct hp_event_choice *choice);

// Whether periods are nanoseconds.
bool hp_event_is_clock(const struct perf_event_attr *attr);

// `attr` as it must be opened on `cpu`: on a hybrid processor each kind of core has its own PMU.
struct perf_event_attr hp_event_for_cpu(struct perf_event_attr attr, unsigned cpu);

#endif
