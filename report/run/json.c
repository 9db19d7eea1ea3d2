// The report as JSON, and the part of that which CSV holds.
#include "report/bench/results.h"
#include "report/figures.h"
#include "report/run/function.h"
#include "report/run/own_code.h"
#include "report/run/processes.h"
#include "report/run/quality.h"
#include "report/run/report.h"
#include "report/text/csv.h"
#include "report/threads/overview.h"
#include "report/topdown/chart.h"
#include "report/topdown/counted.h"
#include "report/waits/waits.h"

static void add_modules(const struct hp_selection *selection, const hp_module_shares *shares,
                        size_t count, cJSON *object)
{
    cJSON *rows = hp_json_add_array(object, "modules");
    for (const struct hp_module_share *share = shares->items; share < shares->items + count;
         share++) {
        const struct hp_module *module = &selection->profile->modules.items[share->module];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", module->name);
        hp_json_add_string(row, "path", module->path);
        hp_json_add_number(row, "samples", share->samples);
        hp_add_share(row, "self_pct", "self_seconds", &selection->account, share->weight);
    }
}

static void add_events(const struct hp_selection *selection, cJSON *rows)
{
    struct hp_choice choice = selection->choice;
    size_t count = selection->profile->events.count;
    for (choice.event = 0; choice.event < count; choice.event++) {
        HP_SCOPED(hp_selection_deinit) struct hp_selection each = hp_select(selection->run, choice);
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", each.event->name);
        hp_json_add_number(row, "samples", each.account.samples);
        if (count > 1) {
            HP_AUTO_VEC hp_module_shares shares = hp_module_shares_compute(&each);
            add_modules(&each, &shares, shares.count, row);
        }
    }
}

static void add_function(const struct hp_profile *profile, const struct hp_account *account,
                         const struct hp_hotspot *hot, cJSON *row)
{
    hp_add_identity(row, profile, hot->function);
    hp_add_place(row, hot->hot_file, hot->hot_line);
    hp_add_share(row, "self_pct", "self_seconds", account, hot->self_weight);
    hp_add_share(row, "total_pct", "total_seconds", account, hot->total_weight);
    hp_json_add_number(row, "self_samples", hot->self_samples);
    if (hot->own_caller != HP_NO_FUNCTION) {
        cJSON *caller = hp_json_add_object(row, "own_caller");
        hp_json_add_string(caller, "name", profile->functions.items[hot->own_caller].name);
        hp_add_share(caller, "pct", "seconds", account, hot->own_caller_weight);
    }
}

// In pre-order and flat, since stacks can be deeper than JSON readers allow.
static void add_tree(const struct hp_report *report, struct hp_view *view, cJSON *rows)
{
    const struct hp_selection *selection = &report->focus.selection;
    HP_AUTO_FREE bool *kept = hp_view_prune(view, "call_tree", &report->branches);
    for (size_t i = 0; i < report->tree_rows.count; i++) {
        if (!kept[i])
            continue;
        const struct hp_call_node *node = &report->tree.items[report->tree_rows.items[i]];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_number(row, "depth", report->branches.items[i].depth);
        hp_add_function_name(row, selection->profile, node->function);
        hp_add_share(row, "total_pct", "total_seconds", &selection->account, node->total_weight);
        hp_add_share(row, "self_pct", "self_seconds", &selection->account, node->self_weight);
    }
}

static void add_threads(const struct hp_selection *selection, struct hp_view *view, cJSON *rows)
{
    HP_AUTO_VEC hp_thread_shares shares = hp_thread_shares_compute(selection, false);
    shares.count = hp_view_rows(view, "by_thread", shares.count, HP_SCREENFUL_OF_ROWS);
    HP_EACH (share, shares) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", share->thread->name);
        hp_json_add_number(row, "tid", share->thread->tid);
        hp_json_add_number(row, "pid", share->thread->pid);
        hp_json_add_string(row, "process", share->thread->process_name);
        hp_json_add_number(row, "samples", share->samples);
        hp_add_share(row, "self_pct", "self_seconds", &selection->account, share->weight);
    }
}

static void add_places(const struct hp_report *report, struct hp_view *view, cJSON *json)
{
    const struct hp_selection *selection = &report->focus.selection;
    const char *key = report->options.by == HP_BY_FILE ? "by_file" : "by_line";
    cJSON *rows = hp_json_add_array(json, key);
    hp_spots shown = report->places;
    shown.count = hp_view_rows(view, key, shown.count, HP_SCREENFUL_OF_ROWS);
    HP_EACH (spot, shown) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "file", *spot->file ? spot->file : NULL);
        if (report->options.by == HP_BY_LINE)
            hp_json_add_number(row, "line", spot->line ? spot->line : NAN);
        hp_json_add_string(row, "module",
                           *spot->file ? NULL
                                       : selection->profile->modules.items[spot->module].name);
        hp_add_share(row, "self_pct", "self_seconds", &selection->account, spot->self_weight);
        hp_add_share(row, "total_pct", "total_seconds", &selection->account, spot->total_weight);
        hp_json_add_number(row, "self_samples", spot->self_samples);
    }
}

