// The second pass over a trace: its events in time order become slices of threads.
#ifndef HP_SAMPLER_IMPORT_PERFETTO_REPLAY_H
#define HP_SAMPLER_IMPORT_PERFETTO_REPLAY_H

#include "sampler/import/perfetto/scan.h"

// Uses up the scan's timeline. `utilisation` holds only the scan's names at first.
HP_MUST_USE struct hp_error *hp_replay(struct hp_scan *scan, struct hp_utilisation *utilisation);

#endif
