// The parameters of running benchmarks.
#ifndef HP_MEASURE_BENCH_PARAMS_H
#define HP_MEASURE_BENCH_PARAMS_H

#include "base/param.h"
#include "measure/bench/launch.h"

extern const struct hp_param hp_param_vs, hp_param_bench_filter, hp_param_list_benchmarks,
    hp_param_bench_profile, hp_param_bench_time, hp_param_precision, hp_param_repetitions,
    hp_param_warmup, hp_param_timeout;

struct hp_bench_options hp_bench_options_of(struct hp_call *call);

#endif
