#include "report/run/report.h"

#include "report/html/pages.h"
#include "report/run/quality.h"
#include "report/waits/waits.h"

enum {
    SCREENFUL = 12
};

size_t hp_report_function_rows(const struct hp_report *report, struct hp_view *view)
{
    const struct hp_hotspot *hot = report->functions.items;
    size_t count = hp_view_wanted(view, report->functions.count, SCREENFUL);
    while (count && view->brief && isnan(view->top) &&
           hot[count - 1].self_weight < hot->self_weight / 100)
        count--;
    return hp_view_room(view, "functions", count);
}

hp_module_shares hp_report_modules(const struct hp_report *report)
{
    return hp_module_shares_compute(report->options.by == HP_BY_MODULE ? &report->through
                                                                       : &report->focus.selection);
}

static void list_tree(struct hp_report *report)
{
    report->tree = hp_call_tree_outline(&report->focus.selection, report->focus.functions);
    const struct hp_call_node *nodes = report->tree.items;
    double least = nodes[0].total_weight * report->options.min_pct / 100;
    HP_AUTO_VEC hp_index_vec next = {0}; // the node to visit at each depth
    HP_PUSH(next, nodes[0].first_child);
    while (next.count) {
        unsigned *index = &next.items[next.count - 1];
        const struct hp_call_node *node = &nodes[*index];
        if (!*index || node->total_weight < least) {
            next.count--;
            continue;
        }
        HP_PUSH(report->tree_rows, *index);
        HP_PUSH(report->branches, {next.count - 1, node->total_weight});
        *index = node->next_sibling;
        HP_PUSH(next, node->first_child);
    }
}

static struct hp_error *read_profile(struct hp_report *report)
{
    struct hp_focus *focus = &report->focus;
    HP_TRY(hp_focus_on(&report->options.scope, report->run, &report->answer.notes, focus));
    hp_quality_warn(&focus->selection, &report->answer.notes);
    report->through = hp_select_through(&focus->selection, focus->functions);
    report->functions = hp_hotspots_compute(&focus->selection);
    HP_KEEP(hot, report->functions, !focus->functions || focus->functions[hot->function]);
    report->hot_path = hp_hot_path_find(&focus->selection);
    if (focus->scope.function)
        report->calls = hp_calls_compute(&focus->selection, focus->functions);
    if (report->options.with_tree)
        list_tree(report);
    report->memory = hp_memory_summarise(focus);
    report->findings = hp_findings_in(focus);
    if (report->run->waits) {
        report->waits = hp_waits_summarise(report->run, report->through.choice);
        hp_waits_warn(&report->waits, &report->answer.notes);
    }
    return NULL;
}

static void deinit(void *self)
{
    struct hp_report *report = self;
    hp_focus_deinit(&report->focus);
    hp_selection_deinit(&report->through);
    free(report->functions.items);
    free(report->hot_path.items);
    hp_calls_deinit(&report->calls);
    free(report->tree.items);
    free(report->tree_rows.items);
    free(report->branches.items);
    hp_memory_summary_deinit(&report->memory);
    free(report->findings.items);
    hp_wait_summary_deinit(&report->waits);
    hp_utilisation_destroy(report->utilisation);
    hp_cores_deinit(&report->cores);
}

static struct hp_error *stacks(const void *self, const struct hp_selection **out)
{
    const struct hp_report *report = self;
    *out = &report->through;
    return hp_run_require_samples(report->run);
}

struct hp_error *hp_report(const struct hp_run *run, const struct hp_report_options *options,
                           struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {.json = hp_report_add_json,
                                               .warns = true,
                                               .text = hp_report_write_text,
                                               .csv = hp_report_write_csv,
                                               .page = hp_report_write_page,
                                               .deinit = deinit,
                                               .stacks = stacks};
    struct hp_report *report = hp_answer_create(&kind, sizeof(*report), out);
    report->run = run;
    report->options = *options;
    hp_notes *notes = &report->answer.notes;
    hp_notes_merge(notes, "", &run->notes);

    // A question about samples that the run lacks gets the error that says so.
    const struct hp_scope *scope = &options->scope;

    if (hp_run_has_samples(run) || scope->event || scope->thread || scope->process ||
        scope->module || scope->function || options->by || options->with_tree) {
        HP_TRY(read_profile(report));
        report->stretch = report->through.choice.stretch;
        report->cpu_seconds = hp_selection_cpu_seconds(&report->through);
        report->wall_seconds = hp_selection_wall_seconds(&report->through);
    } else {
        HP_TRY(hp_scope_stretch(scope, run, notes, &report->stretch));
        report->cpu_seconds = run->cpu_seconds;
        report->wall_seconds = hp_stretch_seconds(report->stretch, run->wall_seconds);
    }
    bool is_whole = hp_stretch_is_whole(report->stretch);
    if (run->utilisation)
        report->utilisation = hp_utilisation_within(run->utilisation, report->stretch);
    if (!is_whole && run->utilisation && !(report->through.account.seconds_per_weight > 0))
        report->cpu_seconds = hp_utilisation_run_seconds(report->utilisation);
    if (run->topdown || hp_run_has_topdown(run))
        report->cores = hp_cores_of(run);
    hp_cores_warn(&report->cores, "", notes);
    if (!is_whole && (run->topdown || run->benchmarks || report->memory.table))
        hp_warn(
            notes, HP_NOTE_NOT_BY_TIME,
            "Figures of top-down, memory and benchmarks have no times, and are of the whole run.");
    return NULL;
}

void hp_write_page_of_run(const struct hp_run *run, const struct hp_scope *scope,
                          const struct hp_utilisation *threads, const hp_notes *notes,
                          struct hp_view *view)
{
    HP_AUTO(hp_answer) struct hp_answer *answer = NULL;
    // The caller's own answer has accepted the scope.
    hp_error_destroy(hp_report(run, &(struct hp_report_options){.scope = *scope}, &answer));
    struct hp_report *report = (struct hp_report *)answer;
    hp_notes_merge(&answer->notes, "", notes);
    if (threads) {
        hp_utilisation_destroy(report->utilisation);
        report->utilisation = hp_utilisation_within(threads, (struct hp_stretch){0});
    }
    hp_report_write_page(report, view);
}
