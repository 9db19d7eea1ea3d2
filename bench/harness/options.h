// The command line of a benchmark program.
#ifndef HP_BENCH_HARNESS_OPTIONS_H
#define HP_BENCH_HARNESS_OPTIONS_H

#include <stdbool.h>

#include "base/error.h"

enum hp_bench_format {
    HP_BENCH_TABLE,
    HP_BENCH_JSON,
    HP_BENCH_GOOGLE_JSON
};

// Strings point into argv, and may be NULL.
struct hp_bench_options {
    const char *filter, *other_program, *output_path, *google_output_path;
    enum hp_bench_format format;
    double seconds, precision_pct, warmup_seconds, timeout_seconds;
    double repetitions; // 0 to go by time and precision
    bool list, once, no_counters, help, has_format;
};

HP_MUST_USE struct hp_error *hp_bench_options_parse(int argc, char **argv,
                                                    struct hp_bench_options *out);

void hp_bench_options_write_help(const char *program, FILE *out);

#endif
