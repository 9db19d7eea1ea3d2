#include "report/topdown/comparison.h"

#include "report/figures.h"
#include "report/html/pages.h"
#include "report/topdown/chart.h"
#include "tma/guide/names.h"

typedef hp_differences lister(const struct hp_breakdown *a, const struct hp_breakdown *b);

static const struct hp_node *node_of(const struct hp_topdown_change *change)
{
    return change->difference.a ? change->difference.a : change->difference.b;
}

static double value_of(const struct hp_node *node)
{
    return node ? node->value : NAN;
}

static bool is_unreliable(const struct hp_node *node)
{
    return node && node->unreliable;
}

static bool units_differ(const struct hp_difference *difference)
{
    return !isnan(value_of(difference->a) + value_of(difference->b)) && !difference->verdict;
}

static void add_pair(struct hp_topdown_comparison *comparison, const struct hp_breakdown *a,
                     const struct hp_breakdown *b, lister *list)
{
    if (!comparison->changes.count) {
        comparison->useful_a = hp_breakdown_value(a, "Retiring");
        comparison->useful_b = hp_breakdown_value(b, "Retiring");
    }
    HP_AUTO_VEC hp_differences differences = list(a, b);
    HP_EACH (difference, differences)
        HP_PUSH(comparison->changes,
                {*difference,
                 comparison->cores_b.count > 1 ? b->core : hp_core_name(&comparison->cores_a, a)});
}

// Like cores are compared with like. Runs with no kind in common are from different machines, and
// then the main ones are compared.
static struct hp_topdown_comparison *pair_up(const struct hp_answer_kind *kind,
                                             const struct hp_run *run_a, const struct hp_run *run_b,
                                             lister *list, struct hp_answer **out)
{
    struct hp_topdown_comparison *comparison = hp_answer_create(kind, sizeof(*comparison), out);
    comparison->a = run_a;
    comparison->b = run_b;
    comparison->cores_a = hp_cores_of(run_a);
    comparison->cores_b = hp_cores_of(run_b);
    HP_EACH (a, comparison->cores_a)
        HP_EACH (b, comparison->cores_b)
            if (hp_equal((*a)->core, (*b)->core))
                add_pair(comparison, *a, *b, list);
    if (!comparison->changes.count)
        add_pair(comparison, comparison->cores_a.items[0], comparison->cores_b.items[0], list);
    hp_notes *notes = &comparison->answer.notes;
    hp_notes_merge(notes, "A: ", &run_a->notes);
    hp_cores_warn(&comparison->cores_a, "A: ", notes);
    hp_notes_merge(notes, "B: ", &run_b->notes);
    hp_cores_warn(&comparison->cores_b, "B: ", notes);
    return comparison;
}

// A flag per change: whether the view shows it.
static bool *choose_changes(const struct hp_topdown_comparison *comparison, struct hp_view *view)
{
    HP_AUTO_VEC hp_branches branches = {0};
    HP_EACH (change, comparison->changes)
        HP_PUSH(branches, hp_node_branch(node_of(change)->level, change->difference.delta));
    if (comparison->title_a)
        return hp_view_prune(view, "entries", &branches);
    bool *kept = hp_alloc(branches.count, sizeof(*kept));
    memset(kept, true, hp_view_rows(view, "changes", branches.count, SIZE_MAX));
    return kept;
}

static void add_changes(const void *self, struct hp_view *view, cJSON *rows)
{
    const struct hp_topdown_comparison *comparison = self;
    HP_AUTO_FREE bool *kept = choose_changes(comparison, view);
    HP_EACH (change, comparison->changes) {
        if (!kept[change - comparison->changes.items])
            continue;
        const struct hp_difference *difference = &change->difference;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "metric_name", node_of(change)->path);
        hp_json_add_number(row, "value_a", value_of(difference->a));
        hp_json_add_number(row, "value_b", value_of(difference->b));
        hp_json_add_number(row, "delta", difference->delta);
        hp_json_add_number(row, "delta_percent",
                           100 * difference->delta / fabs(value_of(difference->a)));
        hp_json_add_string(row, "direction", hp_verdict_name(difference->verdict));
        hp_json_add_string(row, "unit", node_of(change)->unit);
        hp_json_add_number(row, "level", node_of(change)->level);
        hp_node_add_doubt(difference->a, row);
        hp_node_add_doubt(difference->b, row);
        if (units_differ(difference))
            hp_json_add_string(row, "unit_b", difference->b->unit);
        if (*change->core)
            hp_json_add_string(row, "core", change->core);
    }
}

static void add_funnels(const void *self, struct hp_view *view, cJSON *json)
{
    const struct hp_topdown_comparison *comparison = self;
    hp_json_add_string(json, "label_a", comparison->title_a);
    hp_json_add_string(json, "label_b", comparison->title_b);
    hp_json_add_string(json, "run_id_a", comparison->a->id);
    hp_json_add_string(json, "run_id_b", comparison->b->id);
    hp_json_add_number(json, "useful_work_a", comparison->useful_a);
    hp_json_add_number(json, "useful_work_b", comparison->useful_b);
    add_changes(self, view, hp_json_add_array(json, "entries"));
}

