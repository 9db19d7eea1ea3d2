// `hotprof bench`: runs a program built with <hotprof/bench.h>, and keeps its results.
#include <math.h>

#include "base/files.h"
#include "base/text.h"
#include "measure/bench/launch.h"
#include "measure/params.h"
#include "measure/pipeline.h"
#include "measure/runs.h"
#include "report/bench/changes.h"
#include "report/bench/stored.h"
#include "report/bench/text.h"
#include "report/scope.h"
#include "report/text/style.h"

static const struct hp_param program_param = {
    .name = "program",
    .positional = true,
    .required = true,
    .placeholder = "PROGRAM",
    .help = "a program built with <hotprof/bench.h>",
};
static const struct hp_param arguments_param = {
    .name = "arguments",
    .type = HP_PARAM_LIST,
    .positional = true,
    .placeholder = "-- ARGS...",
    .help = "further arguments for the program",
};
static const struct hp_param vs_param = {
    .name = "vs",
    .placeholder = "OLD",
    .help = "interleave with this older build of the program, and give each ratio",
};
static const struct hp_param filter_param = {
    .name = "filter",
    .placeholder = "REGEX",
    .help = "run only benchmarks whose name matches",
};
static const struct hp_param list_param = {
    .name = "list",
    .type = HP_PARAM_FLAG,
    .help = "give the names of the benchmarks, and run nothing",
};
static const struct hp_param profile_param = {
    .name = "profile",
    .type = HP_PARAM_FLAG,
    .help = "add each benchmark's hotspots, from inside its timed loop",
};
static const struct hp_param time_param = {
    .name = "time",
    .type = HP_PARAM_DURATION,
    .placeholder = "TIME",
    .help = "stop repeating a benchmark after this long (default: 2s)",
};
static const struct hp_param precision_param = {
    .name = "precision",
    .type = HP_PARAM_NUMBER,
    .most = 100,
    .placeholder = "PCT",
    .help = "or once its interval is within this many percent (default: 0.5)",
};
static const struct hp_param repetitions_param = {
    .name = "repetitions",
    .type = HP_PARAM_INTEGER,
    .least = 6,
    .most = 100000,
    .placeholder = "N",
    .help = "repeat each benchmark exactly this often instead",
};
static const struct hp_param warmup_param = {
    .name = "warmup",
    .type = HP_PARAM_DURATION,
    .placeholder = "TIME",
    .help = "unmeasured start of each repetition (default: 5ms)",
};
static const struct hp_param timeout_param = {
    .name = "timeout",
    .type = HP_PARAM_DURATION,
    .fallback = "20s",
    .least = 0.1,
    .placeholder = "TIME",
    .help = "a set-up or an iteration that takes this long has hung",
};
static const struct hp_param threshold_param = {
    .name = "threshold",
    .type = HP_PARAM_NUMBER,
    .fallback = "1",
    .placeholder = "PCT",
    .help = "with --vs, a change is one whose whole interval lies beyond this",
};
static const struct hp_param fail_above_param = {
    .name = "fail_above",
    .type = HP_PARAM_NUMBER,
    .placeholder = "PCT",
    .help = "with --vs, exit with 1 if a benchmark is slower by more than this",
};

typedef HP_VEC(char *) words;

static void words_deinit(words *argv)
{
    HP_EACH (word, *argv)
        free(*word);
    free(argv->items);
}

// The program has flags of the same names.
static words command_line(const cJSON *args)
{
    static const struct hp_param *const passed_on[] = {
        &vs_param,        &filter_param,      &list_param,   &time_param,
        &precision_param, &repetitions_param, &warmup_param, &timeout_param};
    words argv = {0};
    HP_PUSH(argv, hp_strdup(hp_json_text(args, program_param.name)));
    const cJSON *value;
    cJSON_ArrayForEach (value, hp_json_get(args, arguments_param.name))
        HP_PUSH(argv, hp_strdup(value->valuestring));
    for (size_t i = 0; i < HP_COUNT(passed_on); i++) {
        const char *name = passed_on[i]->name;
        value = hp_json_get(args, name);
        if (cJSON_IsString(value))
            HP_PUSH(argv, hp_format("--%s=%s", name, value->valuestring));
        else if (cJSON_IsNumber(value))
            HP_PUSH(argv, hp_format("--%s=%.10g", name, value->valuedouble));
        else if (cJSON_IsTrue(value))
            HP_PUSH(argv, hp_format("--%s", name));
    }
    HP_PUSH(argv, NULL);
    return argv;
}

// Moves the program's warnings to the run, and stores it.
static void keep(const struct hp_call *call, struct hp_run *run)
{
    cJSON *results = hp_json_get(run->sections, HP_BENCH_SECTION);
    const cJSON *item;
    cJSON_ArrayForEach (item, hp_json_get(results, "warnings"))
        hp_json_add_string(run->warnings, NULL, cJSON_IsString(item) ? item->valuestring : "");
    cJSON_DeleteItemFromObjectCaseSensitive(results, "warnings");
    cJSON_ArrayForEach (item, hp_json_get(results, "benchmarks")) {
        HP_AUTO_FREE char *name = hp_format("bench/%s", hp_json_text(item, "name"));
        hp_run_add_metric(run, name, hp_json_number(item, "median_ns"), "ns");
    }
    hp_runs_keep(call, run);
}

