#include "profile/run.h"

#include <math.h>
#include <uuid/uuid.h>

#include "base/clock.h"
#include "base/stats.h"
#include "base/text.h"
#include "profile/merge.h"

const struct hp_member hp_repeat_members[] = {
    HP_MEMBER(hp_repeat, cpu_seconds),
    HP_MEMBER(hp_repeat, wall_seconds),
    HP_MEMBER(hp_repeat, weight),
    HP_MEMBER(hp_repeat, thread_end),
    HP_MEMBER(hp_repeat, peak_bytes),
    HP_MEMBER(hp_repeat, reference_seconds),
    HP_MEMBER(hp_repeat, stolen_seconds),
    HP_MEMBER(hp_repeat, preempted_seconds),
    {0},
};

void hp_run_new_id(char id[HP_RUN_ID_SIZE])
{
    uuid_t uuid;
    uuid_generate_random(uuid);
    uuid_unparse_lower(uuid, id);
}

struct hp_run *hp_run_create(const char *kind, const char *command, const char *process_name)
{
    struct hp_run *run = HP_NEW(struct hp_run);
    hp_run_new_id(run->id);
    run->kind = hp_strdup(kind);
    run->command = hp_strdup(command);
    run->process_name = hp_strdup(process_name);
    run->started_ns = hp_clock_ns(CLOCK_REALTIME);
    run->cpu_seconds = NAN;
    run->labels = hp_json_object();
    return run;
}

void hp_run_add_metric(struct hp_run *run, const char *name, double value, const char *unit)
{
    HP_PUSH(run->metrics, {hp_strdup(name), hp_strdup(unit), value});
}

void hp_run_destroy(struct hp_run *run)
{
    if (!run)
        return;
    free(run->kind);
    free(run->command);
    free(run->process_name);
    cJSON_Delete(run->labels);
    hp_notes_deinit(&run->notes);
    HP_EACH (metric, run->metrics) {
        free(metric->name);
        free(metric->unit);
    }
    free(run->metrics.items);
    hp_profile_destroy(run->profile);
    hp_waits_destroy(run->waits);
    hp_utilisation_destroy(run->utilisation);
    hp_topdown_destroy(run->topdown);
    hp_memory_tables_deinit(&run->memory);
    free(run->findings.items);
    free(run->repeats.items);
    hp_bench_results_destroy(run->benchmarks);
    hp_string_table_deinit(&run->strings);
    free(run);
}

bool hp_run_has_times(const struct hp_run *run)
{
    return run->profile ? run->profile->moments.tick_ns
                        : run->utilisation && run->utilisation->resolution_ns;
}

size_t hp_run_repeat_count(const struct hp_run *run)
{
    return HP_MAX(run->repeats.count, 1);
}

struct hp_repeat hp_run_repeat(const struct hp_run *run, size_t index)
{
    if (run->repeats.count)
        return run->repeats.items[index];
    double preempted_ns = 0;
    for (size_t i = 0; run->utilisation && i < run->utilisation->threads.count; i++)
        preempted_ns += run->utilisation->threads.items[i].preempted_ns;
    return (struct hp_repeat){run->cpu_seconds,
                              run->wall_seconds,
                              hp_profile_whole_weight(run->profile, 0),
                              run->profile->threads.count,
                              run->peak_bytes,
                              run->reference_seconds,
                              run->stolen_seconds,
                              preempted_ns / 1e9};
}

double hp_repeats_deviation(const hp_repeats *repeats, bool of_wall_time)
{
    HP_AUTO_VEC HP_VEC(double) values = {0};
    HP_EACH (repeat, *repeats)
        HP_PUSH(values, of_wall_time ? repeat->wall_seconds : repeat->cpu_seconds);
    return sqrt(hp_summarise(values.items, values.count).variance);
}

void hp_run_add_repeat(struct hp_run *run, const struct hp_run *next)
{
    if (!run->repeats.count)
        HP_PUSH(run->repeats, hp_run_repeat(run, 0));
    struct hp_repeat added = hp_run_repeat(next, 0);
    added.thread_end += run->profile->threads.count;
    HP_EACH (event, run->profile->events)
        event->seconds_per_weight *= run->repeats.count;
    size_t first_row = run->profile->samples.count;
    hp_run_merge_samples(run, next);
    for (size_t row = first_row; row < run->profile->samples.count; row++) {
        uint32_t *finding = &run->profile->samples.items[row].finding;
        if (*finding)
            *finding =
                hp_findings_add(&run->findings, &run->strings, next->findings.items[*finding - 1]);
    }
    HP_PUSH(run->repeats, added);
    HP_EACH (event, run->profile->events)
        event->seconds_per_weight /= run->repeats.count;
    if (run->waits)
        run->waits->seconds_per_weight = 1e-9 / run->repeats.count;

    run->cpu_seconds = run->wall_seconds = 0;
    HP_EACH (repeat, run->repeats) {
        run->cpu_seconds += repeat->cpu_seconds / run->repeats.count;
        run->wall_seconds += repeat->wall_seconds / run->repeats.count;
    }
    run->ending = next->ending;
    run->ending_code = next->ending_code;
    hp_notes_merge(&run->notes, "", &next->notes);
}

const char *const hp_pairing_names[] = {"separate", "in_turn", "together"};

enum hp_pairing hp_runs_pairing(const struct hp_run *a, const struct hp_run *b)
{
    const char *pair = hp_json_text(a->labels, "pair");
    if (!*pair || !hp_equal(pair, hp_json_text(b->labels, "pair")) || hp_equal(a->id, b->id) ||
        a->repeats.count < 2 || a->repeats.count != b->repeats.count)
        return HP_SEPARATE;
    size_t pairing =
        hp_text_index(hp_json_text(a->labels, "pairing"), hp_pairing_names, HP_TOGETHER + 1);
    return pairing <= HP_TOGETHER ? pairing : HP_SEPARATE;
}

bool hp_run_failed(const struct hp_run *run)
{
    bool failed =
        run->ending == HP_ENDING_SIGNALLED || (run->ending == HP_ENDING_EXITED && run->ending_code);
    HP_EACH (note, run->notes)
        failed |= note->code == HP_NOTE_REPEATS_MISSING && strstr(note->cause, "failed");
    return failed;
}

void hp_run_list_deinit(hp_run_list *runs)
{
    HP_EACH (run, *runs)
        hp_run_destroy(*run);
    free(runs->items);
    *runs = (hp_run_list){0};
}

bool hp_label_is_automatic(const char *name)
{
    static const char *const names[] = {"arch",
                                        "cmdline",
                                        "collector",
                                        "comm",
                                        "cpu",
                                        "git_branch",
                                        "git_hash",
                                        "hostname",
                                        "hotprof_version",
                                        "kernel",
                                        "kernel_version",
                                        "node",
                                        "perf_version",
                                        "pid",
                                        "platform",
                                        "pmu_name",
                                        "pmu_tools_version",
                                        "tma_level",
                                        "toplev_level"};
    for (size_t i = 0; i < HP_COUNT(names); i++)
        if (hp_equal(name, names[i]))
            return true;
    return false;
}

bool hp_git_is_hash(const char *text)
{
    size_t length = strspn(text, "0123456789abcdef");
    return !text[length] && (length == 40 || length == 64);
}
