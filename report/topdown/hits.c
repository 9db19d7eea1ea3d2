#include "report/topdown/hits.h"

#include "base/text.h"
#include "measure/runs.h"
#include "report/topdown/analysis_text.h"
#include "report/topdown/cores.h"
#include "tma/guide/guide.h"
#include "tma/guide/names.h"
#include "tma/section.h"

enum {
    MOST_ROWS = 200
};

struct hit {
    size_t run_index;
    struct hp_node node; // without its relatives
    const char *core;    // NULL unless the CPU is hybrid
};

struct search {
    HP_VEC(const char *) names; // folded: as typed, and then what else the node is called
    double min_pct;
    bool name_exists; // even if it is nowhere high enough
    HP_VEC(struct hit) exact, partial;
    struct hp_string_table strings;
};

static void search_deinit(struct search *search)
{
    free(search->names.items);
    free(search->exact.items);
    free(search->partial.items);
    hp_string_table_deinit(&search->strings);
}

static void add_name(struct search *search, const char *name)
{
    HP_AUTO_FREE char *folded = hp_name_fold(name);
    HP_PUSH(search->names, hp_intern(&search->strings, folded));
}

// So that DRAM_Bound also finds the runs from CPUs that call it L3_Miss_Bound.
static void add_names(struct search *search, const char *typed)
{
    add_name(search, typed);
    const struct hp_guide_topic *topic = hp_guide_find(typed);
    if (!topic)
        return;
    if (!hp_name_ends_path(search->names.items[0], topic->path))
        add_name(search, hp_name_leaf(topic->path));
    HP_EACH (alias, topic->entry->aliases)
        add_name(search, *alias);
}

static void search_nodes(struct search *search, const hp_nodes *nodes, struct hit hit)
{
    HP_EACH (each, *nodes) {
        const struct hp_node *node = *each;
        HP_AUTO_FREE char *whole = hp_name_fold(node->path);
        bool exact = false;
        HP_EACH (name, search->names)
            exact |= hp_ends_with(whole, *name) && hp_name_ends_path(*name, node->path);
        if (!exact && !strstr(whole, search->names.items[0]))
            continue;
        search->name_exists |= exact;
        if (!(node->value >= search->min_pct) || !hp_unit_is_percentage(node->unit))
            continue;
        hit.node = (struct hp_node){.path = hp_intern(&search->strings, node->path),
                                    .unit = hp_intern(&search->strings, node->unit),
                                    .value = node->value,
                                    .level = node->level};
        HP_PUSH(*(exact ? &search->exact : &search->partial), hit);
    }
}

static void search_run(struct search *search, const struct hp_run *run, size_t run_index)
{
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(run);
    HP_EACH (core, cores) {
        struct hit hit = {.run_index = run_index,
                          .core =
                              cores.count > 1 ? hp_intern(&search->strings, (*core)->core) : NULL};
        search_nodes(search, &(*core)->nodes, hit);
        search_nodes(search, &(*core)->others, hit);
    }
}

static int by_rank(const void *left, const void *right)
{
    const struct hit *a = left, *b = right;
    int order = hp_node_order(&a->node, &b->node);
    return order ? order : HP_ORDER(a->run_index, b->run_index);
}

struct hp_error *hp_hits_find(const struct hp_call *call, const char *name, double min_pct,
                              cJSON *rows)
{
    HP_SCOPED(search_deinit) struct search search = {.min_pct = min_pct};
    add_names(&search, name);
    if (!*search.names.items[0])
        return hp_error_create(HP_ERROR_USAGE, "'%s' is not the name of a node", name);
    struct hp_run_filter filter = hp_runs_filter(call->args);
    filter.section = HP_TOPDOWN_SECTION;
    filter.with_metrics = true;
    HP_SCOPED(hp_run_list_deinit) hp_run_list runs = {0};
    HP_TRY(hp_runs_find(call, &filter, &runs));
    for (size_t i = 0; i < runs.count; i++)
        search_run(&search, runs.items[i], i);

    __auto_type hits = search.name_exists ? &search.exact : &search.partial;
    HP_SORT(*hits, by_rank);
    for (size_t i = 0; i < hits->count && i < MOST_ROWS; i++) {
        const struct hit *hit = &hits->items[i];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_runs_describe(runs.items[hit->run_index], row);
        hp_json_add_string(row, "metric_name", hit->node.path);
        hp_json_add_number(row, "avg_value", hit->node.value);
        hp_json_add_string(row, "unit", hit->node.unit);
        hp_json_add_string(row, "match", search.name_exists ? "exact" : "substring");
        hp_json_add_bool(row, "truncated", hits->count > MOST_ROWS);
        if (hit->core)
            hp_json_add_string(row, "core", hit->core);
    }
    return NULL;
}

static void write_none(FILE *out, const char *name, double min_pct)
{
    fprintf(out, "No runs found where %s >= %g%%.\n", name, min_pct);
    if (hp_guide_find(name))
        return;
    HP_AUTO(hp_error) struct hp_error *unknown = hp_guide_unknown(name);
    fprintf(out, "No metric has exactly that name; %s\n", unknown->hint);
}

void hp_hits_write_text(const struct hp_view *view, FILE *out, const char *name, double min_pct)
{
    HP_AUTO_FREE char *shown = hp_text_printable(name);
    const cJSON *first = view->data->child, *row;
    if (!first) {
        write_none(out, shown, min_pct);
        return;
    }
    bool exact = hp_equal(hp_json_text(first, "match"), "exact");
    fprintf(out, exact ? "Runs where %s >= %g%%\n" : "Runs where a path containing '%s' >= %g%%\n",
            shown, min_pct);
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lllrlll"};
    hp_table_add_titles(&table, "Run|Started (UTC)|Process|Value||Node|");
    cJSON_ArrayForEach (row, view->data) {
        const char *unit = hp_json_text(row, "unit");
        hp_table_add(&table, HP_INK_PLAIN, "%s", hp_json_text(row, "run_id"));
        hp_table_add(&table, HP_INK_PLAIN, "%.16s", hp_json_text(row, "started_at"));
        hp_table_add(&table, HP_INK_PLAIN, "%s", hp_json_text(row, "process_name"));
        hp_table_add(&table, HP_INK_BOLD, "%s",
                     hp_analysis_figure(hp_json_number(row, "avg_value"), unit).text);
        hp_analysis_add_unit(&table, unit);
        hp_table_add(&table, HP_INK_PLAIN, "%s", hp_json_text(row, "metric_name"));
        hp_table_add(&table, HP_INK_DIM, "%s", hp_json_text(row, "core"));
    }
    hp_table_write(&table, view, out);
    if (hp_json_bool(first, "truncated"))
        fprintf(out, "These are the first %d; narrow the search by time or labels.\n", MOST_ROWS);
}