// The old build's results become a run of their own, which comes just before the new one.
static struct hp_run *split_off_baseline(const char *program, struct hp_run *run)
{
    cJSON *results = hp_json_get(run->sections, HP_BENCH_SECTION);
    struct hp_run *baseline = hp_run_create("bench", program, hp_basename(program));
    hp_json_add(baseline->sections, HP_BENCH_SECTION,
                cJSON_DetachItemFromObjectCaseSensitive(results, "baseline"));
    baseline->started_ns = run->started_ns - 1000000;
    baseline->wall_seconds = run->wall_seconds;
    hp_json_add_string(results, "baseline_run_id", baseline->id);
    hp_json_add_string(baseline->labels, "bench_build", "old");
    hp_json_add_string(run->labels, "bench_build", "new");
    return baseline;
}

static void describe_changes(const struct hp_call *call, struct hp_result *result)
{
    const struct hp_change_rules rules = {
        .paired = true,
        .threshold_pct = hp_json_number(call->args, threshold_param.name),
        .fail_above_pct = hp_json_number(call->args, fail_above_param.name),
    };
    cJSON *old = hp_json_add_object(result->data, "baseline");
    hp_json_add_string(old, "run_id", result->baseline->id);
    hp_json_add_string(old, "command", result->baseline->command);
    hp_bench_describe(call, result->baseline, old);
    hp_json_add(old, "warnings", cJSON_Duplicate(result->baseline->warnings, true));
    result->exit_status |=
        hp_bench_changes_add(hp_json_get(old, "benchmarks"),
                             hp_json_get(result->data, "benchmarks"), rules, result->data);
}

static struct hp_error *bench(const struct hp_call *call, struct hp_result *result)
{
    const char *old = hp_json_string(call->args, vs_param.name);
    if (!old && hp_json_get(call->args, fail_above_param.name))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "--fail-above has nothing to compare with"),
            "add --vs OLD, or use `hotprof compare --fail-above` on two stored runs");
    HP_SCOPED(words_deinit) words argv = command_line(call->args);
    const struct hp_bench_launch launch = {
        .argv = argv.items,
        .profile = hp_json_bool(call->args, profile_param.name),
        .greeting_seconds = hp_json_number(call->args, timeout_param.name),
    };
    HP_TRY(hp_bench_launch(call, &launch, &result->run));
    struct hp_run *run = result->run;
    cJSON *results = hp_json_get(run->sections, HP_BENCH_SECTION);
    if (hp_json_get(results, "names")) {
        hp_json_add(result->data, "names", cJSON_Duplicate(hp_json_get(results, "names"), true));
        return NULL;
    }

    // Without our flags, so that runs of one program have one command.
    free(
        HP_MOVE(argv.items[1 + cJSON_GetArraySize(hp_json_get(call->args, arguments_param.name))]));
    free(run->command);
    run->command = hp_text_command(argv.items);
    if (old && hp_json_get(results, "baseline"))
        keep(call, result->baseline = split_off_baseline(old, run));
    keep(call, run);
    result->exit_status = run->ending != HP_ENDING_EXITED || run->ending_code;
    hp_json_add_string(result->data, "run_id", run->id);
    hp_json_add_bool(result->data, "stored", run->stored);
    hp_json_add_string(result->data, "command", run->command);
    hp_json_add_rounded(result->data, "wall_seconds", run->wall_seconds, 3);
    hp_bench_describe(call, run, result->data);
    hp_json_add(result->data, "warnings", cJSON_Duplicate(run->warnings, true));
    if (result->baseline)
        describe_changes(call, result);
    return NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *names = hp_json_get(view->data, "names"), *name;
    cJSON_ArrayForEach (name, names)
        fprintf(out, "%s\n", cJSON_IsString(name) ? name->valuestring : "");
    if (names)
        return NULL;

    const cJSON *old = hp_json_get(view->data, "baseline");
    int count = cJSON_GetArraySize(hp_json_get(view->data, "benchmarks"));
    hp_ink_printf(view, out, HP_INK_BOLD, "%s", hp_json_text(view->data, "command"));
    fprintf(out, "%s%s: %d benchmark%s in %s", old ? " against " : "", hp_json_text(old, "command"),
            count, count == 1 ? "" : "s",
            hp_seconds(hp_json_number(view->data, "wall_seconds")).text);
    if (hp_json_bool(view->data, "stored"))
        fprintf(out, ", run %.8s", hp_json_text(view->data, "run_id"));
    fputc('\n', out);
    hp_bench_write_tables(view, out);
    hp_bench_write_changes(view, out);
    hp_bench_write_warnings(view, out);
    return NULL;
}

static const struct hp_op bench_op = {
    .command = "bench",
    .order = 120,
    .summary = "run a program's microbenchmarks, alone or against an older build",
    .params =
        HP_PARAMS(&program_param, &arguments_param, &vs_param, &filter_param, &list_param,
                  &profile_param, &time_param, &precision_param, &repetitions_param, &warmup_param,
                  &timeout_param, &threshold_param, &fail_above_param, &hp_param_frequency,
                  &hp_param_top, &hp_param_cwd, &hp_param_env, HP_KEEP_PARAMS),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .run = bench,
    .render = {[HP_FORMAT_TEXT] = write_text, [HP_FORMAT_CSV] = hp_bench_write_csv},
};
HP_REGISTER(hp_op, bench_op)
