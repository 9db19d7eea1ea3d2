// The answer about threads as JSON, and its rows as CSV.
#include "report/text/csv.h"
#include "report/threads/threads.h"
#include "report/waits/wording.h"

static void add_figures(const struct hp_utilisation *utilisation, const struct hp_thread_use *use,
                        cJSON *row)
{
    const struct hp_process_use *process = hp_utilisation_process(utilisation, use);
    bool all_open = use->slices && use->open_slices == use->slices;
    hp_json_add_number(row, "runtimeSeconds", hp_runtime_ns(use) / 1e9);
    hp_json_add_number(row, "cpuPercent", hp_runtime_ns(use) * 100 / utilisation->window_ns);
    hp_json_add_number(row, "cpusUsed", hp_thread_use_cpu_count(use));
    hp_json_add_number(row, "scheduleCount", use->slices);
    hp_json_add_number(row, "avgSliceMs", use->slices ? hp_runtime_ns(use) / use->slices / 1e6 : 0);
    hp_json_add_number(row, "maxSliceMs", (all_open ? -1 : use->longest_ns) / 1e6);
    hp_json_add_number(row, "pid", process ? process->pid : NAN);
    hp_json_add_string(row, "process", process ? process->name : NULL);
    hp_json_add_number(row, "cpuPercentOfRecorded", 100.0 * use->run_ns / utilisation->recorded_ns);
    hp_json_add_number(row, "preemptedSeconds", use->preempted_ns / 1e9);
    hp_json_add_number(row, "blockedSeconds", use->blocked_ns / 1e9);
    hp_json_add_number(row, "openSlices", use->open_slices);
}

static void add_longest_wait(const struct hp_run *run, uint32_t stack, cJSON *json)
{
    const struct hp_wait_cause *cause = hp_wait_cause_of(run->waits, run->profile, stack);
    hp_json_add_string(json, "kind", hp_wait_kind_names[cause->kind]);
    hp_json_add_string(json, "object", *cause->object ? cause->object : NULL);
    hp_json_add_string(json, "function",
                       hp_frame_name(run->profile, hp_own_call_of(run->profile, stack).own));
}

static void add_thread(const struct hp_threads *answer, const struct hp_thread_use *thread,
                       cJSON *row)
{
    const struct hp_utilisation *utilisation = answer->utilisation;
    const struct hp_process_use *process = hp_utilisation_process(utilisation, thread);
    hp_json_add_string(row, "threadName", thread->name);
    hp_json_add_bool(row, "isMainThread", process && process->pid == thread->tid);
    add_figures(utilisation, thread, row);
    hp_json_add_number(row, "tid", thread->tid);
    uint32_t wait = hp_map_get(&answer->longest_waits, thread->tid, 0);
    if (wait)
        add_longest_wait(answer->run, wait, hp_json_add_object(row, "mostlyWaitedFor"));
}

static cJSON *frequency_of(const struct hp_utilisation *utilisation)
{
    HP_AUTO(cJSON) cJSON *rows = hp_json_array();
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
    cJSON *summary = hp_json_object();
    hp_json_add_number(summary, "avgCpuFreqKHz", by_reading_khz / count);
    hp_json_add(summary, "perCpu", HP_MOVE(rows));
    hp_json_add_number(summary, "timeWeightedCpuFreqKHz", by_time_khz / count);
    return summary;
}

static void add_recording(const struct hp_threads *answer, cJSON *recording)
{
    const struct hp_utilisation *utilisation = answer->utilisation;
    hp_json_add_string(recording, "runId", answer->run->stored ? answer->run->id : NULL);
    hp_json_add_string(recording, "source", answer->run->command);
    hp_json_add_number(recording, "traceSeconds", utilisation->window_ns / 1e9);
    hp_json_add_number(recording, "recordedSeconds", utilisation->recorded_ns / 1e9);
    hp_json_add_number(recording, "recordedPercent",
                       100.0 * utilisation->recorded_ns / utilisation->window_ns);
    hp_json_add_number(recording, "cpuCount", utilisation->cpu_count);
    hp_json_add_number(recording, "lostEvents", utilisation->lost_events);
    hp_stretch_add_json(answer->run, answer->stretch, recording);
}

