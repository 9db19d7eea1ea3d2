#include "report/topdown/hits.h"

#include "base/timestamp.h"
#include "report/figures.h"
#include "report/topdown/chart.h"
#include "tma/guide/guide.h"
#include "tma/guide/names.h"

enum {
    MOST_ROWS = 200
};

struct search {
    HP_VEC(const char *) names; // folded: as typed, and then what else the node is called
    double min_pct;
    bool name_exists; // even if it is nowhere high enough
    hp_hit_list exact, partial;
    struct hp_string_table strings;
};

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

static void search_nodes(struct search *search, const hp_nodes *nodes, struct hp_hit hit)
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
                                    .level = node->level,
                                    .unreliable = node->unreliable};
        HP_PUSH(*(exact ? &search->exact : &search->partial), hit);
    }
}

static int by_rank(const void *left, const void *right)
{
    const struct hp_hit *a = left, *b = right;
    int order = hp_node_order(&a->node, &b->node);
    return order ? order : HP_ORDER(a->run_index, b->run_index);
}

static void add_json(const void *self, struct hp_view *view, cJSON *rows)
{
    (void)view;
    const struct hp_hits *hits = self;
    HP_EACH (hit, hits->rows) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_add_run(row, hit->run);
        hp_json_add_string(row, "metric_name", hit->node.path);
        hp_json_add_number(row, "avg_value", hit->node.value);
        hp_json_add_string(row, "unit", hit->node.unit);
        hp_json_add_string(row, "match", hits->is_exact ? "exact" : "substring");
        hp_node_add_doubt(&hit->node, row);
        hp_json_add_bool(row, "truncated", hits->truncated);
        if (*hit->core)
            hp_json_add_string(row, "core", hit->core);
    }
}

static void write_text(const void *self, struct hp_view *view)
{
    const struct hp_hits *hits = self;
    if (!hits->rows.count) {
        hp_print(view, "No runs found where %s >= %g%%.\n", hits->name, hits->min_pct);
        HP_AUTO(hp_error)
        struct hp_error *unknown = hp_guide_find(hits->name) ? NULL : hp_guide_unknown(hits->name);
        if (unknown)
            hp_advise(view, HP_INK_PLAIN, "No metric has exactly that name; %s\n", unknown->hint);
        return;
    }
    hp_print(view,
             hits->is_exact ? "Runs where %s >= %g%%\n"
                            : "Runs where a path containing '%s' >= %g%%\n",
             hits->name, hits->min_pct);
    HP_SCOPED(hp_table_deinit)
    struct hp_table table = hp_table_titled("lllrlll", "Run|Started (UTC)|Process|Value||Node|");
    HP_EACH (hit, hits->rows) {
        hp_table_add(&table, HP_INK_PLAIN, "%s|%.16s|%s", hit->run->id,
                     hp_timestamp(hit->run->started_ns).text, hit->run->process_name);
        hp_table_add(&table, HP_INK_BOLD, "%s",
                     hp_topdown_figure(hit->node.value, hit->node.unit).text);
        hp_table_add_unit(&table, hit->node.unit);
        hp_table_add(&table, HP_INK_PLAIN, "%s%s", hit->node.path,
                     hit->node.unreliable ? " (unreliable)" : "");
        hp_table_add(&table, HP_INK_DIM, "%s", hit->core);
    }
    hp_table_write(&table, view);
    if (hits->truncated)
        hp_print(view, "These are the first %d; narrow the search by time or labels.\n", MOST_ROWS);
}

static void write_csv(const cJSON *rows, FILE *out)
{
    hp_topdown_write_csv(
        out,
        "run_id,started_at,process_name,labels,level,metric_name,avg_value,unit,match,truncated",
        rows);
}

static void deinit(void *self)
{
    free(((struct hp_hits *)self)->rows.items);
    hp_string_table_deinit(&((struct hp_hits *)self)->strings);
}

struct hp_error *hp_hits_find(const hp_run_list *runs, const char *name, double min_pct,
                              struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {.json = add_json,
                                               .list_key = "runs",
                                               .text = write_text,
                                               .csv = write_csv,
                                               .deinit = deinit};
    struct search search = {.min_pct = min_pct};
    add_names(&search, name);
    bool is_name = *search.names.items[0];
    for (size_t i = 0; is_name && i < runs->count; i++) {
        HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(runs->items[i]);
        HP_EACH (core, cores) {
            struct hp_hit hit = {runs->items[i], i,
                                 .core = hp_intern(&search.strings, hp_core_name(&cores, *core))};
            search_nodes(&search, &(*core)->nodes, hit);
            search_nodes(&search, &(*core)->others, hit);
        }
    }
    hp_hit_list rows = search.name_exists ? search.exact : search.partial;
    free(search.name_exists ? search.partial.items : search.exact.items);
    free(search.names.items);
    HP_SORT(rows, by_rank);
    struct hp_hits *hits = hp_answer_create(&kind, sizeof(*hits), out);
    *hits = (struct hp_hits){hits->answer,           name, min_pct,       search.name_exists,
                             rows.count > MOST_ROWS, rows, search.strings};
    hits->rows.count = HP_MIN(rows.count, MOST_ROWS);
    return is_name ? NULL : hp_error_create(HP_ERROR_USAGE, "'%s' is not the name of a node", name);
}
