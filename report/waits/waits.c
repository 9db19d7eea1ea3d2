#include "report/waits/waits.h"

#include "profile/function_search.h"
#include "report/figures.h"
#include "report/waits/wording.h"

enum {
    SCREENFUL = 5,
    BRIEF_ROWS = 10,
    MOST_CALLERS = 6,
    SHOWN_CALLERS = 4,
    FIGURES_WIDTH = 32,
    LEAST_COLUMN_WIDTH = 20,
    NOTABLE_UNPLACED_PCT = 5,
};

static const double notable_share = 0.1, least_row_share = 0.02, shortest_seconds = 0.02;

const char *const hp_limit_names[] = {"cpu", "waiting", "cpu_shortage"};

static double active_seconds(const struct hp_wait_summary *summary)
{
    return summary->running_seconds + summary->runnable_seconds + summary->blocked_seconds;
}

bool hp_waits_matter(const struct hp_wait_summary *summary)
{
    double seconds = summary->is_idle                               ? summary->idle_seconds
                     : summary->limit == HP_LIMITED_BY_CPU_SHORTAGE ? summary->runnable_seconds
                                                                    : summary->blocked_seconds;
    return seconds >= fmax(notable_share * active_seconds(summary), shortest_seconds);
}

static bool is_unplaced(const struct hp_wait_site *site)
{
    return site->gap && site->kind != HP_WAIT_CPU && !site->is_idle && !site->is_beside_work;
}

double hp_waits_unplaced_pct(const struct hp_wait_summary *summary)
{
    double seconds = 0;
    HP_EACH (site, summary->sites)
        seconds += is_unplaced(site) ? site->seconds : 0;
    return hp_ratio_pct(seconds, active_seconds(summary));
}

void hp_waits_warn(const struct hp_wait_summary *summary, hp_notes *notes)
{
    static const struct {
        const char *cause, *fix;
    } reasons[HP_WAIT_GAP_COUNT] = {
        [HP_WAIT_MISSED] = {"these waits were too short, or too many, to look at",
                            "run as root or with CAP_PERFMON, which samples each context switch"},
        [HP_WAIT_YAMA] = {"Yama lets a user look only into processes that are its own descendants",
                          "launch the program under hotprof{|}run as root{|}`sudo sysctl "
                          "kernel.yama.ptrace_scope=0`"},
        [HP_WAIT_NOT_DUMPABLE] = {"the process has made itself non-dumpable, or changed its user",
                                  "run as root"},
        [HP_WAIT_DENIED] = {"a sandbox or security module forbids reading the process's memory",
                            "run as root; in a container, add CAP_SYS_PTRACE"},
        [HP_WAIT_NOT_RECORDED] =
            {"the recording has no stacks of context switches",
             "add `-e context-switches -c 1 --call-graph dwarf` to perf's `--switch-events`"},
    };
    for (enum hp_wait_gap gap = HP_WAIT_MISSED; gap < HP_WAIT_GAP_COUNT; gap++) {
        double seconds = 0;
        HP_EACH (site, summary->sites)
            seconds += is_unplaced(site) && site->gap == gap ? site->seconds : 0;
        if (seconds >= shortest_seconds &&
            hp_ratio_pct(seconds, active_seconds(summary)) >= NOTABLE_UNPLACED_PCT)
            hp_warn(notes, HP_NOTE_WAITS_UNPLACED, "%s of waiting has no stack: %s.",
                    hp_seconds(seconds).text, reasons[gap].cause)
                ->fix = hp_phrase_literal(reasons[gap].fix);
    }
}

static const char *known(const char *text)
{
    return *text ? text : NULL;
}

static void add_frame_place(cJSON *row, const struct hp_profile *profile, uint32_t frame)
{
    const struct hp_frame *place =
        frame == HP_NO_FRAME ? &(struct hp_frame){0} : &profile->frames.items[frame];
    hp_add_place(row, place->file, place->line);
}

