// perf.data as a run.
#ifndef HP_OPS_IMPORT_PERF_H
#define HP_OPS_IMPORT_PERF_H

#include "ops/import/importer.h"

extern const struct hp_importer hp_perf_importer;

#endif
