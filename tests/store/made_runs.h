// Runs made up for tests, and an exact comparison of runs.
#ifndef HP_TESTS_STORE_MADE_RUNS_H
#define HP_TESTS_STORE_MADE_RUNS_H

#include "profile/run.h"

// Every field is set from the seed, and there is a profile of about `size` rows a table.
struct hp_run *random_run(uint64_t seed, unsigned size);

// A run without a profile that started some hours ago. `labels` is a JSON object.
struct hp_run *plain_run(const char *id, const char *process, double hours_ago, const char *labels);

void assert_same_run(const struct hp_run *a, const struct hp_run *b);

#endif