static void add_holder(const struct hp_run *run, const struct hp_wait_site *site, cJSON *row)
{
    const struct hp_holder *holder = &site->holder;
    hp_json_add_string(row, "holder",
                       holder->stack ? hp_frame_name(run->profile, holder->frame)
                                     : known(site->outside_holder));
    if (!holder->stack)
        return;
    cJSON *json = hp_json_add_object(row, "holder_was");
    const struct hp_wait_cause *doing = hp_wait_cause_of(run->waits, run->profile, holder->stack);
    add_frame_place(json, run->profile, holder->frame);
    hp_json_add_string(json, "state", doing ? "waiting" : "running");
    hp_json_add_string(json, "kind", doing ? hp_wait_kind_names[doing->kind] : NULL);
    hp_json_add_string(json, "object", doing ? known(doing->object) : NULL);
    hp_add_ratio(json, "pct", holder->share, 1);
    hp_json_add_bool(json, "inferred", holder->is_inferred);
}

static void add_site(const struct hp_run *run, const struct hp_wait_site *site, cJSON *row)
{
    const struct hp_profile *profile = run->profile;
    hp_json_add_string(row, "function", hp_frame_name(profile, site->place.own));
    add_frame_place(row, profile, site->place.own);
    hp_json_add_string(row, "kind", hp_wait_kind_names[site->kind]);
    hp_json_add_string(row, "object", known(site->object));
    add_holder(run, site, row);
    hp_json_add_rounded(row, "seconds", site->seconds, HP_SECONDS_DECIMALS);
    hp_json_add_number(row, "threads", site->threads);
    hp_json_add_bool(row, "idle", site->is_idle);
    hp_json_add_number(row, "count", site->count);
    const char *call = hp_frame_name(profile, site->place.call);
    HP_AUTO_FREE char *bare_call = call ? hp_bare_name(call) : NULL;
    hp_json_add_string(row, "call", bare_call);
    HP_AUTO_VEC hp_caller_names callers = hp_wait_callers(profile, site, MOST_CALLERS);
    cJSON *names = hp_json_add_array(row, "callers");
    HP_EACH (name, callers)
        hp_json_add_string(names, NULL, *name);
    if (site->object_count > 1 && !*site->object)
        hp_json_add_number(row, "object_count", site->object_count);
    if (site->gap)
        hp_json_add_string(row, "no_stack", hp_wait_gap_names[site->gap]);
}

void hp_waits_add_json(const struct hp_run *run, const struct hp_wait_summary *summary,
                       struct hp_view *view, cJSON *object)
{
    cJSON *totals = hp_json_add_object(object, "waiting");
    HP_AUTO_FREE char *verdict = hp_waits_matter(summary) ? hp_waits_verdict(run, summary) : NULL;
    hp_json_add_string(totals, "verdict", verdict);
    hp_json_add_bool(totals, "idle", summary->is_idle);
    hp_json_add_rounded(totals, "blocked_seconds", summary->blocked_seconds, HP_SECONDS_DECIMALS);
    hp_json_add_rounded(totals, "runnable_seconds", summary->runnable_seconds, HP_SECONDS_DECIMALS);
    hp_json_add_rounded(totals, "idle_seconds", summary->idle_seconds, HP_SECONDS_DECIMALS);
    hp_json_add_rounded(totals, "no_stack_pct", hp_waits_unplaced_pct(summary), HP_PCT_DECIMALS);
    hp_json_add_number(totals, "wait_count", summary->sites.count);
    cJSON *rows = hp_json_add_array(object, "waits");
    // Where a thread happened to lose its CPU is no part of a brief answer, nor is a trifle.
    HP_AUTO_VEC HP_VEC(const struct hp_wait_site *) shown = {0};
    HP_EACH (site, summary->sites)
        if (!view->brief || view->top == 0 ||
            (site->kind != HP_WAIT_CPU &&
             site->seconds >= least_row_share * active_seconds(summary)))
            HP_PUSH(shown, site);
    shown.count = hp_view_rows(view, "waits", shown.count, BRIEF_ROWS);
    HP_EACH (site, shown)
        add_site(run, *site, hp_json_add_object(rows, NULL));
}

