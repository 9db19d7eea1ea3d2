// What tools say of microbenchmarks.
#ifndef HP_OPS_TOOLS_BENCHMARKS_H
#define HP_OPS_TOOLS_BENCHMARKS_H

#include "ops/op.h"

// Adds to the finding what the data's "changes", between two builds, amount to.
void hp_tool_say_benchmark_changes(struct hp_result *result);

#endif
