// What tools say of microbenchmarks.
#ifndef HP_MCP_TOOLS_BENCHMARKS_H
#define HP_MCP_TOOLS_BENCHMARKS_H

#include "report/answer.h"

// Adds to the finding what the data's "changes", between two builds, amount to.
void hp_tool_say_benchmark_changes(struct hp_result *result);

#endif
