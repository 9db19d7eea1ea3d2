// Per-thread utilisation from a Perfetto trace, with the figures that trace_processor gives.
#ifndef HP_SAMPLER_IMPORT_PERFETTO_READER_H
#define HP_SAMPLER_IMPORT_PERFETTO_READER_H

#include "profile/utilisation.h"
#include "sampler/import/infile.h"

// Whether a file that starts with these bytes could be a trace.
bool hp_perfetto_recognises(const uint8_t *bytes, size_t size);

// Both add what is amiss to `notes`. A trace that is empty, cut short or without
// scheduling is no error: it gives what it holds.
HP_MUST_USE struct hp_error *hp_perfetto_read(const uint8_t *bytes, size_t size, hp_notes *notes,
                                              struct hp_utilisation **out);
HP_MUST_USE struct hp_error *hp_perfetto_read_input(struct hp_infile *input, hp_notes *notes,
                                                    struct hp_utilisation **out);

#endif
