#include "mcp/tools/uprof_report.h"

#include <inttypes.h>

#include "mcp/tools/tools.h"
#include "report/figures.h"
#include "report/run/function.h"
#include "report/run/quality.h"
#include "report/text/csv.h"

#define SECONDS_TITLE "\"CPU_TIME\" (seconds)"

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
    for (int by_process = 1; by_process >= 0; by_process--) {
        HP_AUTO_VEC hp_thread_shares shares = threads_shown(selection, by_process, view);
        cJSON *rows = hp_json_add_array(data, by_process ? "processes" : "threads");
        HP_EACH (share, shares) {
            cJSON *row = hp_json_add_object(rows, NULL);
            hp_json_add_string(row, "name",
                               by_process ? share->thread->process_name : share->thread->name);
            hp_json_add_number(row, by_process ? "pid" : "tid",
                               by_process ? share->thread->pid : share->thread->tid);
            hp_json_add_rounded(row, "self_seconds",
                                share->weight * selection->account.seconds_per_weight,
                                HP_SECONDS_DECIMALS);
        }
    }
    HP_AUTO_VEC hp_module_shares modules = modules_shown(selection, view);
    cJSON *rows = hp_json_add_array(data, "modules");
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
    write_property(view, "Finding", reply->finding);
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

static void open_table(const struct hp_view *view, const char *kind, size_t count,
                       const char *header)
{
    fprintf(view->out, "\n\"%.0f HOTTEST %s (Sort Event - CPU_TIME)\"\n%s\n",
            view->top > 0 ? view->top : count, kind, header);
}

static void write_tables(const struct hp_selection *selection, const hp_hotspots *functions,
                         struct hp_view *view)
{
    const struct hp_profile *profile = selection->profile;
    double unit = selection->account.seconds_per_weight;
    FILE *out = view->out;
    open_table(view, "FUNCTIONS", functions->count,
               "FUNCTION," SECONDS_TITLE ",Inclusive Time (seconds),Module");
    HP_EACH (hot, *functions) {
        write_string(out, ",", "%s", hp_function_name(profile, hot->function));
        write_number(out, ",", 4, hot->self_weight * unit);
        write_number(out, ",", 4, hot->total_weight * unit);
        write_string(out, "\n", "%s", hp_module_name(profile, hot->function));
    }
    HP_AUTO_VEC hp_thread_shares processes = threads_shown(selection, true, view),
                                 threads = threads_shown(selection, false, view);
    open_table(view, "PROCESSES", processes.count, "PROCESS," SECONDS_TITLE);
    HP_EACH (share, processes) {
        write_string(out, ",", "%s (PID:%u)", share->thread->process_name, share->thread->pid);
        write_number(out, "\n", 4, share->weight * unit);
    }
    HP_AUTO_VEC hp_module_shares modules = modules_shown(selection, view);
    open_table(view, "MODULES", modules.count, "MODULE," SECONDS_TITLE);
    HP_EACH (share, modules) {
        write_string(out, ",", "%s", profile->modules.items[share->module].name);
        write_number(out, "\n", 4, share->weight * unit);
    }
    open_table(view, "THREADS", threads.count, "THREAD,THREAD ID," SECONDS_TITLE);
    HP_EACH (share, threads) {
        write_string(out, ",", "%s", share->thread->name);
        write_number(out, ",", 0, share->thread->tid);
        write_number(out, "\n", 4, share->weight * unit);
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
        write_string(out, ",", "%s", hot->hot_line ? hot->hot_file : "");
        write_number(out, ",", 0, hot->hot_line ? hot->hot_line : NAN);
        write_string(out, "\n", "%s",
                     hot->own_caller == HP_NO_FUNCTION
                         ? ""
                         : hp_function_name(selection->profile, hot->own_caller));
    }
    fputs("\nHEAVIEST CALL PATH\nStep,Total (%)\n", out);
    const hp_hot_path *path = &report->hot_path;
    for (size_t i =
             path->count - hp_view_room(view, "hot_path", HP_MIN(path->count, HP_PATH_STEPS));
         i < path->count; i++) {
        write_string(out, ",", "%s", path->items[i].name);
        write_number(out, "\n", 2, hp_account_pct(&selection->account, path->items[i].weight));
    }
    fprintf(out, "\nNOTES\nRun ID: %s\n", report->run->id);
    HP_EACH (note, report->answer.notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &view->wording);
        write_property(view, "Warning", sentence);
    }
}

void hp_uprof_write_report(const struct hp_reply *reply, struct hp_view *view)
{
    const struct hp_report *report = (const struct hp_report *)reply->outcome.answer;
    hp_hotspots functions = report->functions;
    functions.count = hp_report_function_rows(report, view);
    write_opening_blocks(reply, view);
    write_tables(selection_of(reply), &functions, view);
    write_own_blocks(report, &functions, view);
    hp_tool_write_closing(reply, view, write_property);
}
