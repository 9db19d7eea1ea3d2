// perf.data as a run.
#ifndef HP_MEASURE_IMPORT_PERF_H
#define HP_MEASURE_IMPORT_PERF_H

#include "measure/import/importer.h"

extern const struct hp_importer hp_perf_importer;

#endif
