// `bench`.
#include "report/bench/bench.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "measure/bench/params.h"
#include "measure/params.h"
#include "report/params.h"

static struct hp_answer *list_names(cJSON *names)
{
    cJSON *json = hp_json_object();
    HP_AUTO_FREE char *text = hp_strdup("");
    HP_EACH_JSON (name, names) {
        HP_AUTO_FREE char *line = hp_text_printable(cJSON_IsString(name) ? name->valuestring : "");
        hp_append(&text, "%s\n", line);
    }
    hp_json_add(json, "names", names);
    return hp_answer_plain(json, "%s", text);
}

static struct hp_error *bench(struct hp_command_run *run)
{
    struct hp_bench_options options = hp_bench_options_of(&run->call);
    double fail_above = hp_arg_number(&run->call, &hp_param_fail_above);
    if (!options.old_program && !isnan(fail_above))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "{fail_above} has nothing to compare with"),
            "add {vs=OLD}, or use {compare=--fail-above} on two stored runs");
    struct hp_bench_outcome made = {0};
    HP_TRY(hp_bench_launch(&options, &made));
    run->outcome = (struct hp_outcome){.run = made.run, .baseline = made.baseline};
    if (made.baseline)
        hp_keep(hp_keeping_of(&run->call), made.baseline);
    if (made.run)
        hp_keep(hp_keeping_of(&run->call), made.run);
    run->outcome.answer =
        made.run ? hp_bench_answer(made.run, made.baseline,
                                   hp_arg_number(&run->call, &hp_param_threshold), fail_above)
                 : list_names(made.names);
    return NULL;
}

const struct hp_command hp_bench_command = {
    .name = "bench",
    .summary = "run a program's microbenchmarks, alone or against an older build",
    .params = HP_PARAMS(
        HP_LIKE(hp_param_executable, .help = "a program built with <hotprof/bench.h>"),
        &hp_param_arguments, &hp_param_vs, &hp_param_bench_filter, &hp_param_list_benchmarks,
        &hp_param_bench_profile, &hp_param_bench_time, &hp_param_precision, &hp_param_repetitions,
        &hp_param_warmup, &hp_param_timeout,
        HP_LIKE(hp_param_threshold,
                .help = "with --vs, a change is one whose whole interval lies beyond this"),
        HP_LIKE(hp_param_fail_above,
                .help = "with --vs, exit with 1 if a benchmark is slower by more than this"),
        &hp_param_frequency, &hp_param_top, &hp_param_cwd, &hp_param_env, HP_KEEP_PARAMS),
    .formats = HP_IN(CSV) | HP_IN(HTML),
    .stores = true,
    .run = bench,
};
