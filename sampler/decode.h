// From the kernel's records to events. The layouts are those of perf_event_open(2).
#ifndef HP_SAMPLER_DECODE_H
#define HP_SAMPLER_DECODE_H

#include <linux/perf_event.h>

#include "profile/event.h"

// The sample_regs_user mask for all the registers that unwind rules can name.
uint64_t hp_unwind_register_mask(void);

bool hp_record_is_from_guest(uint16_t misc);

// Decodes one whole record, header included, written by an event opened with `attr`. The event
// points into `record`. Returns false if the record is malformed.
bool hp_record_decode(const struct perf_event_attr *attr, const void *record, size_t size,
                      struct hp_event *out);

#endif
