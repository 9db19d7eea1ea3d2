// The report in the formats that other programs read.
#include "report/export/folded.h"
#include "report/export/pprof.h"
#include "report/html/html.h"
#include "report/run/drill.h"
#include "report/run/report.h"
#include "report/text/csv.h"

// Formats made of stacks show those that pass through the chosen functions.
static struct hp_error *select_stacks(const struct hp_view *view, struct hp_selection *out)
{
    HP_AUTO_FREE bool *chosen = NULL;
    HP_TRY(hp_report_select(view->call, view->result->run, out));
    HP_TRY(hp_report_choose_functions(view->call, out, &chosen));
    out->stacks = chosen ? hp_stacks_through(out->profile, chosen) : NULL;
    return NULL;
}

struct hp_error *hp_report_write_folded(const struct hp_view *view, FILE *out)
{
    HP_SCOPED(hp_report_selection_deinit) struct hp_selection selection = {0};
    HP_TRY(select_stacks(view, &selection));
    hp_folded_write(&selection, out);
    return NULL;
}

struct hp_error *hp_report_write_pprof(const struct hp_view *view, FILE *out)
{
    HP_SCOPED(hp_report_selection_deinit) struct hp_selection selection = {0};
    HP_TRY(select_stacks(view, &selection));
    hp_pprof_write(view->result->run, &selection, hp_json_get(view->data, "warnings"), out);
    return NULL;
}

static void write_calls_csv(const cJSON *function, FILE *out)
{
    static const char *const sides[][2] = {{"callers", "caller"}, {"callees", "callee"}};
    HP_AUTO(cJSON) cJSON *rows = hp_allocated(cJSON_CreateArray());
    for (size_t i = 0; i < HP_COUNT(sides); i++) {
        const cJSON *edge;
        cJSON_ArrayForEach (edge, hp_json_get(function, sides[i][0]))
            hp_json_add_string(hp_json_add(rows, NULL, cJSON_Duplicate(edge, true)), "relation",
                               sides[i][1]);
    }
    hp_csv_write_rows(out, "relation,name,module,file,line,share_pct,pct,seconds", rows);
}

struct hp_error *hp_report_write_csv(const struct hp_view *view, FILE *out)
{
    const cJSON *report = view->data;
    HP_EACH_REGISTERED (hp_section_table, table)
        if (!hp_json_string(report, "event") && hp_json_get(report, (*table)->key))
            return (*table)->write_csv(view, out);
    if (hp_json_get(report, "call_tree"))
        hp_csv_write_rows(out, "depth,name,module,self_pct,total_pct,self_seconds,total_seconds",
                          hp_json_get(report, "call_tree"));
    else if (hp_json_get(report, "by_thread"))
        hp_csv_write_rows(out, "name,tid,pid,process,self_pct,self_seconds,samples",
                          hp_json_get(report, "by_thread"));
    else if (hp_drill_is_by(view->call, "module"))
        hp_csv_write_rows(out, "name,path,self_pct,self_seconds,samples",
                          hp_json_get(report, "modules"));
    else if (hp_json_get(report, "function"))
        write_calls_csv(hp_json_get(report, "function"), out);
    else
        hp_csv_write_rows(out,
                          "name,module,file,line,self_pct,total_pct,self_seconds,total_seconds,"
                          "self_samples,signature",
                          hp_json_get(report, "functions"));
    return NULL;
}

struct hp_error *hp_report_write_html(const struct hp_view *view, FILE *out)
{
    const struct hp_run *run = view->result->run;
    if (!run)
        return hp_error_create(HP_ERROR_NOT_FOUND, "there is no run to draw");
    if (hp_report_has_profile(run) && hp_json_get(view->data, "hot_path")) {
        HP_SCOPED(hp_report_selection_deinit) struct hp_selection selection = {0};
        HP_TRY(select_stacks(view, &selection));
        hp_html_write_run(view->data, &selection, out);
        return NULL;
    }
    // The data is another command's, whose arguments may mean something else to a report.
    HP_AUTO(cJSON) cJSON *report = hp_allocated(cJSON_CreateObject());
    const struct hp_call plain = {.format = HP_FORMAT_HTML};
    HP_SCOPED(hp_report_selection_deinit) struct hp_selection selection = {0};
    HP_TRY(hp_report_build(&plain, run, report));
    if (hp_report_has_profile(run))
        HP_TRY(hp_report_select(&plain, run, &selection));
    hp_html_write_run(report, selection.profile ? &selection : NULL, out);
    return NULL;
}
