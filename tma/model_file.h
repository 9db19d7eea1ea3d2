// The statements of a .tma file. Formulas stay text, because they may use what comes later.
#ifndef HP_TMA_MODEL_FILE_H
#define HP_TMA_MODEL_FILE_H

#include "tma/definitions.h"

// Applies the file of this model, and first those that it extends, to `model`.
HP_MUST_USE struct hp_error *hp_tma_file_read(const struct hp_embedded_file *files,
                                              const char *name, struct hp_tma_model *model);

// Whether one of the file's own `match` statements covers this PMU of this processor.
bool hp_tma_file_matches(const char *text, const char *cpu_id, const char *pmu_name);

#endif