static void add_row(struct hp_table *table, const struct hp_run *run,
                    const struct hp_wait_site *site, int width)
{
    const struct hp_profile *profile = run->profile;
    uint32_t own = site->place.own;
    HP_AUTO_FREE char *name =
        hp_short_name(own == HP_NO_FRAME ? "(no stack)" : hp_frame_name(profile, own), width / 2);
    HP_AUTO_FREE char *object = hp_text_elide(site->object, width / 2),
                      *what = hp_starts_with(object, "pipe:")
                                  ? hp_strdup(object)
                                  : hp_format("%s%s%s", hp_wait_kind_names[site->kind],
                                              *object ? " " : "", object);
    if (!*object && site->object_count > 1)
        hp_append(&what, " (%zu of them)", site->object_count);
    if (site->holder.stack || *site->outside_holder) {
        HP_AUTO_FREE char *holder = hp_short_name(
            site->holder.stack ? hp_frame_name(profile, site->holder.frame) : site->outside_holder,
            width / 2);
        hp_append(&what, ", held by %s", holder);
    }
    hp_table_add(table, HP_INK_PLAIN, "%s|%zu|%s|%s", hp_seconds(site->seconds).text, site->threads,
                 name, what);
    const struct hp_frame *frame = own == HP_NO_FRAME ? NULL : &profile->frames.items[own];
    HP_AUTO_FREE char *place =
        frame ? hp_place_of(frame->file, frame->line, hp_module_name(profile, frame->function))
              : hp_strdup("");
    hp_table_add(table, HP_INK_DIM, "%s", place);
}

static void write_callers(const struct hp_run *run, const struct hp_wait_site *site,
                          struct hp_view *view)
{
    if (!site)
        return;
    HP_AUTO_VEC hp_caller_names callers = hp_wait_callers(run->profile, site, SHOWN_CALLERS);
    HP_AUTO_FREE char *path = NULL;
    HP_EACH (caller, callers) {
        HP_AUTO_FREE char *name = hp_short_name(*caller, 2 * LEAST_COLUMN_WIDTH);
        hp_append(&path, "%s%s", path ? " ← " : "", name);
    }
    HP_AUTO_FREE char *name =
        path ? hp_short_name(hp_frame_name(run->profile, site->place.own), 2 * LEAST_COLUMN_WIDTH)
             : NULL;
    if (path)
        hp_write_wrapped(view, "  ", "%s is called from %s", name, path);
}

static void write_idle(const struct hp_run *run, const struct hp_wait_summary *summary,
                       struct hp_view *view)
{
    HP_EACH (site, summary->sites) {
        if (!site->is_idle || summary->is_idle ||
            summary->idle_seconds < least_row_share * active_seconds(summary))
            continue;
        HP_AUTO_FREE char *what = hp_wait_describe_stack(run, site->stack);
        hp_write_wrapped(
            view, "  Idle: ", "%s more, the longest of it %zu thread%s waiting for %s.",
            hp_seconds(summary->idle_seconds).text, site->threads, hp_plural(site->threads), what);
        return;
    }
}

void hp_waits_write(const struct hp_run *run, const struct hp_wait_summary *summary,
                    bool is_diagnosed, struct hp_view *view)
{
    HP_AUTO_VEC HP_VEC(const struct hp_wait_site *) shown = {0};
    HP_EACH (site, summary->sites)
        if (site->is_idle == summary->is_idle && !site->is_beside_work &&
            site->kind != HP_WAIT_CPU && site->seconds >= least_row_share * active_seconds(summary))
            HP_PUSH(shown, site);
    shown.count = hp_view_wanted(view, shown.count, SCREENFUL);
    const struct hp_wait_site *leading =
        summary->limit == HP_LIMITED_BY_CPU_SHORTAGE ? NULL : hp_leading_wait(summary);
    HP_AUTO_FREE char *lead = leading && summary->limit == HP_LIMITED_BY_CPU
                                  ? hp_wait_describe_site(run, leading)
                                  : hp_waits_verdict(run, summary);
    if (!lead || (is_diagnosed && !shown.count))
        return;
    hp_print(view, "\n");
    if (is_diagnosed) {
        hp_ink_print(view, HP_INK_BOLD, "Waiting:\n");
    } else {
        hp_write_wrapped(view, "Waiting: ", "%s", lead);
        write_callers(run, leading, view);
    }
    HP_SCOPED(hp_table_deinit)
    struct hp_table table = hp_table_titled("rrlll", "waited|threads|function|for|where");
    HP_EACH (site, shown)
        add_row(&table, run, *site, HP_MAX(view->width - FIGURES_WIDTH, 2 * LEAST_COLUMN_WIDTH));
    if (shown.count > (leading && !is_diagnosed)) {
        hp_print(view, is_diagnosed ? "" : "\n");
        hp_table_write(&table, view);
    }
    if (is_diagnosed)
        write_callers(run, leading, view);
    write_idle(run, summary, view);
}
