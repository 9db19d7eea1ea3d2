#include "mcp/tools/uprof_report.h"

#include <math.h>

#include "base/text.h"
#include "mcp/tools/params.h"
#include "mcp/tools/tool.h"
#include "report/run/drill.h"
#include "report/scope.h"
#include "report/text/csv.h"

#define SECONDS_TITLE "\"CPU_TIME\" (seconds)"

struct process {
    const cJSON *first_thread;
    double seconds, pct;
};

static int busiest_first(const void *left, const void *right)
{
    return HP_ORDER(((const struct process *)right)->pct, ((const struct process *)left)->pct);
}

static void add_processes(const cJSON *threads, size_t most, cJSON *rows)
{
    HP_AUTO_VEC HP_VEC(struct process) processes = {0};
    HP_SCOPED(hp_map_deinit) struct hp_map by_pid = {0};
    const cJSON *thread;
    cJSON_ArrayForEach (thread, threads) {
        uint64_t pid = hp_json_number(thread, "pid"), place = hp_map_get(&by_pid, pid, 0);
        struct process own = {thread, hp_json_number(thread, "self_seconds"),
                              hp_json_number(thread, "self_pct")};
        if (!place || place > processes.count) {
            hp_map_put(&by_pid, pid, 0, HP_PUSH(processes, own) + 1);
        } else {
            processes.items[place - 1].seconds += own.seconds;
            processes.items[place - 1].pct += own.pct;
        }
    }
    HP_SORT(processes, busiest_first);
    for (size_t i = 0; i < HP_MIN(processes.count, most); i++) {
        cJSON *row = hp_json_add_object(rows, NULL);
        const struct process *process = &processes.items[i];
        hp_json_add_string(row, "name", hp_json_text(process->first_thread, "process"));
        hp_json_add_number(row, "pid", hp_json_number(process->first_thread, "pid"));
        hp_json_add_rounded(row, "self_seconds", process->seconds, 6);
    }
}

static void keep_first(struct hp_result *result, const char *key, const char *group, int most)
{
    cJSON *rows = hp_json_get(result->data, key);
    int count = cJSON_GetArraySize(rows);
    for (int i = count; i > most; i--)
        cJSON_Delete(cJSON_DetachItemViaPointer(rows, rows->child->prev));
    if (count > most)
        hp_tool_note_cut(result, "the run has %d %s; get_hotspots with group_by %s gives more",
                         count, key, group);
}

struct hp_error *hp_uprof_add_tables(struct hp_result *result, int most_rows)
{
    HP_AUTO(cJSON) cJSON *args = hp_allocated(cJSON_CreateObject());
    HP_AUTO(cJSON) cJSON *report = hp_allocated(cJSON_CreateObject());
    hp_json_add_string(args, hp_param_by.name, "thread");
    struct hp_call call = {.args = args, .format = HP_FORMAT_JSON};
    HP_SCOPED(hp_report_selection_deinit) struct hp_selection selection = {0};
    HP_TRY(hp_report_select(&call, result->run, &selection));
    struct hp_account account = hp_selection_account(&selection);
    hp_drill_add(&call, &selection, &account, NULL, report);

    most_rows = most_rows ? most_rows : INT32_MAX;
    cJSON *threads = cJSON_DetachItemFromObjectCaseSensitive(report, "by_thread"), *row;
    add_processes(threads, most_rows, hp_json_add_array(result->data, "processes"));
    hp_json_add(result->data, "threads", threads);
    keep_first(result, "threads", "thread", most_rows);
    keep_first(result, "modules", "module", most_rows);
    cJSON_ArrayForEach (row, threads)
        hp_tool_keep_only(row, " name tid self_seconds ");
    cJSON_ArrayForEach (row, hp_json_get(result->data, "modules"))
        hp_tool_keep_only(row, " name self_pct self_seconds ");
    return NULL;
}

// uProf quotes every string, and not only those that need it.
static HP_PRINTF(3) void write_string(FILE *out, const char *ending, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    HP_AUTO_FREE char *text = hp_vformat(format, arguments), *cell = NULL;
    va_end(arguments);
    size_t size;
    struct hp_csv csv = {.out = hp_allocated(open_memstream(&cell, &size))};
    hp_csv_text(&csv, text);
    fclose(csv.out);
    fprintf(out, *cell == '"' ? "%s%s" : "\"%s\"%s", cell, ending);
}

static void write_number(FILE *out, const char *ending, int decimals, const cJSON *row,
                         const char *key)
{
    if (!isnan(hp_json_number(row, key)))
        fprintf(out, "%.*f", decimals, hp_json_number(row, key));
    fputs(ending, out);
}

static void write_property(FILE *out, const char *title, const char *text)
{
    if (!text)
        return;
    fprintf(out, "%s:,", title);
    write_string(out, "\n", "%s", text);
}

