// The tool that runs microbenchmarks.
#include "base/text.h"
#include "mcp/tools/tools.h"
#include "measure/bench/params.h"
#include "measure/params.h"
#include "report/bench/bench.h"

enum {
    NAMED_IN_FINDING = 3
};

void hp_tool_say_benchmark_changes(struct hp_reply *reply)
{
    int changed = 0;
    HP_EACH (change, ((const struct hp_bench_answer *)reply->outcome.answer)->changes)
        if (hp_verdict_is_clear(change->verdict) && changed++ < NAMED_IN_FINDING)
            hp_tool_say(reply, "%s is %s: %.3f times the time (%.3f to %.3f).",
                        hp_bench_change_name(change), hp_bench_verdict_name(change->verdict),
                        change->ratio.value, change->ratio.low, change->ratio.high);
    if (!changed)
        hp_tool_say(reply, "No benchmark clearly changed.");
    if (changed > NAMED_IN_FINDING)
        hp_tool_say(reply, "%d more changed.", changed - NAMED_IN_FINDING);
}

static struct hp_error *run_benchmark(struct hp_reply *reply)
{
    struct hp_bench_options options = hp_bench_options_of(&reply->call);
    struct hp_bench_outcome made = {0};
    HP_TRY(hp_bench_launch(&options, &made));
    cJSON_Delete(made.names);
    if (!made.run)
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "the program only listed its benchmarks"),
            "change {arguments}");
    if (made.baseline)
        hp_keep(hp_keeping_of(&reply->call), made.baseline);
    hp_keep(hp_keeping_of(&reply->call), made.run);
    reply->outcome = (struct hp_outcome){hp_bench_answer(made.run, made.baseline, 1, NAN), made.run,
                                         .baseline = made.baseline};
    if (made.baseline)
        hp_tool_say_benchmark_changes(reply);
    hp_tool_say(reply, "%zu benchmark(s) ran.", made.run->benchmarks->rows.count);
    int timed = 0, failed = 0;
    HP_EACH (row, made.run->benchmarks->rows) {
        if (isnan(row->median_ns) && failed++ < NAMED_IN_FINDING)
            hp_tool_say(reply, "%s has no time: %s.", row->name, row->status);
        else if (!isnan(row->median_ns) && !made.baseline && timed++ < NAMED_IN_FINDING)
            hp_tool_say(reply, "%s takes %s.", row->name, hp_seconds(row->median_ns / 1e9).text);
    }
    hp_tool_say_ending(reply);
    return NULL;
}

const struct hp_tool hp_benchmark_tool = {
    .name = "run_benchmark",
    .title = "Run microbenchmarks",
    .summary = "Run a program's microbenchmarks, alone or against an older build, and give each "
               "median time with its confidence interval.",
    .details = "The run is stored, and compare_runs understands it.",
    .params =
        HP_PARAMS(HP_LIKE(hp_param_executable, .help = "a program built with <hotprof/bench.h>"),
                  &hp_param_arguments, &hp_param_vs, &hp_param_bench_filter,
                  HP_LIKE(hp_param_bench_profile, .fallback = "false"),
                  HP_LIKE(hp_param_bench_time, .least = 0.001), &hp_param_timeout,
                  &hp_param_frequency, &hp_param_cwd, &hp_param_env, &hp_param_labels),
    .keys =
        HP_KEYS(HP_ENDING_KEYS,
                {"benchmarks", HP_KEY_OBJECTS, "name, status, median_ns, ci_low_ns, ci_high_ns"},
                {"changes", HP_KEY_OBJECTS,
                 "with a baseline: name, ratio of new to old time, its interval, verdict"}),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .run = run_benchmark,
};
