// Work that a program asks of its libraries and of the kernel, known by the names on a stack.
#ifndef HP_MEASURE_FINDINGS_SERVICES_H
#define HP_MEASURE_FINDINGS_SERVICES_H

#include "profile/findings.h"
#include "profile/profile.h"

struct hp_services {
    uint32_t *entries; // by stack: the stack that enters its outermost service, or 0
    uint8_t *kinds;    // by the location of such an entry; small I/O stands for any I/O
};

struct hp_services hp_services_of(const struct hp_profile *profile);
void hp_services_deinit(struct hp_services *found);

static inline const struct hp_frame *hp_outermost_frame(const struct hp_profile *profile,
                                                        const struct hp_location *location)
{
    return &profile->frames.items[location->first_frame + location->frame_count - 1];
}

#endif