static void write_opening_blocks(const cJSON *report, FILE *out)
{
    fputs("EXECUTION\n", out);
    write_property(out, "Finding", hp_json_string(report, "finding"));
    write_property(out, "Command Line", hp_json_string(report, "command"));
    write_property(out, "Report File", hp_json_string(report, "report_path"));

    fprintf(out, "\nPROFILE DETAILS\nProfile Duration:,\"%.3f seconds\"\n",
            hp_json_number(report, "wall_seconds"));
    if (hp_json_get(report, "repeats"))
        fprintf(out, "Repeats:,%.0f\n", hp_json_number(hp_json_get(report, "repeats"), "count"));
    fputs("\nMONITORED EVENTS\nName,Frequency (Hz),Samples\n", out);
    write_string(out, ",", "%s", hp_json_text(report, "event"));
    write_number(out, ",", 0, report, "frequency");
    write_number(out, "\n", 0, report, "samples");

    fputs("\nAPPLICATION PERFORMANCE SNAPSHOT\nCPU Time (seconds):,", out);
    write_number(out, "\n", 4, report, "cpu_seconds");
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(report, "quality"))
        if (cJSON_IsNumber(row))
            fprintf(out, "%s:,%.2f\n", row->string, row->valuedouble);
    cJSON_ArrayForEach (row, hp_json_get(hp_json_get(report, "topdown"), "metrics")) {
        write_string(out, ",", "%s (%s):", hp_json_text(row, "path"), hp_json_text(row, "unit"));
        write_number(out, "\n", 2, row, "value");
    }
}

// Returns the table's rows.
static const cJSON *open_table(const struct hp_view *view, FILE *out, const char *kind,
                               const char *key, const char *header)
{
    const cJSON *rows = hp_json_get(view->data, key);
    int top = hp_json_number(view->call->args, hp_tool_param_top.name);
    fprintf(out, "\n\"%d HOTTEST %s (Sort Event - CPU_TIME)\"\n%s\n",
            top ? top : cJSON_GetArraySize(rows), kind, header);
    return rows;
}

static void write_tables(const struct hp_view *view, FILE *out)
{
    const cJSON *row,
        *rows = open_table(view, out, "FUNCTIONS", "functions",
                           "FUNCTION," SECONDS_TITLE ",Inclusive Time (seconds),Module");
    cJSON_ArrayForEach (row, rows) {
        write_string(out, ",", "%s", hp_json_text(row, "name"));
        write_number(out, ",", 4, row, "self_seconds");
        write_number(out, ",", 4, row, "total_seconds");
        write_string(out, "\n", "%s", hp_json_text(row, "module"));
    }
    rows = open_table(view, out, "PROCESSES", "processes", "PROCESS," SECONDS_TITLE);
    cJSON_ArrayForEach (row, rows) {
        write_string(out, ",", "%s (PID:%.0f)", hp_json_text(row, "name"),
                     hp_json_number(row, "pid"));
        write_number(out, "\n", 4, row, "self_seconds");
    }
    rows = open_table(view, out, "MODULES", "modules", "MODULE," SECONDS_TITLE);
    cJSON_ArrayForEach (row, rows) {
        write_string(out, ",", "%s", hp_json_text(row, "name"));
        write_number(out, "\n", 4, row, "self_seconds");
    }
    rows = open_table(view, out, "THREADS", "threads", "THREAD,THREAD ID," SECONDS_TITLE);
    cJSON_ArrayForEach (row, rows) {
        write_string(out, ",", "%s", hp_json_text(row, "name"));
        write_number(out, ",", 0, row, "tid");
        write_number(out, "\n", 4, row, "self_seconds");
    }
}

static void write_own_blocks(const cJSON *report, FILE *out)
{
    fputs("\nWHERE THOSE FUNCTIONS ARE HOT\nRank,Self (%),Total (%),Source,Line,Main Caller\n",
          out);
    int rank = 0;
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(report, "functions")) {
        fprintf(out, "%d,", ++rank);
        write_number(out, ",", 2, row, "self_pct");
        write_number(out, ",", 2, row, "total_pct");
        write_string(out, ",", "%s", hp_json_text(row, "file"));
        write_number(out, ",", 0, row, "line");
        write_string(out, "\n", "%s", hp_json_text(hp_json_get(row, "own_caller"), "name"));
    }
    fputs("\nHEAVIEST CALL PATH\nStep,Total (%)\n", out);
    cJSON_ArrayForEach (row, hp_json_get(report, "hot_path")) {
        write_string(out, ",", "%s", hp_json_text(row, "name"));
        write_number(out, "\n", 2, row, "total_pct");
    }
    fprintf(out, "\nNOTES\nRun ID: %s\n", hp_json_text(report, "run_id"));
    cJSON_ArrayForEach (row, hp_json_get(report, "warnings"))
        write_property(out, "Warning", row->valuestring);
    cJSON_ArrayForEach (row, hp_json_get(report, "cut"))
        write_property(out, "Cut", row->valuestring);
    write_property(out, "Next", hp_json_string(report, "next"));
}

struct hp_error *hp_uprof_write_report(const struct hp_view *view, FILE *out)
{
    write_opening_blocks(view->data, out);
    write_tables(view, out);
    write_own_blocks(view->data, out);
    return NULL;
}
