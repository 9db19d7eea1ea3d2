#include "report/run/diagnosis.h"

#include "base/system_files.h"
#include "report/figures.h"
#include "report/findings/wording.h"
#include "report/run/function.h"
#include "report/run/own_code.h"
#include "report/run/processes.h"
#include "report/run/report.h"
#include "report/waits/waits.h"
#include "report/waits/wording.h"

enum {
    NAME_WIDTH = 60,
    LEAST_SAMPLES = 20,
    LEAST_LEAD_PCT = 10,  // below which no function stands out
    STRONG_LEAD_PCT = 25, // which says more than the processes do
};

static const double busy_cpus = 0.7, idle_cpus = 0.3, shortage_share = 0.5, notable_seconds = 0.2;

// The one place to look.
struct lead {
    uint32_t function; // or HP_NO_FUNCTION
    double weight;
    const char *file;
    uint32_t line;
    const struct hp_own_cost *cost; // unless it is a library's
};

// A library's function leads only where more time is outside the user's code than in their first.
static struct lead lead_of(const struct hp_report *report)
{
    const struct hp_own_cost *cost = report->own_code.count ? report->own_code.items : NULL;
    if (cost && report->focus.functions && !report->focus.functions[cost->function])
        cost = NULL;
    const struct hp_hotspot *hottest = NULL;
    HP_EACH (hot, report->functions)
        hottest = !hottest || hot->self_weight > hottest->self_weight ? hot : hottest;
    double outside = report->through.account.weight;
    HP_EACH (each, report->own_code)
        outside -= each->weight;
    if (hottest && (!cost || fmin(hottest->self_weight, outside) > cost->weight))
        return (struct lead){hottest->function, hottest->self_weight, hottest->hot_file,
                             .line = hottest->hot_line};
    if (!cost)
        return (struct lead){.function = HP_NO_FUNCTION};
    const struct hp_frame *frame = &report->run->profile->frames.items[cost->frame];
    return (struct lead){cost->function, cost->weight, frame->file, frame->line, cost};
}

static const char *measure_of(const struct hp_selection *selection)
{
    return isnan(selection->account.seconds_per_weight) ? selection->event->name
                                                        : hp_selection_time_name(selection);
}

static void say_cause(char **text, const struct hp_report *report, const struct lead *lead)
{
    const struct hp_profile *profile = report->run->profile;
    HP_AUTO_FREE char *callee = lead->cost && !hp_selection_has_waits(&report->through)
                                    ? hp_own_cost_callee(profile, lead->cost)
                                    : NULL;
    if (callee && 2 * lead->cost->call_weight >= lead->cost->line_weight) {
        HP_AUTO_FREE char *name = hp_short_name(callee, NAME_WIDTH);
        hp_append(text,
                  hp_equal(callee, "[kernel]") ? ", which enters the kernel" : ", which calls %s",
                  name);
    }
    HP_EACH (shown, report->findings) {
        if (hp_equal(shown->finding->function, profile->functions.items[lead->function].name) &&
            2 * shown->weight >= lead->weight) {
            hp_append(text, "; the cause is %s", hp_finding_title(shown->finding->kind));
            return;
        }
    }
}

// A program of the system's may be little more than a caller of its own libraries.
static void say_hottest_below(char **text, const struct hp_report *report, const struct lead *lead)
{
    const struct hp_profile *profile = report->run->profile;
    const struct hp_hotspot *hottest = NULL;
    HP_EACH (hot, report->functions)
        if (hot->own_caller == lead->function &&
            (!hottest || hot->own_caller_weight > hottest->own_caller_weight))
            hottest = hot;
    if (!hottest || hp_selection_has_waits(&report->through) ||
        2 * lead->cost->self_weight > lead->weight ||
        !hp_is_system_file(
            profile->modules.items[profile->functions.items[lead->function].module].path))
        return;
    HP_AUTO_FREE char *name =
        hp_short_name(hp_function_name(profile, hottest->function), NAME_WIDTH);
    hp_append(text, "; the hottest function under that is %s, with %.1f%%", name,
              hp_account_pct(&report->through.account, hottest->own_caller_weight));
}

static void say_lead(char **text, const struct hp_report *report, const struct lead *lead)
{
    const struct hp_selection *selection = &report->through;
    HP_AUTO_FREE char *name = hp_short_name(
                          selection->profile->functions.items[lead->function].name, NAME_WIDTH),
                      *place = hp_place_of(lead->file, lead->line,
                                           hp_module_name(selection->profile, lead->function));
    bool is_one_line = lead->line && lead->cost && 2 * lead->cost->line_weight >= lead->weight;
    hp_append(text, "%.0f%% of the %s is in %s", hp_account_pct(&selection->account, lead->weight),
              measure_of(selection), name);
    if (lead->line || !selection->profile->functions.items[lead->function].unnamed)
        hp_append(text, is_one_line ? ", mostly at %s" : " (%s)", place);
    say_cause(text, report,
              &(struct lead){lead->function, lead->weight,
                             .cost = is_one_line || !lead->line ? lead->cost : NULL});
    if (lead->cost)
        say_hottest_below(text, report, lead);
    hp_append(text, ".");
}

