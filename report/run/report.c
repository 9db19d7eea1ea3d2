#include "report/run/report.h"

#include <math.h>

#include "base/text.h"
#include "profile/hot_path.h"
#include "profile/hotspots.h"
#include "report/figures.h"
#include "report/run/drill.h"
#include "report/run/quality.h"

enum {
    TEXT_ROWS = 12
};

static int by_order(const void *left, const void *right)
{
    const struct hp_report_section *const *a = left, *const *b = right;
    return HP_ORDER((*a)->order, (*b)->order);
}

hp_report_section_list hp_report_sections_in_order(void)
{
    hp_report_section_list sections = {0};
    HP_EACH_REGISTERED (hp_report_section, section)
        HP_PUSH(sections, *section);
    HP_SORT(sections, by_order);
    return sections;
}

static void add_ending(const struct hp_run *run, cJSON *report)
{
    static const char *const endings[] = {"unknown", "exited", "signalled", "time_limit",
                                          "interrupted"};
    hp_json_add_string(report, "ending", endings[run->ending]);
    hp_json_add_number(report, "exit_status",
                       run->ending == HP_ENDING_EXITED ? run->ending_code : NAN);
    const char *name = sigabbrev_np(run->ending_code);
    if (run->ending != HP_ENDING_SIGNALLED)
        hp_json_add_string(report, "signal", NULL);
    else if (name)
        hp_json_add_format(report, "signal", "SIG%s", name);
    else
        hp_json_add_format(report, "signal", "signal %d", run->ending_code);
}

static void add_events(const struct hp_selection *selection, cJSON *report)
{
    const struct hp_profile *profile = selection->profile;
    cJSON *events = hp_json_add_array(report, "events");
    for (struct hp_selection each = {profile, 0, selection->threads, NULL};
         each.event < profile->events.count; each.event++) {
        struct hp_account account = hp_selection_account(&each);
        cJSON *row = hp_json_add_object(events, NULL);
        hp_json_add_string(row, "name", profile->events.items[each.event].name);
        hp_json_add_number(row, "samples", account.samples);
        if (profile->events.count > 1)
            hp_add_modules(row, &each, &account, SIZE_MAX);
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

// `listed` is a flag per function, or NULL for all.
static void add_functions(const struct hp_call *call, const struct hp_selection *selection,
                          const struct hp_account *account, const bool *listed, cJSON *report)
{
    bool screenful = !hp_json_get(call->args, hp_param_top.name) && call->format == HP_FORMAT_TEXT;
    HP_AUTO_VEC hp_hotspots hotspots = hp_hotspots_compute(selection);
    size_t count = 0;
    HP_EACH (hot, hotspots)
        if (!listed || listed[hot->function])
            hotspots.items[count++] = *hot;
    hp_json_add_number(report, "function_count", count);
    cJSON *functions = hp_json_add_array(report, "functions");
    size_t most = hp_report_row_limit(call, TEXT_ROWS);
    for (size_t i = 0; i < HP_MIN(count, most); i++) {
        const struct hp_hotspot *hot = &hotspots.items[i];
        if (screenful && hot->self_weight < hotspots.items[0].self_weight / 100)
            break;
        add_function(selection->profile, account, hot, hp_json_add_object(functions, NULL));
    }
}

static void add_hot_path(const struct hp_selection *selection, const struct hp_account *account,
                         cJSON *report)
{
    cJSON *rows = hp_json_add_array(report, "hot_path");
    HP_AUTO_VEC hp_hot_path path = hp_hot_path_find(selection);
    HP_EACH (step, path) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", step->name);
        hp_add_share(row, "total_pct", "total_seconds", account, step->weight);
    }
}

// `event` is NULL for a run without a profile.
static void add_summary(const struct hp_run *run, const char *event,
                        const struct hp_account *account, cJSON *report)
{
    hp_json_add_string(report, "run_id", run->id);
    hp_json_add_bool(report, "stored", run->stored);
    hp_json_add_string(report, "command", run->command);
    hp_json_add(report, "labels", cJSON_Duplicate(run->labels, true));
    add_ending(run, report);
    hp_json_add_string(report, "event", event);
    hp_json_add_number(report, "frequency", run->rate_hz ? run->rate_hz : NAN);
    hp_json_add_number(report, "samples", account->samples);
    hp_json_add_rounded(report, "cpu_seconds", run->cpu_seconds, HP_SECONDS_DECIMALS);
    hp_json_add_rounded(report, "wall_seconds", run->wall_seconds, HP_SECONDS_DECIMALS);
}

static void add_no_profile(const struct hp_run *run, cJSON *report)
{
    static const char *const lists[] = {"events", "modules", "hot_path", "functions"};
    add_summary(run, NULL, &(struct hp_account){0}, report);
    hp_json_add(report, "quality", cJSON_CreateNull());
    hp_json_add(report, "warnings", cJSON_Duplicate(run->warnings, true));
    hp_json_add_number(report, "function_count", 0);
    for (size_t i = 0; i < HP_COUNT(lists); i++)
        hp_json_add_array(report, lists[i]);
}

static struct hp_error *add_profile(const struct hp_call *call, const struct hp_run *run,
                                    cJSON *report)
{
    HP_SCOPED(hp_report_selection_deinit) struct hp_selection selection = {0};
    HP_AUTO_FREE bool *chosen = NULL;
    HP_TRY(hp_report_select(call, run, &selection));
    HP_TRY(hp_report_choose_functions(call, &selection, &chosen));
    struct hp_account account = hp_selection_account(&selection);
    add_summary(run, run->profile->events.items[selection.event].name, &account, report);
    hp_quality_add(run, &selection, &account, report);
    add_events(&selection, report);
    hp_add_modules(report, &selection, &account, SIZE_MAX);
    hp_drill_add(call, &selection, &account, chosen, report);
    add_hot_path(&selection, &account, report);
    add_functions(call, &selection, &account, chosen, report);
    return NULL;
}

struct hp_error *hp_report_build(const struct hp_call *call, const struct hp_run *run,
                                 cJSON *report)
{
    // A call that drills down into no profile gets the error that says so.
    if (hp_report_has_profile(run) || hp_drill_is_wanted(call))
        HP_TRY(add_profile(call, run, report));
    else
        add_no_profile(run, report);
    HP_AUTO_VEC hp_report_section_list sections = hp_report_sections_in_order();
    HP_EACH (section, sections)
        (*section)->add_json(call, run, report);
    return NULL;
}
