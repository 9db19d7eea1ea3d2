#include "mcp/tools/uprof_report.h"

#include <inttypes.h>

#include "base/files.h"
#include "mcp/fit.h"
#include "mcp/tools/tools.h"
#include "report/figures.h"
#include "report/run/function.h"
#include "report/run/quality.h"
#include "report/text/csv.h"

enum {
    NAME_COLUMNS = 64
};

static const struct hp_selection *selection_of(const struct hp_reply *reply)
{
    return &((const struct hp_report *)reply->outcome.answer)->focus.selection;
}

void hp_uprof_note_cuts(struct hp_reply *reply)
{
    double top = hp_arg_number(&reply->call, &hp_param_top);
    HP_AUTO_VEC hp_thread_shares threads = hp_thread_shares_compute(selection_of(reply), false);
    HP_AUTO_VEC hp_module_shares modules = hp_module_shares_compute(selection_of(reply));
    if (top > 0 && threads.count > top)
        HP_PUSH(reply->cuts,
                hp_format("the run has %zu threads; get_hotspots with group_by thread gives more",
                          threads.count));
    if (top > 0 && modules.count > top)
        HP_PUSH(reply->cuts,
                hp_format("the run has %zu modules; get_hotspots with group_by module gives more",
                          modules.count));
}

// The caller frees `items` of these two.
static hp_thread_shares threads_shown(const struct hp_selection *selection, bool by_process,
                                      struct hp_view *view)
{
    hp_thread_shares shares = hp_thread_shares_compute(selection, by_process);
    shares.count = hp_view_rows(view, by_process ? "processes" : "threads", shares.count, SIZE_MAX);
    return shares;
}

static hp_module_shares modules_shown(const struct hp_selection *selection, struct hp_view *view)
{
    hp_module_shares shares = hp_module_shares_compute(selection);
    shares.count = hp_view_rows(view, "modules", shares.count, SIZE_MAX);
    return shares;
}
void hp_uprof_add_tables(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    const struct hp_selection *selection = selection_of(reply);
    HP_AUTO_VEC hp_thread_shares shares = threads_shown(selection, false, view);
    cJSON *rows = hp_json_add_array(data, "threads");
    HP_EACH (share, shares) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", share->thread->name);
        hp_json_add_number(row, "tid", share->thread->tid);
        hp_add_share(row, "self_pct", "self_seconds", &selection->account, share->weight);
    }
    HP_AUTO_VEC hp_module_shares modules = modules_shown(selection, view);
    rows = hp_json_add_array(data, "modules");
    HP_EACH (share, modules) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", selection->profile->modules.items[share->module].name);
        hp_add_share(row, "self_pct", "self_seconds", &selection->account, share->weight);
    }
}

// uProf quotes every string, and not only those that need it.
static HP_PRINTF(3) void write_string(FILE *out, const char *ending, const char *format, ...)
{
    HP_AUTO_FREE char *text = HP_WITH_ARGUMENTS(hp_vformat, format),
                      *cell = hp_csv_cell(text, true);
    fprintf(out, "%s%s", cell, ending);
}

static void write_number(FILE *out, const char *ending, int decimals, double value)
{
    if (!isnan(value))
        fprintf(out, "%.*f", decimals, value);
    fputs(ending, out);
}

// A file has the whole name.
static void write_name(const struct hp_view *view, const char *ending, const char *name)
{
    HP_AUTO_FREE char *shown =
        view->has_lead && strchr(name, '<') ? hp_short_name(name, NAME_COLUMNS) : hp_strdup(name);
    write_string(view->out, ending, "%s", shown);
}

// Seconds, or the count of an event that is no time.
static void write_amount(FILE *out, const char *ending, const struct hp_selection *selection,
                         double weight)
{
    double unit = selection->account.seconds_per_weight;
    write_number(out, ending, isnan(unit) ? 0 : 4, isnan(unit) ? weight : weight * unit);
}

static void write_property(struct hp_view *view, const char *title, const char *text)
{
    if (!text)
        return;
    fprintf(view->out, "%s:,", title);
    write_string(view->out, "\n", "%s", text);
}

