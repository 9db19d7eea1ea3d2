#include "ops/report/report.h"

#include <math.h>
#include <string.h>

#include "ops/report/quality.h"
#include "profile/call_tree.h"
#include "profile/folded.h"
#include "profile/hotspots.h"

enum {
    TEXT_ROWS = 12,
    PCT_DECIMALS = 2,
    SECONDS_DECIMALS = 6,
    LEAST_PATH_PCT = 5
};

const struct hp_param hp_param_top = {
    .name = "top",
    .type = HP_PARAM_INTEGER,
    .placeholder = "N",
    .help = "rows to show; 0 is all (default: a screenful as text, else all)",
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

static void add_events(const struct hp_profile *profile, cJSON *report)
{
    cJSON *events = hp_json_add_array(report, "events");
    HP_AUTO_FREE uint64_t *samples = hp_alloc(profile->events.count, sizeof(*samples));
    HP_EACH (sample, profile->samples)
        samples[sample->event] += sample->count;
    for (size_t i = 0; i < profile->events.count; i++) {
        cJSON *row = hp_json_add_object(events, NULL);
        hp_json_add_string(row, "name", profile->events.items[i].name);
        hp_json_add_number(row, "samples", samples[i]);
    }
}

static void add_share(cJSON *row, const char *pct_key, const char *seconds_key,
                      const struct hp_account *account, double weight)
{
    hp_json_add_rounded(row, pct_key, hp_account_pct(account, weight), PCT_DECIMALS);
    hp_json_add_rounded(row, seconds_key, weight * account->seconds_per_weight, SECONDS_DECIMALS);
}

static void add_modules(const struct hp_selection *selection, const struct hp_account *account,
                        cJSON *report)
{
    cJSON *modules = hp_json_add_array(report, "modules");
    HP_AUTO_VEC hp_module_shares shares = hp_module_shares_compute(selection);
    HP_EACH (share, shares) {
        const struct hp_module *module = &selection->profile->modules.items[share->module];
        cJSON *row = hp_json_add_object(modules, NULL);
        hp_json_add_string(row, "name", module->name);
        hp_json_add_string(row, "path", module->path);
        hp_json_add_number(row, "samples", share->samples);
        add_share(row, "self_pct", "self_seconds", account, share->weight);
    }
}

static void add_function(const struct hp_profile *profile, const struct hp_account *account,
                         const struct hp_hotspot *hot, cJSON *row)
{
    const struct hp_function *function = &profile->functions.items[hot->function];
    hp_json_add_string(row, "name", function->name);
    hp_json_add_string(row, "signature", function->signature);
    hp_json_add_string(row, "module", profile->modules.items[function->module].name);
    hp_json_add_string(row, "file", hot->hot_line ? hot->hot_file : NULL);
    hp_json_add_number(row, "line", hot->hot_line ? hot->hot_line : NAN);
    add_share(row, "self_pct", "self_seconds", account, hot->self_weight);
    add_share(row, "total_pct", "total_seconds", account, hot->total_weight);
    hp_json_add_number(row, "self_samples", hot->self_samples);
    if (hot->own_caller != HP_NO_FUNCTION) {
        cJSON *caller = hp_json_add_object(row, "own_caller");
        hp_json_add_string(caller, "name", profile->functions.items[hot->own_caller].name);
        add_share(caller, "pct", "seconds", account, hot->own_caller_weight);
    }
}

static void add_functions(const struct hp_call *call, const struct hp_selection *selection,
                          const struct hp_account *account, cJSON *report)
{
    double top = hp_json_number(call->args, hp_param_top.name);
    bool screenful = isnan(top) && call->format == HP_FORMAT_TEXT;
    size_t most = screenful ? TEXT_ROWS : top > 0 ? (size_t)top : SIZE_MAX;
    HP_AUTO_VEC hp_hotspots hotspots = hp_hotspots_compute(selection);
    hp_json_add_number(report, "function_count", hotspots.count);
    cJSON *functions = hp_json_add_array(report, "functions");
    for (size_t i = 0; i < HP_MIN(hotspots.count, most); i++) {
        const struct hp_hotspot *hot = &hotspots.items[i];
        if (screenful && hot->self_weight < hotspots.items[0].self_weight / 100)
            break;
        add_function(selection->profile, account, hot, hp_json_add_object(functions, NULL));
    }
}

// From the root, the heaviest callee at each step, while it outweighs its caller's own work.
static void add_hot_path(const struct hp_selection *selection, const struct hp_account *account,
                         cJSON *report)
{
    cJSON *path = hp_json_add_array(report, "hot_path");
    HP_AUTO_VEC hp_call_tree tree = hp_call_tree_build(selection);
    for (const struct hp_call_node *node = tree.items; node->first_child;) {
        const struct hp_call_node *child = &tree.items[node->first_child];
        if (child->total_weight < node->self_weight ||
            100 * child->total_weight < LEAST_PATH_PCT * tree.items[0].total_weight)
            break;
        cJSON *step = hp_json_add_object(path, NULL);
        hp_json_add_string(step, "name", hp_call_node_name(selection->profile, child));
        add_share(step, "total_pct", "total_seconds", account, child->total_weight);
        node = child;
    }
}

struct hp_error *hp_report_build(const struct hp_call *call, const struct hp_run *run,
                                 cJSON *report)
{
    struct hp_selection selection = {.profile = run->profile};
    struct hp_account account = hp_selection_account(&selection);
    hp_json_add_string(report, "run_id", run->id);
    hp_json_add_string(report, "command", run->command);
    add_ending(run, report);
    hp_json_add_string(report, "event", run->profile->events.items[selection.event].name);
    hp_json_add_number(report, "frequency", run->rate_hz ? run->rate_hz : NAN);
    hp_json_add_number(report, "samples", account.samples);
    hp_json_add_rounded(report, "cpu_seconds", run->cpu_seconds, SECONDS_DECIMALS);
    hp_json_add_rounded(report, "wall_seconds", run->wall_seconds, SECONDS_DECIMALS);
    hp_quality_add(run, &selection, &account, report);
    add_events(run->profile, report);
    add_modules(&selection, &account, report);
    add_hot_path(&selection, &account, report);
    add_functions(call, &selection, &account, report);

    HP_AUTO_VEC hp_report_section_list sections = hp_report_sections_in_order();
    HP_EACH (section, sections)
        (*section)->add_json(call, run, report);
    return NULL;
}

struct hp_error *hp_report_write_folded(const struct hp_view *view, FILE *out)
{
    hp_folded_write(&(struct hp_selection){.profile = view->result->run->profile}, out);
    return NULL;
}
