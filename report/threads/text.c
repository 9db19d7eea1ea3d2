#include "report/threads/text.h"

#include <math.h>

#include "base/text.h"
#include "report/text/csv.h"
#include "report/text/table.h"

enum {
    FIGURES_WIDTH = 84,
    LEAST_NAME_WIDTH = 16
};

static void write_heading(const struct hp_view *view, const cJSON *result, FILE *out)
{
    const cJSON *summary = hp_json_get(result, "summary");
    const cJSON *recording = hp_json_get(result, "recording");
    double count = hp_json_number(summary, "threadsCount");
    HP_AUTO_FREE char *source = hp_text_elide(hp_json_text(recording, "source"),
                                              HP_MAX(view->width - 30, LEAST_NAME_WIDTH));
    hp_ink_printf(view, out, HP_INK_BOLD, "%s", source);
    fprintf(out, ": %s on %.0f CPUs", hp_seconds(hp_json_number(recording, "traceSeconds")).text,
            hp_json_number(recording, "cpuCount"));
    if (hp_json_number(recording, "recordedPercent") < 99.5)
        fprintf(out, ", scheduling recorded for %.0f%% of it",
                hp_json_number(recording, "recordedPercent"));
    fprintf(out, "\n%.0f thread%s", count, count == 1 ? "" : "s");
    if (hp_json_string(result, "processName"))
        fprintf(out, " of '%s'", hp_json_text(result, "processName"));
    fprintf(out, " ran for %s, %.1f%% of one CPU\n",
            hp_seconds(fmax(hp_json_number(summary, "runtimeSecondsTotal"), 0)).text,
            fmax(hp_json_number(summary, "cpuPercentOfTrace"), 0));
}

static void add_time(struct hp_table *table, const cJSON *row, const char *key, double per_second)
{
    hp_table_add(table, HP_INK_PLAIN, "%s",
                 hp_seconds(fmax(hp_json_number(row, key) / per_second, 0)).text);
}

static void add_count(struct hp_table *table, const cJSON *row, const char *key)
{
    double count = hp_json_number(row, key);
    if (isnan(count))
        hp_table_add(table, HP_INK_DIM, "-");
    else
        hp_table_add(table, HP_INK_PLAIN, "%.0f", count);
}

static void add_row(struct hp_table *table, const cJSON *row, bool by_process, int name_width)
{
    const char *name = hp_json_string(row, by_process ? "process" : "threadName");
    HP_AUTO_FREE char *short_name = hp_text_elide(name ? name : "(unnamed)", name_width);
    hp_table_add(table, name ? HP_INK_PLAIN : HP_INK_DIM, "%s%s", short_name,
                 hp_json_bool(row, "isMainThread") ? " (main)" : "");
    add_count(table, row, by_process ? "threadsCount" : "tid");
    add_count(table, row, "pid");
    add_time(table, row, "runtimeSeconds", 1);
    hp_table_add(table, HP_INK_PLAIN, "%.1f%%", fmax(hp_json_number(row, "cpuPercent"), 0));
    add_count(table, row, "cpusUsed");
    add_count(table, row, "scheduleCount");
    add_time(table, row, "avgSliceMs", 1e3);
    add_time(table, row, "maxSliceMs", 1e3);
    add_time(table, row, "preemptedSeconds", 1);
    add_time(table, row, "blockedSeconds", 1);
}

static void write_rows(const struct hp_view *view, const cJSON *result, FILE *out)
{
    bool by_process = hp_json_get(result, "processes");
    const cJSON *rows = hp_json_get(result, by_process ? "processes" : "threads"), *row;
    if (!cJSON_GetArraySize(rows))
        return;
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrrrrrrrrrr"};
    hp_table_add_titles(&table, by_process ? "process|threads" : "thread|tid");
    hp_table_add_titles(&table, "pid|run|share|CPUs|slices|mean|longest|preempted|blocked");
    cJSON_ArrayForEach (row, rows)
        add_row(&table, row, by_process, HP_MAX(view->width - FIGURES_WIDTH, 2 * LEAST_NAME_WIDTH));
    fputc('\n', out);
    hp_table_write(&table, view, out);
    double more = hp_json_number(hp_json_get(result, "summary"),
                                 by_process ? "processesCount" : "threadsCount") -
                  cJSON_GetArraySize(rows);
    if (more > 0)
        hp_ink_printf(view, out, HP_INK_DIM, "  and %.0f more; --top 0 shows all\n", more);
}

static void write_frequency(const struct hp_view *view, const cJSON *frequency, FILE *out)
{
    static const char *const keys[] = {"timeWeightedKHz", "minKHz", "maxKHz"};
    if (!cJSON_IsObject(frequency))
        return;
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "rrrr"};
    hp_table_add_titles(&table, "CPU|mean MHz|least|greatest");
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(frequency, "perCpu")) {
        add_count(&table, row, "cpu");
        for (size_t i = 0; i < HP_COUNT(keys); i++)
            hp_table_add(&table, HP_INK_PLAIN, "%.0f", hp_json_number(row, keys[i]) / 1e3);
    }
    fputc('\n', out);
    hp_table_write(&table, view, out);
}

struct hp_error *hp_threads_write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *result = hp_json_get(view->data, "result");
    const cJSON *warnings = hp_json_get(result, "warnings");
    write_heading(view, result, out);
    write_rows(view, result, out);
    write_frequency(view, hp_json_get(result, "frequency"), out);
    if (cJSON_GetArraySize(warnings))
        fputc('\n', out);
    hp_write_warnings(view, out, warnings);
    return NULL;
}

#define FIGURE_KEYS                                                                                \
    "pid,process,runtimeSeconds,cpuPercent,cpuPercentOfRecorded,cpusUsed,scheduleCount,"           \
    "avgSliceMs,maxSliceMs,preemptedSeconds,blockedSeconds"

struct hp_error *hp_threads_write_csv(const struct hp_view *view, FILE *out)
{
    const cJSON *result = hp_json_get(view->data, "result");
    const cJSON *processes = hp_json_get(result, "processes");
    if (processes)
        hp_csv_write_rows(out, FIGURE_KEYS ",threadsCount", processes);
    else
        hp_csv_write_rows(out, "threadName,isMainThread,tid," FIGURE_KEYS,
                          hp_json_get(result, "threads"));
    return NULL;
}
