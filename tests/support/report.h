// Reading the JSON report of `record`, `report` and `import`.
#ifndef HP_TESTS_SUPPORT_REPORT_H
#define HP_TESTS_SUPPORT_REPORT_H

#include "tests/support/shell.h"

// The row of an array with this "name", or NULL.
const cJSON *row_named(const cJSON *rows, const char *name);

// A figure of the function with exactly this name; 0 if it is not in the report.
double self_pct(const cJSON *report, const char *function);
double total_pct(const cJSON *report, const char *function);

double quality_pct(const cJSON *report, const char *key);

// The first warning that contains `part`, or NULL.
const char *warning_with(const cJSON *report, const char *part);

// Compiles a file of tests/workloads to `./app`.
void build_workload(const char *file, const char *flags);

#endif
