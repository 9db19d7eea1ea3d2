#include "report/threads/result.h"

#include <math.h>
#include <sqlite3.h>

#include "base/text.h"
#include "profile/repeats.h"
#include "report/threads/closest.h"
#include "report/threads/findings.h"

// The sum of a process's threads.
struct row {
    struct hp_thread_use use;
    size_t threads;
};

bool hp_threads_query_selects(const struct hp_threads_query *query,
                              const struct hp_utilisation *utilisation,
                              const struct hp_thread_use *thread)
{
    const struct hp_process_use *process = hp_utilisation_process(utilisation, thread);
    if (!query->process)
        return thread->tid != 0;
    return process && process->name && sqlite3_strglob(query->process, process->name) == 0;
}

// trace_processor gives a slice that never ends a length of -1 ns.
static double runtime_ns(const struct hp_thread_use *use)
{
    return use->run_ns - use->open_slices;
}

static void add_figures(const struct hp_utilisation *utilisation, const struct hp_thread_use *use,
                        cJSON *row)
{
    const struct hp_process_use *process = hp_utilisation_process(utilisation, use);
    bool all_open = use->slices && use->open_slices == use->slices;
    hp_json_add_number(row, "runtimeSeconds", runtime_ns(use) / 1e9);
    hp_json_add_number(row, "cpuPercent", runtime_ns(use) * 100 / utilisation->window_ns);
    hp_json_add_number(row, "cpusUsed", use->cpus.count);
    hp_json_add_number(row, "scheduleCount", use->slices);
    hp_json_add_number(row, "avgSliceMs", use->slices ? runtime_ns(use) / use->slices / 1e6 : 0);
    hp_json_add_number(row, "maxSliceMs", (all_open ? -1 : use->longest_ns) / 1e6);
    hp_json_add_number(row, "pid", process ? process->pid : NAN);
    hp_json_add_string(row, "process", process ? process->name : NULL);
    hp_json_add_number(row, "cpuPercentOfRecorded", 100.0 * use->run_ns / utilisation->recorded_ns);
    hp_json_add_number(row, "preemptedSeconds", use->preempted_ns / 1e9);
    hp_json_add_number(row, "blockedSeconds", use->blocked_ns / 1e9);
    hp_json_add_number(row, "openSlices", use->open_slices);
}

static void add_thread(const struct hp_utilisation *utilisation, const struct hp_thread_use *thread,
                       cJSON *row)
{
    const struct hp_process_use *process = hp_utilisation_process(utilisation, thread);
    hp_json_add_string(row, "threadName", thread->name);
    hp_json_add_bool(row, "isMainThread", process && process->pid == thread->tid);
    add_figures(utilisation, thread, row);
    hp_json_add_number(row, "tid", thread->tid);
}

static void add_to_sum(struct row *sum, const struct hp_thread_use *thread)
{
    sum->threads++;
    sum->use.process = thread->process;
    sum->use.longest_ns = HP_MAX(sum->use.longest_ns, thread->longest_ns);
    hp_add_span(&sum->use.slices, 0, thread->slices);
    hp_add_span(&sum->use.open_slices, 0, thread->open_slices);
    hp_add_span(&sum->use.run_ns, 0, thread->run_ns);
    hp_add_span(&sum->use.preempted_ns, 0, thread->preempted_ns);
    hp_add_span(&sum->use.blocked_ns, 0, thread->blocked_ns);
    HP_EACH (cpu, thread->cpus)
        hp_thread_use_add_cpu(&sum->use, *cpu);
}

static int busiest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return HP_ORDER(b->use.run_ns, a->use.run_ns);
}

// Threads of no known process make one row.
static void add_processes(const struct hp_utilisation *utilisation,
                          const struct hp_threads_query *query, cJSON *result)
{
    size_t slots = utilisation->processes.count + 1, count = 0;
    HP_AUTO_FREE struct row *sums = hp_alloc(slots, sizeof(*sums));
    HP_EACH (thread, utilisation->threads)
        if (hp_threads_query_selects(query, utilisation, thread))
            add_to_sum(&sums[thread->process + 1], thread);
    qsort(sums, slots, sizeof(*sums), busiest_first);

    cJSON *rows = hp_json_add_array(result, "processes");
    for (const struct row *sum = sums; sum < sums + slots; sum++) {
        if (sum->threads && (++count <= query->most_rows || !query->most_rows)) {
            cJSON *row = hp_json_add_object(rows, NULL);
            add_figures(utilisation, &sum->use, row);
            hp_json_add_number(row, "threadsCount", sum->threads);
        }
        free(sum->use.cpus.items);
    }
    hp_json_add_number(hp_json_get(result, "summary"), "processesCount", count);
}

