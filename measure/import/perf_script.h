// The text that `perf script` prints, as a run.
#ifndef HP_MEASURE_IMPORT_PERF_SCRIPT_H
#define HP_MEASURE_IMPORT_PERF_SCRIPT_H

#include "profile/run.h"
#include "sampler/import/infile.h"

bool hp_perf_script_recognises(struct hp_cursor head);
HP_MUST_USE struct hp_error *hp_perf_script_import(struct hp_infile *input, const char *name,
                                                   struct hp_run **out);

#endif
