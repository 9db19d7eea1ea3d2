// The guide to the metrics, as a whole. The `explain` operation gives one entry.
#ifndef HP_OPS_TOPDOWN_EXPLAIN_H
#define HP_OPS_TOPDOWN_EXPLAIN_H

#include "ops/op.h"

// Every metric that can be explained, with its meaning in a sentence.
void hp_explain_write_metrics(const struct hp_view *view, FILE *out);

// How to read a top-down tree.
void hp_explain_write_methodology(FILE *out);

#endif