static void add_profile(const struct hp_report *report, struct hp_view *view, cJSON *json)
{
    const struct hp_selection *selection = &report->focus.selection;
    cJSON *quality = hp_json_add_object(json, "quality");
    struct hp_gaps gaps = hp_gaps_of(selection);
    for (const struct hp_gap *gap = gaps.each; gap < gaps.each + HP_COUNT(gaps.each); gap++)
        hp_json_add_rounded(quality, gap->key, gap->pct, HP_PCT_DECIMALS);
    add_events(selection, hp_json_get(json, "events"));
    HP_AUTO_VEC hp_module_shares modules = hp_report_modules(report);
    bool by_module = report->options.by == HP_BY_MODULE;
    add_modules(selection, &modules,
                by_module ? hp_view_wanted(view, modules.count, HP_SCREENFUL_OF_ROWS)
                          : modules.count,
                json);
    hp_focus_add_json(&report->focus, json);
    hp_attribution_add_json(selection, json);
    if (report->focus.scope.function) {
        cJSON *function = hp_json_add_object(json, "function");
        hp_function_add_json(&report->focus, &report->calls, function);
        hp_edges_add_json(selection, &report->calls, view, function);
    }
    if (report->options.with_tree)
        add_tree(report, view, hp_json_add_array(json, "call_tree"));
    if (report->options.by == HP_BY_THREAD)
        add_threads(&report->through, view, hp_json_add_array(json, "by_thread"));
    if (report->options.by == HP_BY_FILE || report->options.by == HP_BY_LINE)
        add_places(report, view, json);
    hp_json_add_string(json, "by", hp_row_names[report->options.by]);

    cJSON *rows = hp_json_get(json, "hot_path");
    HP_EACH (step, report->hot_path) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", step->name);
        hp_add_share(row, "total_pct", "total_seconds", &selection->account, step->weight);
        hp_json_add_bool(row, "own", step->is_own);
    }
    rows = hp_json_get(json, "functions");
    for (size_t i = 0, count = hp_report_function_rows(report, view); i < count; i++)
        add_function(selection->profile, &selection->account, &report->functions.items[i],
                     hp_json_add_object(rows, NULL));
    hp_slot_map_add_functions(report->slots, &report->functions, hp_json_get(json, "functions"));
    hp_memory_add_json(&report->memory, view, json);
}

static void add_repeats(const hp_repeats *repeats, cJSON *section)
{
    hp_json_add_number(section, "count", repeats->count);
    cJSON *cpu = hp_json_add_array(section, "cpu_seconds"),
          *wall = hp_json_add_array(section, "wall_seconds");
    HP_EACH (repeat, *repeats) {
        hp_json_add_rounded(cpu, NULL, repeat->cpu_seconds, HP_SECONDS_DECIMALS);
        hp_json_add_rounded(wall, NULL, repeat->wall_seconds, HP_SECONDS_DECIMALS);
    }
    hp_json_add_rounded(section, "cpu_seconds_stddev", hp_repeats_deviation(repeats, false),
                        HP_SECONDS_DECIMALS);
    hp_json_add_rounded(section, "wall_seconds_stddev", hp_repeats_deviation(repeats, true),
                        HP_SECONDS_DECIMALS);
}

void hp_report_add_json(const void *self, struct hp_view *view, cJSON *json)
{
    static const char *const lists[] = {"events", "modules", "hot_path", "functions"};
    const struct hp_report *report = self;
    const struct hp_run *run = report->run;
    const struct hp_selection *selection = &report->focus.selection;
    hp_json_add_string(json, "diagnosis", report->diagnosis.text);
    hp_json_add_string(json, "limited_by", report->diagnosis.limit);
    hp_json_add_string(json, "run_id", run->id);
    hp_json_add_bool(json, "stored", run->stored);
    hp_json_add_string(json, "command", run->command);
    hp_json_add(json, "labels", cJSON_Duplicate(run->labels, true));
    hp_add_ending(json, run);
    hp_json_add_string(json, "event", selection->run ? selection->event->name : NULL);
    hp_json_add_number(json, "frequency", run->rate_hz ? run->rate_hz : NAN);
    hp_json_add_number(json, "samples", selection->account.samples);
    hp_json_add_rounded(json, "cpu_seconds", report->cpu_seconds, HP_SECONDS_DECIMALS);
    hp_json_add_rounded(json, "wall_seconds", report->wall_seconds, HP_SECONDS_DECIMALS);
    hp_json_add(json, "quality", cJSON_CreateNull());
    hp_json_add_number(json, "function_count", report->functions.count);
    hp_own_code_add_json(&report->own_code, &report->through, view, json);
    if (report->run->waits)
        hp_waits_add_json(report->run, &report->waits, view, json);
    hp_findings_add_json(&report->findings, selection, view, json);
    for (size_t i = 0; i < HP_COUNT(lists); i++)
        hp_json_add_array(json, lists[i]);
    hp_processes_add_json(&report->processes, &report->through, view, json);
    hp_stretch_add_json(run, report->stretch, json);
    if (selection->run)
        add_profile(report, view, json);
    if (run->repeats.count)
        add_repeats(&run->repeats, hp_json_add_object(json, "repeats"));
    if (run->benchmarks)
        hp_benchmarks_add_json(run, view, json);
    if (report->utilisation)
        hp_utilisation_add_json(run, report->utilisation, &report->waits, view,
                                hp_json_add_object(json, "utilisation"));
    if (report->cores.count)
        hp_counted_add_json(run, &report->cores, view, hp_json_add_object(json, "topdown"));
}

