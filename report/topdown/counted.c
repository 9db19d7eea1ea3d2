#include "report/topdown/counted.h"

#include "report/figures.h"
#include "report/run/function.h"
#include "report/run/quality.h"
#include "report/run/report.h"
#include "report/topdown/chart.h"
#include "report/topdown/slot_map.h"
#include "tma/guide/names.h"
#include "tma/model.h"

enum {
    SCREENFUL_OF_FUNCTIONS = 12
};

static void prune_metrics(const struct hp_topdown_tree *tree, struct hp_view *view, cJSON *rows)
{
    HP_AUTO_VEC hp_branches branches = {0};
    HP_EACH (metric, tree->metrics)
        HP_PUSH(branches, hp_node_branch(metric->level, metric->value));
    HP_AUTO_FREE bool *kept = hp_view_prune(view, "metrics", &branches);
    for (size_t i = branches.count; i--;)
        if (!kept[i])
            cJSON_DeleteItemFromArray(rows, i);
}

void hp_counted_add_json(const struct hp_run *run, const hp_cores *cores, struct hp_view *view,
                         cJSON *object)
{
    if (run->topdown) {
        const cJSON *others = hp_json_get(hp_result_add_json(run->topdown, object), "other_cores");
        for (size_t i = 0; i < run->topdown->trees.count; i++)
            prune_metrics(&run->topdown->trees.items[i], view,
                          hp_json_get(i ? cJSON_GetArrayItem(others, i - 1) : object, "metrics"));
        return;
    }
    cJSON *rows = hp_json_add_array(object, "metrics");
    HP_AUTO_VEC hp_nodes nodes = hp_nodes_shown(cores->items[0], 0, view);
    HP_EACH (each, nodes) {
        const struct hp_node *node = *each;
        const struct hp_topdown_metric metric = {
            hp_name_leaf(node->path),
            node->path,
            hp_unit_is_counted_slots(node->unit) ? HP_TMA_SLOTS_UNIT : node->unit,
            node->level,
            node->value,
            .over_threshold = NAN,
            .counted_pct = NAN};
        hp_node_add_doubt(node, hp_members_to_json(hp_topdown_metric_members, &metric,
                                                   hp_json_add_object(rows, NULL)));
    }
}

static void write_method(const struct hp_topdown_tree *tree, bool user_only, struct hp_view *view)
{
    HP_AUTO_FREE char *turns =
        hp_format("; scaled from %u group%s of counters, each on for at least %.1f%% of the time",
                  tree->groups, hp_plural(tree->groups), tree->counted_pct);
    if (isnan(tree->counted_pct))
        hp_print(view, "No time on %s\n", tree->model_title);
    else
        hp_write_wrapped(view, "", "Top-down on %s%s%s%s", tree->model_title,
                         tree->estimate ? " (an estimate)" : "",
                         user_only ? ", without time in the kernel" : "",
                         tree->counted_pct < 99 ? turns : "");
}

static void write_other_metrics(const struct hp_topdown_tree *tree, struct hp_view *view)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrl"};
    HP_EACH (metric, tree->metrics) {
        if (metric->level)
            continue;
        bool absent = isnan(metric->value);
        enum hp_ink ink = metric->over_threshold > 0 ? HP_INK_YELLOW : HP_INK_PLAIN;
        hp_table_add(&table, ink, "%s", metric->name);
        hp_table_add(&table, absent ? HP_INK_DIM : ink, absent ? "-" : "%.*f",
                     fabs(metric->value) < 1000 ? 2 : 0, metric->value);
        hp_table_add(&table, HP_INK_DIM, "%s",
                     absent && metric->reason ? metric->reason : metric->unit);
    }
    if (!table.cells.count || isnan(tree->counted_pct))
        return;
    hp_ink_print(view, HP_INK_BOLD, "\nOther metrics on %s\n", tree->model_title);
    hp_table_write(&table, view);
}

