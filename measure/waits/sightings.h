// The distinct things that waiting threads were seen to do, and the time that is booked to them,
// while a run is made.
#ifndef HP_MEASURE_WAITS_SIGHTINGS_H
#define HP_MEASURE_WAITS_SIGHTINGS_H

#include "profile/profile.h"

// The texts are ids in `texts`, where 0 is "".
struct hp_sighting {
    uint32_t stack;  // 0 if there is none
    uint32_t holder; // a sighting plus one, or 0
    uint16_t object, outside_holder;
    uint16_t argument; // the first of the system call
    uint16_t kind : 4, gap : 3;
    uint16_t awaits_work : 1, holder_inferred : 1, is_futex : 1;
    uint16_t is_polled : 1;  // else only its stack tells its kind
    uint16_t is_running : 1; // of a holder
    uint16_t unused : 4;
};

struct hp_sightings {
    HP_VEC(struct hp_sighting) all;
    hp_samples rows; // with a sighting in place of a stack
    struct hp_moments moments;
    struct hp_string_table texts;

    // The rest is private.
    struct hp_map by_value, rows_by_source;
};

struct hp_sightings hp_sightings_empty(void);
void hp_sightings_deinit(struct hp_sightings *sightings);

// Once there are thousands, a new text counts as "".
uint16_t hp_sightings_text(struct hp_sightings *sightings, const char *text);

uint32_t hp_sightings_add(struct hp_sightings *sightings, struct hp_sighting sighting);

// The row of a thread of the profile and a sighting.
uint32_t hp_sightings_row(struct hp_sightings *sightings, uint32_t thread, uint32_t sighting);

// `start_ns` counts from the start of the run.
void hp_sightings_book(struct hp_sightings *sightings, uint32_t row, int64_t start_ns,
                       int64_t length_ns, bool ends_wait);

#endif
