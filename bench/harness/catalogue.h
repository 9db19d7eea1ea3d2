// The benchmarks that this program has registered, one for each argument.
#ifndef HP_BENCH_HARNESS_CATALOGUE_H
#define HP_BENCH_HARNESS_CATALOGUE_H

#include <hotprof/bench.h>

#include "base/error.h"
#include "base/json.h"

struct hp_benchmark {
    char *name;
    void (*function)(struct hp_bench *bench);
    void *context;
    int64_t argument;
    bool unoptimised;
};

// Fails if any definition was bad.
HP_MUST_USE struct hp_error *hp_catalogue_check(void);

// An array of strings in order of registration, which the caller owns.
HP_NEVER_NULL cJSON *hp_catalogue_names(void);

const struct hp_benchmark *hp_catalogue_find(const char *name);

#endif