void hp_counted_write(const struct hp_run *run, const hp_cores *cores, struct hp_view *view)
{
    if (!cores->count || !hp_run_has_topdown(run))
        return; // a note says why
    hp_print(view, "\n");
    for (size_t i = 0; run->topdown && i < run->topdown->trees.count; i++)
        write_method(&run->topdown->trees.items[i], run->topdown->user_only, view);
    hp_topdown_write_chart(cores, 0, false, view);
    for (size_t i = 0; run->topdown && i < run->topdown->trees.count; i++)
        write_other_metrics(&run->topdown->trees.items[i], view);
}

struct collection {
    struct hp_answer answer;
    const struct hp_run *run;
    hp_cores cores;
    struct hp_selection selection; // these are zero unless it was by function
    hp_hotspots functions;
    struct hp_slot_map *slots;
};

static void add_functions(const struct collection *collection, struct hp_view *view, cJSON *rows)
{
    const struct hp_selection *selection = &collection->selection;
    hp_hotspots shown = collection->functions;
    shown.count = hp_view_rows(view, "functions", shown.count, SCREENFUL_OF_FUNCTIONS);
    HP_EACH (hot, shown) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_add_identity(row, selection->profile, hot->function);
        hp_add_place(row, hot->hot_file, hot->hot_line);
        hp_add_share(row, "self_pct", "self_seconds", &selection->account, hot->self_weight);
        hp_json_add_number(row, "self_samples", hot->self_samples);
    }
    hp_slot_map_add_functions(collection->slots, &shown, rows);
}

static void add_json(const void *self, struct hp_view *view, cJSON *json)
{
    const struct collection *collection = self;
    const struct hp_run *run = collection->run;
    hp_counted_add_json(run, &collection->cores, view, json);
    hp_add_run(json, run);
    int measured = 0;
    HP_EACH (metric, run->topdown->trees.items[0].metrics)
        measured += !isnan(metric->value);
    hp_json_add_number(json, "samples", measured);
    hp_json_add_bool(json, "stored", run->stored);
    hp_add_ending(json, run);
    if (collection->slots)
        add_functions(collection, view, hp_json_add_array(json, "functions"));
}

static void write_text(const void *self, struct hp_view *view)
{
    const struct collection *collection = self;
    const struct hp_run *run = collection->run;
    hp_ink_print(view, HP_INK_BOLD, "%s", run->command);
    hp_print(view, ": counted for %s%s\n", hp_seconds(run->wall_seconds).text,
             run->system_wide ? ", across all processes" : "");
    hp_counted_write(run, &collection->cores, view);
    hp_slot_map_write(collection->slots, &collection->functions, view);
}

static void write_page(const void *self, struct hp_view *view)
{
    const struct collection *collection = self;
    hp_write_page_of_run(collection->run, &(struct hp_scope){0}, NULL, &collection->answer.notes,
                         view);
}

static void deinit(void *self)
{
    struct collection *collection = self;
    hp_cores_deinit(&collection->cores);
    hp_slot_map_destroy(collection->slots);
    hp_selection_deinit(&collection->selection);
    free(collection->functions.items);
}

struct hp_answer *hp_collection(const struct hp_run *run)
{
    static const struct hp_answer_kind kind = {
        .json = add_json, .warns = true, .text = write_text, .page = write_page, .deinit = deinit};
    struct hp_answer *answer;
    struct collection *collection = hp_answer_create(&kind, sizeof(*collection), &answer);
    collection->run = run;
    collection->cores = hp_cores_of(run);
    hp_notes_merge(&answer->notes, "", &run->notes);
    hp_cores_warn(&collection->cores, "", &answer->notes);
    if (hp_run_has_samples(run)) {
        collection->selection = hp_select(run, (struct hp_choice){0});
        collection->functions = hp_hotspots_compute(&collection->selection);
        HP_KEEP(hot, collection->functions, hot->self_samples);
        collection->slots = hp_slot_map_create(&collection->selection, &answer->notes);
        hp_quality_warn(&collection->selection, &answer->notes);
    }
    return answer;
}
