#include "measure/bench/params.h"

#include <string.h>

#include "measure/params.h"

const struct hp_param hp_param_vs = HP_PARAM(
    "vs", STRING, "OLD", "interleave with this older build of the program, and give each ratio",
    .argument = "baseline_executable");
const struct hp_param hp_param_bench_filter =
    HP_PARAM("filter", STRING, "REGEX", "run only benchmarks whose name matches");
const struct hp_param hp_param_list_benchmarks =
    HP_FLAG("list_benchmarks", "give the names of the benchmarks, and run nothing", .flag = "list");
const struct hp_param hp_param_bench_profile =
    HP_FLAG("profile", "add each benchmark's hotspots, from inside its timed loop");
const struct hp_param hp_param_bench_time =
    HP_PARAM("time", DURATION, "TIME", "stop repeating a benchmark after this long (default: 2s)",
             .argument = "seconds_each");
const struct hp_param hp_param_precision =
    HP_PARAM("precision", NUMBER, "PCT",
             "or once its interval is within this many percent (default: 0.5)", .most = 100);
const struct hp_param hp_param_repetitions =
    HP_PARAM("repetitions", INTEGER, "N", "repeat each benchmark exactly this often instead",
             .least = 6, .most = 100000);
const struct hp_param hp_param_warmup =
    HP_PARAM("warmup", DURATION, "TIME", "unmeasured start of each repetition (default: 5ms)");
const struct hp_param hp_param_timeout =
    HP_PARAM("timeout", DURATION, "TIME", "a set-up or an iteration that takes this long has hung",
             .argument = "timeout_seconds", .fallback = "20s", .least = 0.1);

// The program has flags of the same names.
struct hp_bench_options hp_bench_options_of(struct hp_call *call)
{
    static const struct hp_param *const passed_on[] = {
        &hp_param_vs,         &hp_param_bench_filter, &hp_param_list_benchmarks,
        &hp_param_bench_time, &hp_param_precision,    &hp_param_repetitions,
        &hp_param_warmup,     &hp_param_timeout};
    char **flags = hp_arena_alloc(&call->arena, (HP_COUNT(passed_on) + 1) * sizeof(*flags)),
         **next = flags;
    for (size_t i = 0; i < HP_COUNT(passed_on); i++) {
        const cJSON *value = hp_arg(call, passed_on[i]);
        HP_AUTO_FREE char *name = hp_param_flag(passed_on[i]);
        HP_AUTO_FREE char *flag =
            cJSON_IsString(value)   ? hp_format("--%s=%s", name, value->valuestring)
            : cJSON_IsNumber(value) ? hp_format("--%s=%.10g", name, value->valuedouble)
                                    : hp_format("--%s", name);
        if (value && !cJSON_IsFalse(value))
            *next++ = hp_arena_copy(&call->arena, flag, strlen(flag) + 1);
    }
    *next = NULL;
    return (struct hp_bench_options){
        .subject = hp_subject_of(call),
        .flags = flags,
        .old_program = hp_arg_text(call, &hp_param_vs),
        .rate_hz = hp_arg_flag(call, &hp_param_bench_profile)
                       ? hp_arg_number(call, &hp_param_frequency)
                       : 0,
        .greeting_seconds = hp_arg_number(call, &hp_param_timeout),
    };
}