// Returns how many there are.
static size_t add_threads(const struct hp_utilisation *utilisation,
                          const struct hp_threads_query *query, cJSON *result)
{
    cJSON *summary = hp_json_add_object(result, "summary");
    cJSON *rows = hp_json_add_array(result, "threads");
    size_t count = 0;
    double total_ns = 0;
    HP_EACH (thread, utilisation->threads) {
        if (!hp_threads_query_selects(query, utilisation, thread))
            continue;
        total_ns += runtime_ns(thread);
        if (++count <= query->most_rows || !query->most_rows)
            add_thread(utilisation, thread, hp_json_add_object(rows, NULL));
    }
    hp_json_add_number(summary, "runtimeSecondsTotal", total_ns / 1e9);
    hp_json_add_number(summary, "cpuPercentOfTrace",
                       count ? total_ns * 100 / utilisation->window_ns : 0);
    hp_json_add_number(summary, "threadsCount", count);
    hp_json_add_number(summary, "cpuPercentOfRecorded", total_ns * 100 / utilisation->recorded_ns);
    return count;
}

static cJSON *frequency_of(const struct hp_utilisation *utilisation)
{
    HP_AUTO(cJSON) cJSON *rows = hp_allocated(cJSON_CreateArray());
    double count = 0, by_reading_khz = 0, by_time_khz = 0;
    HP_EACH (frequency, utilisation->frequencies) {
        if (!frequency->readings)
            continue;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_number(row, "cpu", frequency - utilisation->frequencies.items);
        hp_json_add_number(row, "avgKHz", frequency->sum_khz / frequency->readings);
        hp_json_add_number(row, "minKHz", frequency->least_khz);
        hp_json_add_number(row, "maxKHz", frequency->greatest_khz);
        hp_json_add_number(row, "timeWeightedKHz", hp_frequency_mean_khz(frequency));
        by_reading_khz += frequency->sum_khz / frequency->readings;
        by_time_khz += hp_frequency_mean_khz(frequency);
        count++;
    }
    if (!count)
        return cJSON_CreateNull();
    cJSON *summary = hp_allocated(cJSON_CreateObject());
    hp_json_add_number(summary, "avgCpuFreqKHz", by_reading_khz / count);
    hp_json_add(summary, "perCpu", HP_MOVE(rows));
    hp_json_add_number(summary, "timeWeightedCpuFreqKHz", by_time_khz / count);
    return summary;
}

static void add_recording(const struct hp_threads_source *source, cJSON *recording)
{
    const struct hp_utilisation *utilisation = source->utilisation;
    hp_json_add_string(recording, "runId", source->run->stored ? source->run->id : NULL);
    hp_json_add_string(recording, "source", source->run->command);
    hp_json_add_number(recording, "traceSeconds", utilisation->window_ns / 1e9);
    hp_json_add_number(recording, "recordedSeconds", utilisation->recorded_ns / 1e9);
    hp_json_add_number(recording, "recordedPercent",
                       100.0 * utilisation->recorded_ns / utilisation->window_ns);
    hp_json_add_number(recording, "cpuCount", utilisation->cpu_count);
    hp_json_add_number(recording, "lostEvents", utilisation->lost_events);
}

// A recording's other warnings are about its samples.
static cJSON *add_warnings(const struct hp_threads_source *source, cJSON *result)
{
    if (!source->run->profile)
        return hp_json_add(result, "warnings", cJSON_Duplicate(source->run->warnings, true));
    cJSON *warnings = hp_json_add_array(result, "warnings");
    hp_threads_warn_of_loss(source->utilisation, warnings);
    HP_AUTO_VEC hp_repeats repeats = hp_run_repeats(source->run);
    if (repeats.count > 1)
        hp_json_add_format(warnings, NULL, "These figures are of the first of %zu repeats.",
                           repeats.count);
    return warnings;
}

void hp_threads_result_fill(const struct hp_threads_source *source,
                            const struct hp_threads_query *query, cJSON *result)
{
    const struct hp_utilisation *utilisation = source->utilisation;
    const char *group_by = query->group_by ? query->group_by : "thread";
    hp_json_add_string(result, "processName", query->process);
    hp_json_add_string(result, "groupBy", group_by);
    size_t count = add_threads(utilisation, query, result);
    hp_json_add(result, "frequency",
                query->with_frequency ? frequency_of(utilisation) : cJSON_CreateNull());
    if (hp_equal(group_by, "process"))
        add_processes(utilisation, query, result);
    add_recording(source, hp_json_add_object(result, "recording"));
    cJSON *warnings = add_warnings(source, result);
    if (!count && query->process && utilisation->threads.count)
        hp_threads_explain_no_match(utilisation, query->process,
                                    hp_json_add_array(result, "closestProcesses"), warnings);
}