static void write_changes(const struct hp_topdown_comparison *comparison, struct hp_view *view)
{
    bool as_tree = comparison->title_a;
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "llrrrll"};
    hp_table_add(&table, HP_INK_DIM, as_tree ? "|Pipeline Slots (100%%)" : "|Metric");
    hp_table_add(&table, HP_INK_DIM, "%s|%s|Delta||", as_tree ? comparison->title_a : "A",
                 as_tree ? comparison->title_b : "B");
    HP_AUTO_FREE bool *kept = choose_changes(comparison, view);
    HP_EACH (change, comparison->changes) {
        if (!kept[change - comparison->changes.items])
            continue;
        const struct hp_difference *difference = &change->difference;
        const struct hp_node *node = node_of(change);
        enum hp_ink ink = hp_verdict_is_clear(difference->verdict)
                              ? hp_verdict_ink(difference->verdict)
                              : HP_INK_DIM;
        hp_table_add(&table, HP_INK_DIM, "%s", hp_core_title(change->core));
        hp_table_add(&table, HP_INK_PLAIN, "%*s%s|%s|%s", as_tree ? 2 * (node->level - 1) : 0, "",
                     as_tree ? hp_name_leaf(node->path) : node->path,
                     hp_topdown_figure(value_of(difference->a), node->unit).text,
                     hp_topdown_figure(value_of(difference->b), node->unit).text);
        hp_table_add(&table, ink,
                     !difference->verdict                ? "-"
                     : hp_unit_is_percentage(node->unit) ? "%+.1f"
                                                         : "%+.4g",
                     difference->delta);
        hp_table_add_unit(&table, units_differ(difference) ? "(units differ)" : node->unit);
        hp_table_add(&table, ink, "%s",
                     is_unreliable(difference->a) || is_unreliable(difference->b) ? "unreliable"
                     : difference->verdict ? hp_verdict_name(difference->verdict)
                                           : "");
    }
    hp_table_write(&table, view);
    hp_print(view, "\n");
    hp_write_wrapped(view, "",
                     "Shares add up to 100%%, so one rises when another falls, and two runs give "
                     "no estimate of noise. Confirm a gain by time or throughput.");
}

static void write_funnels(const void *self, struct hp_view *view)
{
    const struct hp_topdown_comparison *comparison = self;
    hp_print(view, "Useful work (Retiring): %s -> %s\n\n",
             hp_topdown_figure(comparison->useful_a, "%").text,
             hp_topdown_figure(comparison->useful_b, "%").text);
    write_changes(comparison, view);
}

static void write_text(const void *self, struct hp_view *view)
{
    const struct hp_topdown_comparison *comparison = self;
    hp_print(view, "A: ");
    hp_topdown_write_heading(comparison->a, &comparison->cores_a, view);
    hp_print(view, "B: ");
    hp_topdown_write_heading(comparison->b, &comparison->cores_b, view);
    hp_print(view, "\n");
    if (comparison->changes.count)
        write_changes(comparison, view);
    else
        hp_print(view, "No significant differences: nothing moved by %g or more.\n",
                 comparison->threshold);
    hp_write_notes(view, &comparison->answer.notes, HP_NOTE_GATE_FAILED);
}

static void write_csv(const cJSON *rows, FILE *out)
{
    hp_topdown_write_csv(
        out, "metric_name,value_a,value_b,delta,delta_percent,direction,unit,level", rows);
}

static void deinit(void *self)
{
    struct hp_topdown_comparison *comparison = self;
    hp_cores_deinit(&comparison->cores_a);
    hp_cores_deinit(&comparison->cores_b);
    free(comparison->changes.items);
}

struct hp_error *hp_compare_topdown(const struct hp_run *a, const struct hp_run *b,
                                    double threshold, double fail_above, struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {.json = add_changes,
                                               .list_key = "changes",
                                               .text = write_text,
                                               .csv = write_csv,
                                               .page = hp_topdown_comparison_write_page,
                                               .deinit = deinit};
    struct hp_topdown_comparison *comparison = pair_up(&kind, a, b, hp_differences_by_size, out);
    if (!comparison->changes.count)
        return hp_error_create(HP_ERROR_NOT_FOUND, "runs %s and %s have no measured node in common",
                               a->id, b->id);
    comparison->threshold = threshold;
    HP_EACH (change, comparison->changes)
        comparison->answer.failed |= change->difference.verdict == HP_REGRESSED &&
                                     fabs(change->difference.delta) > fail_above;
    HP_KEEP(change, comparison->changes, fabs(change->difference.delta) >= threshold);
    if (comparison->answer.failed)
        hp_warn(&comparison->answer.notes, HP_NOTE_GATE_FAILED,
                "Failed: a share of the slots got worse by more than %g points.", fail_above);
    return NULL;
}

void hp_compare_funnels(const struct hp_run *a, const struct hp_run *b, const char *title_a,
                        const char *title_b, int depth, struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {
        .json = add_funnels, .warns = true, .text = write_funnels, .deinit = deinit};
    struct hp_topdown_comparison *comparison = pair_up(&kind, a, b, hp_differences_by_tree, out);
    comparison->title_a = title_a;
    comparison->title_b = title_b;
    HP_KEEP(change, comparison->changes, !depth || node_of(change)->level <= depth);
}
