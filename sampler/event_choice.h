// Which events to sample, and how much of them this user may see.
#ifndef HP_SAMPLER_EVENT_CHOICE_H
#define HP_SAMPLER_EVENT_CHOICE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/note.h"

struct hp_event_choice {
    char *name;
    struct perf_event_attr attr; // what is counted, its rate, and any sample fields it adds
    bool measures_time;
    bool follows; // it is in the group of the one before it, and so on the counters together
    // It is no event of the profile: its samples only say where they fell. Aids come last.
    bool is_aid;
};

enum {
    HP_MOST_EVENTS = 16,
    HP_MOST_CHOICES = 256, // with the aids
};

typedef HP_VEC(struct hp_event_choice) hp_event_choices;

// `list` is as for perf: names with commas between them, and braces around a group. NULL gives the
// best event that works here, on AMD with IBS as an aid, and a note if that is refused. Leaves the
// kernel out if it is forbidden, and lowers `*rate_hz` to what it allows. Deinitialise `out`
// whether or not it failed.
HP_MUST_USE struct hp_error *hp_events_choose(const char *list, unsigned *rate_hz, bool system_wide,
                                              hp_notes *notes, hp_event_choices *out);
void hp_event_choices_deinit(hp_event_choices *choices);

// `rate_hz`, or less if the kernel would throttle that.
unsigned hp_allowed_rate(unsigned rate_hz);

// About a second's cycles over `rate_hz`.
uint64_t hp_cycles_period(unsigned rate_hz);

// Whether periods are nanoseconds.
bool hp_event_is_clock(const struct perf_event_attr *attr);

// Whether samples come at a rate of CPU time: a clock, or cycles.
bool hp_event_is_cpu_time(const struct perf_event_attr *attr);

// Whether a sample comes by an interrupt, some time after its cause.
bool hp_event_skids(const struct perf_event_attr *attr);

// Makes `attr` as it must be on `cpu`: on a hybrid processor each kind of core has its own PMU.
// Returns false if the event is of another kind's.
bool hp_event_for_cpu(struct perf_event_attr *attr, unsigned cpu);

#endif
