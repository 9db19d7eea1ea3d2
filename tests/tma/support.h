// What the tests of the models share.
#ifndef HP_TESTS_TMA_SUPPORT_H
#define HP_TESTS_TMA_SUPPORT_H

#include "tests/support/shell.h"
#include "tma/evaluate.h"

// Fails the test unless the model loads.
struct hp_tma_model *load_model(const char *name);

// One value for each of the model's metrics, which the caller frees. `inputs` has counts and
// constants by name; events that it lacks cannot be counted.
double *evaluate_all(const struct hp_tma_model *model, const cJSON *inputs);

double value_of(const struct hp_tma_model *model, const double *values, const char *name);

#endif