// Returns its "result".
static cJSON *open_envelope(const struct hp_threads_options *options, bool success, cJSON *envelope)
{
    hp_json_add_string(envelope, "processName",
                       options->process && *options->process ? options->process : "not-specified");
    hp_json_add_string(envelope, "tracePath", options->source ? options->source : "last");
    hp_json_add_bool(envelope, "success", success);
    hp_json_add(envelope, "error", cJSON_CreateNull());
    return hp_json_add_object(envelope, "result");
}

void hp_threads_add_json(const void *self, struct hp_view *view, cJSON *envelope)
{
    const struct hp_threads *answer = self;
    const struct hp_utilisation *utilisation = answer->utilisation;
    size_t count = utilisation->threads.count;
    cJSON *result = open_envelope(&answer->options, true, envelope);
    hp_json_add_string(result, "processName", answer->options.process);
    hp_json_add_string(result, "groupBy", answer->options.group_by);
    cJSON *summary = hp_json_add_object(result, "summary"),
          *rows = hp_json_add_array(result, "threads");
    hp_json_add_number(summary, "runtimeSecondsTotal", answer->runtime_ns / 1e9);
    hp_json_add_number(summary, "cpuPercentOfTrace",
                       count ? answer->runtime_ns * 100 / utilisation->window_ns : 0);
    hp_json_add_number(summary, "threadsCount", count);
    hp_json_add_number(summary, "cpuPercentOfRecorded",
                       answer->runtime_ns * 100 / utilisation->recorded_ns);
    for (size_t i = 0, shown = hp_view_rows(view, "threads", count, HP_SCREENFUL_OF_THREADS);
         i < shown; i++)
        add_thread(answer, &utilisation->threads.items[i], hp_json_add_object(rows, NULL));
    hp_json_add(result, "frequency",
                answer->options.with_frequency ? frequency_of(utilisation) : cJSON_CreateNull());
    if (answer->by_process) {
        hp_json_add_number(summary, "processesCount", answer->processes.count);
        rows = hp_json_add_array(result, "processes");
    }
    for (size_t i = 0; i < hp_view_wanted(view, answer->processes.count, HP_SCREENFUL_OF_THREADS);
         i++) {
        cJSON *row = hp_json_add_object(rows, NULL);
        add_figures(utilisation, &answer->processes.items[i].use, row);
        hp_json_add_number(row, "threadsCount", answer->processes.items[i].threads);
    }
    add_recording(answer, hp_json_add_object(result, "recording"));
    rows = answer->has_no_match ? hp_json_add_array(result, "closestProcesses") : NULL;
    HP_EACH (name, answer->closest)
        hp_json_add_string(rows, NULL, *name);
}

cJSON *hp_threads_failure(const struct hp_threads_options *options, const struct hp_error *error,
                          const struct hp_wording *wording)
{
    cJSON *envelope = hp_json_object();
    open_envelope(options, false, envelope);
    cJSON *failure = hp_json_add_object(envelope, "error");
    hp_json_add_string(failure, "code",
                       hp_error_is_absence(error)      ? "FILE_NOT_FOUND"
                       : error->code == HP_ERROR_USAGE ? "INVALID_PARAMETERS"
                                                       : "CONNECTION_FAILED");
    HP_AUTO_FREE char *message = hp_word(wording, error->message),
                      *hint = hp_word(wording, error->hint);
    hp_json_add_string(failure, "message", message);
    if (*hint)
        hp_json_add_string(failure, "details", hint);
    return envelope;
}

#define FIGURE_KEYS                                                                                \
    "pid,process,runtimeSeconds,cpuPercent,cpuPercentOfRecorded,cpusUsed,scheduleCount,"           \
    "avgSliceMs,maxSliceMs,preemptedSeconds,blockedSeconds"

void hp_threads_write_csv(const cJSON *envelope, FILE *out)
{
    const cJSON *result = hp_json_get(envelope, "result"),
                *processes = hp_json_get(result, "processes");
    if (processes)
        hp_csv_write_rows(out, FIGURE_KEYS ",threadsCount", processes);
    else
        hp_csv_write_rows(out, "threadName,isMainThread,tid," FIGURE_KEYS,
                          hp_json_get(result, "threads"));
}
