// The rows of a page's timeline: the scheduler's threads, joined with those that samples name.
#ifndef HP_REPORT_HTML_TRACKS_H
#define HP_REPORT_HTML_TRACKS_H

#include "report/html/packing.h"
#include "report/run/report.h"

// Packs the tables "tracks" and "spans", and marks those that the report shows. Returns the track
// of each thread of the profile, which the caller frees.
HP_NEVER_NULL uint32_t *hp_tracks_pack(const struct hp_report *report, struct hp_packing *packing);

#endif