static void say_spread(char **text, const struct hp_report *report, const struct lead *lead)
{
    const struct hp_account *account = &report->through.account;
    HP_AUTO_FREE char *name =
        hp_short_name(report->run->profile->functions.items[lead->function].name, NAME_WIDTH);
    hp_append(text, "No function stands out: the first is %s, with %.1f%% of the %s", name,
              hp_account_pct(account, lead->weight), measure_of(&report->through));
    const struct hp_path_step *under = NULL;
    HP_EACH (step, report->hot_path)
        under = step->is_own && 3 * step->weight >= account->weight ? step : under;
    if (under && hp_ratio_pct(under->weight, account->weight) < 90) {
        HP_AUTO_FREE char *root = hp_short_name(under->name, NAME_WIDTH);
        hp_append(text, ", but %.0f%% is under %s", hp_account_pct(account, under->weight), root);
    }
    hp_append(text, ".");
}

// A build or a script is about its commands, and workers that run one program are about its code.
static bool is_about_processes(const struct hp_report *report, const struct lead *lead)
{
    if (!hp_processes_matter(&report->processes) || isnan(report->processes.items->cpu_seconds))
        return false;
    const struct hp_process_life *first = &report->processes.items[0].life,
                                 *second = &report->processes.items[1].life;
    const struct hp_profile *profile = report->run->profile;
    if (first->name == second->name && first->command == second->command)
        return false;
    return lead->function == HP_NO_FUNCTION ||
           hp_account_pct(&report->through.account, lead->weight) < STRONG_LEAD_PCT ||
           (profile->functions.items[lead->function].unnamed &&
            hp_is_system_file(
                profile->modules.items[profile->functions.items[lead->function].module].path));
}
// Many short runs of one program may outweigh the one slowest process, such as their shell.
static void say_processes(char **text, const struct hp_report *report)
{
    const hp_process_shares *all = &report->processes;
    HP_AUTO_VEC hp_process_shares names = hp_process_shares_by_name(all);
    const struct hp_process_share *name = names.items, *slowest = all->items;
    while (slowest->life.name != name->life.name)
        slowest++;
    HP_AUTO_FREE char *title = hp_process_title(all, slowest, NAME_WIDTH);
    if (name->count > 1)
        hp_append(text,
                  "Of %zu processes, the %zu named %s take %s of CPU time; "
                  "the slowest of those is `%s`, with %s.",
                  all->count, name->count, name->life.name, hp_seconds(name->cpu_seconds).text,
                  title, hp_seconds(slowest->cpu_seconds).text);
    else
        hp_append(text, "Of %zu processes the slowest is `%s`, with %s of CPU time.", all->count,
                  title, hp_seconds(slowest->cpu_seconds).text);
}

static void say_place(const struct hp_report *report, struct hp_diagnosis *diagnosis)
{
    const struct hp_account *account = &report->through.account;
    struct lead lead = lead_of(report);
    char **text = &diagnosis->text;
    if (is_about_processes(report, &lead)) {
        say_processes(text, report);
        diagnosis->next = HP_NEXT_PROCESSES;
        return;
    }
    bool is_mostly_missed = account->missed_weight > account->weight;
    if (is_mostly_missed && account->samples)
        hp_append(text, "%.0f%% of the %s is in no sample, so the place is unsure. ",
                  hp_account_pct(account, account->missed_weight), measure_of(&report->through));
    if (lead.function == HP_NO_FUNCTION || !(lead.weight > 0)) {
        hp_append(text, "There are no samples to say where the %s goes.",
                  measure_of(&report->through));
        return;
    }
    bool stands_out = hp_ratio_pct(lead.weight, account->weight) >= LEAST_LEAD_PCT;
    if (account->samples < LEAST_SAMPLES && !hp_selection_has_waits(&report->through))
        hp_append(text, "There are too few samples to say where the %s goes.",
                  measure_of(&report->through));
    else
        (stands_out ? say_lead : say_spread)(text, report, &lead);
    diagnosis->function = lead.function;
    bool is_nameless = report->run->profile->functions.items[lead.function].unnamed;
    diagnosis->next = !stands_out || is_nameless                 ? HP_NEXT_TREE
                      : hp_selection_has_waits(&report->through) ? HP_NEXT_WAITS
                      : lead.cost && lead.line                   ? HP_NEXT_LINES
                                                                 : HP_NEXT_CALLERS;
}

