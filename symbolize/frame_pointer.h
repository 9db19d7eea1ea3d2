// Unwinds a stack that may have come without its frame pointer, as a blocked thread's does from
// /proc.
#ifndef HP_SYMBOLIZE_FRAME_POINTER_H
#define HP_SYMBOLIZE_FRAME_POINTER_H

#include "symbolize/sites.h"

// As hp_unwind(), where `lookup` gives sites of `cache`.
enum hp_unwind_end hp_unwind_finding_frame_pointer(struct hp_sites *cache,
                                                   const struct hp_sample_event *sample,
                                                   const struct hp_code_lookup *lookup,
                                                   const struct hp_code_site **sites, size_t *count,
                                                   uint64_t *last_sp);

#endif
