#include "report/run/report.h"

#include "base/text.h"
#include "report/html/pages.h"
#include "report/run/quality.h"
#include "report/waits/waits.h"

enum {
    SCREENFUL = 12,
    BELOW_OWN_CODE = 6,
};

const char *const hp_row_names[] = {"function", "module", "thread", "process",
                                    "file",     "line",   NULL};
size_t hp_report_function_rows(const struct hp_report *report, struct hp_view *view)
{
    const struct hp_hotspot *hot = report->functions.items;
    const struct hp_report_options *options = &report->options;
    size_t count =
        hp_view_wanted(view, report->functions.count,
                       options->sorts_by_total                            ? HP_SCREENFUL_OF_ROWS
                       : report->own_code.count && !options->scope.module ? BELOW_OWN_CODE
                                                                          : SCREENFUL);
    while (count && view->brief && isnan(view->top) && !options->sorts_by_total &&
           hot[count - 1].self_weight < hot->self_weight / 100)
        count--;
    return hp_view_room(view, "functions", count);
}

hp_module_shares hp_report_modules(const struct hp_report *report)
{
    return hp_module_shares_compute(report->options.by == HP_BY_MODULE ? &report->through
                                                                       : &report->focus.selection);
}

// Where there is not room for all, what libraries do among themselves goes first, then the calls
// into them, and last the user's functions with the way to them.
static void rank_tree(struct hp_report *report)
{
    static const double call_importance = 0.25, inner_importance = 0.001;
    const struct hp_call_node *nodes = report->tree.items;
    HP_AUTO_FREE double *own_below = hp_alloc(report->tree.count, sizeof(*own_below));
    for (size_t i = report->tree_rows.count; i--;) {
        unsigned index = report->tree_rows.items[i];
        const struct hp_call_node *node = &nodes[index];
        if (hp_call_node_is_own(report->run->profile, node))
            own_below[index] = node->total_weight;
        own_below[node->parent] = fmax(own_below[node->parent], own_below[index]);
        bool is_called = hp_call_node_is_own(report->run->profile, &nodes[node->parent]);
        report->branches.items[i].weight =
            fmax(own_below[index],
                 node->total_weight * (is_called ? call_importance : inner_importance));
    }
}

static void list_tree(struct hp_report *report)
{
    report->tree = hp_call_tree_outline(&report->focus.selection, report->focus.functions,
                                        report->options.min_pct / 100);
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
    rank_tree(report);
}

static int most_in_all_first(const void *left, const void *right)
{
    const struct hp_hotspot *a = left, *b = right;
    return a->total_weight != b->total_weight ? HP_ORDER(b->total_weight, a->total_weight)
                                              : HP_ORDER(a->function, b->function);
}

static int hottest_place_first(const void *left, const void *right, void *by_total)
{
    const struct hp_spot *a = left, *b = right;
    if (!*(const bool *)by_total && a->self_weight != b->self_weight)
        return HP_ORDER(b->self_weight, a->self_weight);
    if (a->total_weight != b->total_weight)
        return HP_ORDER(b->total_weight, a->total_weight);
    return a->file != b->file ? strcmp(a->file, b->file) : HP_ORDER(a->line, b->line);
}

static void list_places(struct hp_report *report)
{
    report->places = (report->options.by == HP_BY_FILE ? hp_spots_by_file : hp_spots_by_line)(
        &report->focus.selection, report->focus.functions);
    if (report->places.count)
        qsort_r(report->places.items, report->places.count, sizeof(*report->places.items),
                hottest_place_first, &report->options.sorts_by_total);
}

static struct hp_error *read_profile(struct hp_report *report)
{
    struct hp_focus *focus = &report->focus;
    HP_SCOPED(hp_notes_deinit) hp_notes of_scope = {0};
    HP_TRY(hp_focus_on(&report->options.scope, report->run, &of_scope, focus));
    hp_quality_warn(&focus->selection, &report->answer.notes);
    // The notes on a part of the run may not be those on all of it.
    bool is_whole = !focus->threads && !focus->scope.event && !hp_scope_has_stretch(&focus->scope);
    report->general_notes = is_whole ? report->answer.notes.count : report->run->notes.count;
    hp_notes_merge(&report->answer.notes, "", &of_scope);
    report->through = hp_select_through(&focus->selection, focus->functions);
    report->functions = hp_hotspots_compute(&focus->selection);
    HP_KEEP(hot, report->functions, !focus->functions || focus->functions[hot->function]);
    if (report->options.sorts_by_total)
        HP_SORT(report->functions, most_in_all_first);
    if (report->options.by == HP_BY_FILE || report->options.by == HP_BY_LINE)
        list_places(report);
    report->own_code = hp_own_costs_compute(&report->through);
    report->processes = hp_process_shares_compute(&report->through);
    report->hot_path = hp_hot_path_find(&focus->selection);
    if (focus->scope.function)
        report->calls = hp_calls_compute(&focus->selection, focus->functions);
    if (report->options.with_tree)
        list_tree(report);
    report->memory = hp_memory_summarise(focus);
    report->slots = hp_slot_map_create(&focus->selection, &report->answer.notes);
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
    free(report->diagnosis.text);
    free(report->own_code.items);
    free(report->processes.items);
    hp_spots_deinit(&report->places);
    free(report->functions.items);
    free(report->hot_path.items);
    hp_calls_deinit(&report->calls);
    free(report->tree.items);
    free(report->tree_rows.items);
    free(report->branches.items);
    hp_memory_summary_deinit(&report->memory);
    hp_slot_map_destroy(report->slots);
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
    if (report->through.run)
        report->diagnosis = hp_diagnose(report);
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