static void write_opening_blocks(const struct hp_reply *reply, struct hp_view *view)
{
    const struct hp_selection *selection = selection_of(reply);
    const struct hp_run *run = selection->run;
    FILE *out = view->out;
    fputs("EXECUTION\n", out);
    write_property(view, "Finding", view->has_lead ? NULL : reply->finding);
    write_property(view, "Command Line", run->command);
    write_property(view, "Report File", hp_json_string(reply->extra, "report_path"));

    fprintf(out, "\nPROFILE DETAILS\nProfile Duration:,\"%.3f seconds\"\n", run->wall_seconds);
    if (run->repeats.count)
        fprintf(out, "Repeats:,%zu\n", run->repeats.count);
    fputs("\nMONITORED EVENTS\nName,Frequency (Hz),Samples\n", out);
    for (uint32_t event = 0; event < run->profile->events.count; event++) {
        HP_SCOPED(hp_selection_deinit)
        struct hp_selection each = hp_select(run, (struct hp_choice){.event = event});
        write_string(out, ",", "%s", each.event->name);
        fprintf(out, "%u,%" PRIu64 "\n", run->rate_hz, each.account.samples);
    }

    fputs("\nAPPLICATION PERFORMANCE SNAPSHOT\nCPU Time (seconds):,", out);
    write_number(out, "\n", 4, run->cpu_seconds);
    struct hp_gaps gaps = hp_gaps_of(selection);
    for (size_t i = 0; i < HP_COUNT(gaps.each); i++)
        fprintf(out, "%s:,%.2f\n", gaps.each[i].key, gaps.each[i].pct);
    if (!run->topdown)
        return;
    HP_EACH (metric, run->topdown->trees.items[0].metrics) {
        write_string(out, ",", "%s (%s):", metric->path, metric->unit);
        write_number(out, "\n", 2, metric->value);
    }
}
static void open_table(const struct hp_view *view, const struct hp_selection *selection,
                       const char *kind, size_t count, const char *columns)
{
    bool is_time = !isnan(selection->account.seconds_per_weight);
    const char *event = is_time ? "CPU_TIME" : selection->event->name;
    fputc('\n', view->out);
    write_string(view->out, "\n", "%.0f HOTTEST %s (Sort Event - %s)",
                 view->top > 0 ? view->top : count, kind, event);
    fputs(columns, view->out);
    write_string(view->out, is_time ? " (seconds)" : " (count)", "%s", event);
    if (hp_equal(kind, "FUNCTIONS"))
        fputs(is_time ? ",Inclusive Time (seconds),Module" : ",Inclusive Count,Module", view->out);
    fputc('\n', view->out);
}
static void write_tables(const struct hp_selection *selection, const hp_hotspots *functions,
                         struct hp_view *view)
{
    const struct hp_profile *profile = selection->profile;
    FILE *out = view->out;
    open_table(view, selection, "FUNCTIONS", functions->count, "FUNCTION,");
    HP_EACH (hot, *functions) {
        write_name(view, ",", hp_function_name(profile, hot->function));
        write_amount(out, ",", selection, hot->self_weight);
        write_amount(out, ",", selection, hot->total_weight);
        write_string(out, "\n", "%s", hp_module_name(profile, hot->function));
    }
    HP_AUTO_VEC hp_thread_shares processes = threads_shown(selection, true, view),
                                 threads = threads_shown(selection, false, view);
    open_table(view, selection, "PROCESSES", processes.count, "PROCESS,");
    HP_EACH (share, processes) {
        write_string(out, ",", "%s (PID:%u)", share->thread->process_name, share->thread->pid);
        write_amount(out, "\n", selection, share->weight);
    }
    HP_AUTO_VEC hp_module_shares modules = modules_shown(selection, view);
    open_table(view, selection, "MODULES", modules.count, "MODULE,");
    HP_EACH (share, modules) {
        write_string(out, ",", "%s", profile->modules.items[share->module].name);
        write_amount(out, "\n", selection, share->weight);
    }
    open_table(view, selection, "THREADS", threads.count, "THREAD,THREAD ID,");
    HP_EACH (share, threads) {
        write_string(out, ",", "%s", share->thread->name);
        write_number(out, ",", 0, share->thread->tid);
        write_amount(out, "\n", selection, share->weight);
    }
}

static void write_own_blocks(const struct hp_report *report, const hp_hotspots *functions,
                             struct hp_view *view)
{
    const struct hp_selection *selection = &report->focus.selection;
    FILE *out = view->out;
    fputs("\nWHERE THOSE FUNCTIONS ARE HOT\nRank,Self (%),Total (%),Source,Line,Main Caller\n",
          out);
    HP_EACH (hot, *functions) {
        fprintf(out, "%td,%.2f,%.2f,", hot - functions->items + 1,
                hp_account_pct(&selection->account, hot->self_weight),
                hp_account_pct(&selection->account, hot->total_weight));
        write_string(out, ",", "%s",
                     !hot->hot_line   ? ""
                     : view->has_lead ? hp_basename(hot->hot_file)
                                      : hot->hot_file);
        write_number(out, ",", 0, hot->hot_line ? hot->hot_line : NAN);
        write_name(view, "\n",
                   hot->own_caller == HP_NO_FUNCTION
                       ? ""
                       : hp_function_name(selection->profile, hot->own_caller));
    }
    fputs("\nHEAVIEST CALL PATH\nStep,Total (%)\n", out);
    const hp_hot_path *path = &report->hot_path;
    HP_AUTO_FREE bool *kept = hp_tool_path_outline(report, view);
    bool has_begun = false;
    for (size_t i = 0; i < path->count; i++) {
        if (!kept[i])
            continue;
        if (has_begun && !kept[i - 1])
            fputs("\"…\",\n", out);
        has_begun = true;
        write_name(view, ",", path->items[i].name);
        write_number(out, "\n", 2, hp_account_pct(&selection->account, path->items[i].weight));
    }
    fprintf(out, "\nNOTES\nRun ID: %s\n", report->run->id);
    HP_EACH (note, report->answer.notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &view->wording);
        write_property(view, "Warning", sentence);
    }
}
static void write_csv(const struct hp_reply *reply, struct hp_view *view)
{
    const struct hp_report *report = (const struct hp_report *)reply->outcome.answer;
    hp_hotspots functions = report->functions;
    functions.count = hp_report_function_rows(report, view);
    write_opening_blocks(reply, view);
    write_tables(selection_of(reply), &functions, view);
    write_own_blocks(report, &functions, view);
    hp_tool_write_closing(reply, view, write_property);
}

void hp_uprof_write_report(const struct hp_reply *reply, struct hp_view *view)
{
    hp_print(view, "%s\n", reply->finding);
    double top = view->top;
    view->top = NAN; // top_n is for uProf's tables
    hp_report_write_causes((const struct hp_report *)reply->outcome.answer, view);
    view->top = top;
    hp_print(view, "\n");
    write_csv(reply, view);
}

char *hp_uprof_file(const struct hp_reply *reply)
{
    char *text = NULL;
    size_t size;
    struct hp_view view = hp_reply_view(reply);
    view.has_lead = false;
    view.out = hp_allocated(open_memstream(&text, &size));
    write_csv(reply, &view);
    fclose(view.out);
    return text;
}
