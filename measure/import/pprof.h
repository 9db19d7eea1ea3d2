// A profile in pprof's format, as a run.
#ifndef HP_MEASURE_IMPORT_PPROF_H
#define HP_MEASURE_IMPORT_PPROF_H

#include "profile/run.h"
#include "sampler/import/infile.h"

bool hp_pprof_recognises(struct hp_cursor head);
HP_MUST_USE struct hp_error *hp_pprof_import(struct hp_infile *input, const char *name,
                                             struct hp_run **out);

#endif