static void write_calls_csv(const cJSON *function, FILE *out)
{
    static const char *const sides[][2] = {{"callers", "caller"}, {"callees", "callee"}};
    HP_AUTO(cJSON) cJSON *rows = hp_json_array();
    for (size_t i = 0; i < HP_COUNT(sides); i++) {
        HP_EACH_JSON (edge, hp_json_get(function, sides[i][0]))
            hp_json_add_string(hp_json_add(rows, NULL, cJSON_Duplicate(edge, true)), "relation",
                               sides[i][1]);
    }
    hp_csv_write_rows(out, "relation,name,module,file,line,share_pct,pct,seconds", rows);
}

static void add_metrics_of(const cJSON *tree, bool is_hybrid, cJSON *rows)
{
    HP_EACH_JSON (metric, hp_json_get(tree, "metrics")) {
        cJSON *row = hp_json_add(rows, NULL, cJSON_Duplicate(metric, true));
        if (is_hybrid)
            hp_json_add_string(row, "core", hp_json_text(tree, "pmu"));
    }
}

static void write_topdown_csv(const cJSON *topdown, FILE *out)
{
    HP_AUTO(cJSON) cJSON *rows = hp_json_array();
    const cJSON *others = hp_json_get(topdown, "other_cores");
    add_metrics_of(topdown, hp_json_first(others), rows);
    HP_EACH_JSON (tree, others)
        add_metrics_of(tree, true, rows);
    hp_topdown_write_csv(out, "name,path,level,value,unit,reason", rows);
}

void hp_report_write_csv(const cJSON *json, FILE *out)
{
    bool has_samples = hp_json_string(json, "event");
    if (!has_samples && hp_json_get(json, "benchmarks"))
        hp_benchmarks_write_csv(json, out);
    else if (!has_samples && hp_json_get(json, "topdown"))
        write_topdown_csv(hp_json_get(json, "topdown"), out);
    else if (!has_samples && hp_json_get(json, "utilisation"))
        hp_csv_write_rows(
            out,
            "name,tid,pid,process,is_main,run_seconds,cpu_pct,cpus_used,times_scheduled,mean_slice_"
            "seconds,longest_slice_seconds,preempted_seconds,blocked_seconds",
            hp_json_get(hp_json_get(json, "utilisation"), "threads"));

    else if (hp_json_get(json, "call_tree"))
        hp_csv_write_rows(out, "depth,name,module,self_pct,total_pct,self_seconds,total_seconds",
                          hp_json_get(json, "call_tree"));
    else if (hp_json_get(json, "by_thread"))
        hp_csv_write_rows(out, "name,tid,pid,process,self_pct,self_seconds,samples",
                          hp_json_get(json, "by_thread"));
    else if (hp_equal(hp_json_text(json, "by"), "module"))
        hp_csv_write_rows(out, "name,path,self_pct,self_seconds,samples",
                          hp_json_get(json, "modules"));
    else if (hp_equal(hp_json_text(json, "by"), "process"))
        hp_csv_write_rows(
            out, "name,pid,parent,start_seconds,end_seconds,cpu_seconds,self_pct,samples,command",
            hp_json_get(json, "processes"));
    else if (hp_json_get(json, "by_file"))
        hp_csv_write_rows(out,
                          "file,module,self_pct,total_pct,self_seconds,total_seconds,self_samples",
                          hp_json_get(json, "by_file"));
    else if (hp_json_get(json, "by_line"))
        hp_csv_write_rows(
            out, "file,line,module,self_pct,total_pct,self_seconds,total_seconds,self_samples",
            hp_json_get(json, "by_line"));
    else if (hp_json_get(json, "function"))
        write_calls_csv(hp_json_get(json, "function"), out);
    else
        hp_csv_write_rows(out,
                          "name,module,file,line,self_pct,total_pct,self_seconds,total_seconds,"
                          "self_samples,signature",
                          hp_json_get(json, "functions"));
}
