// The second pass over a trace: its events in time order become slices of threads.
#ifndef HP_SAMPLER_IMPORT_PERFETTO_REPLAY_H
#define HP_SAMPLER_IMPORT_PERFETTO_REPLAY_H

#include "sampler/import/perfetto/scan.h"

// Uses up the scan's timeline. `utilisation` holds only the scan's names at first.
HP_MUST_USE struct hp_error *hp_replay(struct hp_scan *scan, struct hp_utilisation *utilisation);

// Of a trace that has no scheduling, or has it for a part of its time, or lost events. The fixes
// are for the first and the last.
void hp_replay_warn(const struct hp_utilisation *utilisation, const char *how_to_record,
                    const char *how_to_keep, hp_notes *notes);

#endif