// Without waits, only how busy a live target was can tell. Returns -1 if it does not.
static int limit_by_totals(const struct hp_report *report)
{
    double cpu = report->cpu_seconds, wall = report->wall_seconds, preempted = 0;
    if (report->run->system_wide || !report->through.account.samples)
        return -1;
    if (report->utilisation)
        HP_EACH (thread, report->utilisation->threads)
            preempted += thread->preempted_ns / 1e9;
    if (preempted > shortage_share * cpu)
        return HP_LIMITED_BY_CPU_SHORTAGE;
    if (cpu >= busy_cpus * wall)
        return HP_LIMITED_BY_CPU;
    return report->utilisation && wall >= notable_seconds && cpu + preempted < idle_cpus * wall
               ? HP_LIMITED_BY_WAITING
               : -1;
}

static bool is_go_scheduler(const struct hp_profile *profile, uint32_t frame)
{
    const struct hp_function *function =
        &profile->functions.items[profile->frames.items[frame].function];
    return !function->is_own &&
           profile->modules.items[function->module].evidence.runtime == HP_RUNTIME_GO &&
           hp_starts_with(function->name, "runtime");
}

static void say_waiting(const struct hp_report *report, struct hp_diagnosis *diagnosis)
{
    uint32_t frame = hp_leading_wait(&report->waits)->place.own;
    if (frame != HP_NO_FRAME && is_go_scheduler(report->run->profile, frame)) {
        diagnosis->text = hp_strdup(
            "Limited by waiting, in goroutines that Go has parked on a channel, a timer or the "
            "network. Those have no thread, so only Go's own execution trace says where.");
        return;
    }
    HP_AUTO_FREE char *verdict = hp_waits_verdict(report->run, &report->waits);
    hp_append(&diagnosis->text, "%s%s", report->waits.is_idle ? "" : "Limited by waiting. ",
              verdict);
    if (frame == HP_NO_FRAME || report->waits.is_idle)
        return;
    diagnosis->next = HP_NEXT_WAITS;
    diagnosis->function = report->run->profile->frames.items[frame].function;
}
static void find_cause(const struct hp_report *report, struct hp_diagnosis *diagnosis)
{
    const struct hp_wait_summary *waits = &report->waits;
    bool has_waits = report->run->waits;
    int limit = has_waits ? (int)waits->limit : limit_by_totals(report);
    diagnosis->limit = limit < 0 ? NULL : hp_limit_names[limit];
    if (hp_waits_lead(waits) && hp_leading_wait(waits)) {
        say_waiting(report, diagnosis);
        return;
    }
    if (limit == HP_LIMITED_BY_CPU && report->through.account.samples >= LEAST_SAMPLES)
        diagnosis->text = hp_strdup("Limited by computing. ");
    else if (limit == HP_LIMITED_BY_CPU_SHORTAGE && !has_waits)
        diagnosis->text = hp_strdup("Limited by a shortage of CPUs. ");
    else if (limit == HP_LIMITED_BY_CPU_SHORTAGE && hp_waits_matter(waits))
        diagnosis->text =
            hp_format("Limited by a shortage of CPUs: threads waited %s for one, and %s for %s. ",
                      hp_seconds(waits->runnable_seconds).text,
                      report->focus.threads ? "were sampled" : "ran",
                      hp_seconds(waits->running_seconds).text);
    else if (limit == HP_LIMITED_BY_WAITING && !has_waits)
        diagnosis->text = hp_format("Limited by waiting, which this run did not record: it was on "
                                    "a CPU for %.0f%% of the time. ",
                                    hp_ratio_pct(report->cpu_seconds, report->wall_seconds));
    say_place(report, diagnosis);
}

// The next step is never the one that the report has taken.
struct hp_diagnosis hp_diagnose(const struct hp_report *report)
{
    const struct hp_report_options *options = &report->options;
    struct hp_diagnosis diagnosis = {.hottest = lead_of(report).function};
    find_cause(report, &diagnosis);
    if (diagnosis.next == HP_NEXT_PROCESSES && options->by == HP_BY_PROCESS)
        diagnosis.next = HP_NEXT_SLOWEST_PROCESS;
    if (options->scope.function || (diagnosis.next == HP_NEXT_TREE && options->with_tree)) {
        diagnosis.function =
            options->scope.function ? hp_focus_function(&report->focus) : diagnosis.hottest;
        diagnosis.next = diagnosis.function == HP_NO_FUNCTION ? HP_NEXT_NOTHING
                         : options->scope.function            ? HP_NEXT_LINES
                                                              : HP_NEXT_CALLERS;
    }
    return diagnosis;
}
