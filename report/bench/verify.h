// Checks this CPU's top-down model against kernels whose bottleneck is known.
#ifndef HP_REPORT_BENCH_VERIFY_H
#define HP_REPORT_BENCH_VERIFY_H

#include "report/answer.h"

// Adds "verify" to the result, and sets its exit status unless every kernel landed as expected.
HP_MUST_USE struct hp_error *hp_verify_run(const struct hp_call *call, struct hp_result *result);

// Does nothing if the view has no "verify".
void hp_verify_write_text(const struct hp_view *view, FILE *out);

#endif
