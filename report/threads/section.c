// The part of a report that is about threads.
#include <math.h>

#include "base/text.h"
#include "report/run/report.h"
#include "report/text/csv.h"
#include "report/text/style.h"
#include "report/threads/findings.h"

enum {
    DECIMALS = 2
};

static void add_thread(const struct hp_utilisation *utilisation, const struct hp_thread_use *thread,
                       cJSON *row)
{
    const struct hp_process_use *process = hp_utilisation_process(utilisation, thread);
    hp_json_add_string(row, "name", thread->name);
    hp_json_add_number(row, "tid", thread->tid);
    hp_json_add_number(row, "pid", process ? process->pid : NAN);
    hp_json_add_string(row, "process", process ? process->name : NULL);
    hp_json_add_bool(row, "is_main", process && process->pid == thread->tid);
    hp_json_add_number(row, "run_seconds", thread->run_ns / 1e9);
    hp_json_add_rounded(row, "cpu_pct", 100.0 * thread->run_ns / utilisation->window_ns, DECIMALS);
    hp_json_add_number(row, "cpus_used", thread->cpus.count);
    hp_json_add_number(row, "times_scheduled", thread->slices);
    hp_json_add_rounded(row, "mean_slice_seconds",
                        thread->run_ns / 1e9 / (thread->slices - thread->open_slices), 9);
    hp_json_add_number(row, "longest_slice_seconds", thread->longest_ns / 1e9);
    hp_json_add_number(row, "preempted_seconds", thread->preempted_ns / 1e9);
    hp_json_add_number(row, "blocked_seconds", thread->blocked_ns / 1e9);
}

static void add_threads(const struct hp_call *call, const struct hp_utilisation *utilisation,
                        cJSON *section)
{
    double top = hp_json_number(call->args, hp_param_top.name);
    size_t count = 0;
    cJSON *rows = hp_json_add_array(section, "threads");
    HP_EACH (thread, utilisation->threads)
        if (thread->tid && (++count <= top || !(top > 0)))
            add_thread(utilisation, thread, hp_json_add_object(rows, NULL));
    hp_json_add_number(section, "thread_count", count);
}

static void add_frequencies(const struct hp_utilisation *utilisation, cJSON *section)
{
    cJSON *rows =
        hp_json_add(section, "frequency",
                    utilisation->frequencies.count ? cJSON_CreateArray() : cJSON_CreateNull());
    HP_EACH (frequency, utilisation->frequencies) {
        if (!frequency->readings)
            continue;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_number(row, "cpu", frequency - utilisation->frequencies.items);
        hp_json_add_rounded(row, "mean_khz", hp_frequency_mean_khz(frequency), 0);
        hp_json_add_number(row, "least_khz", frequency->least_khz);
        hp_json_add_number(row, "greatest_khz", frequency->greatest_khz);
    }
}

static void add_json(const struct hp_call *call, const struct hp_run *run, cJSON *report)
{
    HP_AUTO(hp_utilisation) struct hp_utilisation *utilisation = hp_utilisation_load(run);
    if (!utilisation)
        return;
    cJSON *section = hp_json_add_object(report, "utilisation");
    double run_seconds = hp_utilisation_run_seconds(utilisation);
    hp_json_add_number(section, "window_seconds", utilisation->window_ns / 1e9);
    hp_json_add_number(section, "recorded_seconds", utilisation->recorded_ns / 1e9);
    hp_json_add_number(section, "run_seconds", run_seconds);
    hp_json_add_rounded(section, "parallelism", run_seconds * 1e9 / utilisation->recorded_ns,
                        DECIMALS);
    hp_json_add_number(section, "cpu_count", utilisation->cpu_count);
    hp_json_add_number(section, "lost_records", utilisation->lost_events);
    cJSON *findings = hp_json_add_array(section, "findings");
    if (!run->system_wide) // they speak of one program
        hp_threads_add_findings(utilisation, findings);
    add_threads(call, utilisation, section);
    add_frequencies(utilisation, section);
}

static void write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *section = hp_json_get(view->data, "utilisation");
    const cJSON *findings = hp_json_get(section, "findings"), *finding;
    if (section && view->result->run && !view->result->run->profile)
        fprintf(out, "\n%.0f threads kept %.2f of %.0f CPUs busy; `hotprof threads` lists them.\n",
                hp_json_number(section, "thread_count"), hp_json_number(section, "parallelism"),
                hp_json_number(section, "cpu_count"));
    if (cJSON_GetArraySize(findings))
        fputc('\n', out);
    cJSON_ArrayForEach (finding, findings)
        hp_write_wrapped(view, out, "", hp_json_text(finding, "text"));
}

static struct hp_error *write_csv(const struct hp_view *view, FILE *out)
{
    hp_csv_write_rows(out,
                      "name,tid,pid,process,is_main,run_seconds,cpu_pct,cpus_used,times_scheduled,"
                      "mean_slice_seconds,longest_slice_seconds,preempted_seconds,blocked_seconds",
                      hp_json_get(hp_json_get(view->data, "utilisation"), "threads"));
    return NULL;
}

static const struct hp_report_section threads_section = {
    .order = 10, .add_json = add_json, .write_text = write_text};
HP_REGISTER(hp_report_section, threads_section)

static const struct hp_section_table threads_table = {"utilisation", write_csv};
HP_REGISTER(hp_section_table, threads_table)
