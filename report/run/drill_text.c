#include "report/run/drill_text.h"

#include <math.h>

#include "base/text.h"
#include "report/run/drill.h"
#include "report/text/table.h"

enum {
    MOST_DEFINITIONS = 5,
    EDGE_FIGURES_WIDTH = 58,
    TREE_FIGURES_WIDTH = 30,
    MODULE_FIGURES_WIDTH = 56,
    LEAST_NAME_WIDTH = 24,
    DEEPEST_INDENT = 20
};

static void write_share(FILE *out, const cJSON *row, const char *pct_key, const char *seconds_key)
{
    double seconds = hp_json_number(row, seconds_key);
    fprintf(out, "%.1f%%", hp_json_number(row, pct_key));
    if (!isnan(seconds))
        fprintf(out, " (%s)", hp_seconds(seconds).text);
}

void hp_drill_write_scope(const struct hp_view *view, FILE *out)
{
    const cJSON *scope = hp_json_get(view->data, "selection");
    if (!scope)
        return;
    double count = hp_json_number(scope, "thread_count");
    fprintf(out, "%.0f thread%s matching '%s': ", count, count == 1 ? "" : "s",
            hp_json_text(scope, "thread"));
    write_share(out, scope, "pct", "seconds");
    fputs(" of the run\n", out);
}

void hp_drill_write_focus(const struct hp_view *view, FILE *out)
{
    const cJSON *function = hp_json_get(view->data, "function");
    const cJSON *definitions = hp_json_get(function, "definitions"), *definition;
    int count = cJSON_GetArraySize(definitions), shown = 0;
    fputc('\n', out);
    cJSON_ArrayForEach (definition, definitions) {
        if (shown++ == MOST_DEFINITIONS)
            break;
        HP_AUTO_FREE char *place = hp_place_of(definition);
        HP_AUTO_FREE char *name =
            hp_short_name(hp_json_text(definition, "signature"), 2 * view->width);
        hp_ink_printf(view, out, HP_INK_BOLD, "%s", name);
        hp_ink_printf(view, out, HP_INK_DIM, "  %s", place);
        fputc('\n', out);
    }
    if (count > 1)
        fprintf(out,
                "%d functions have this name and count as one; tell them apart by signature, "
                "FILE:NAME or --module.\n",
                count);
    write_share(out, function, "total_pct", "total_seconds");
    fputs(" in all, ", out);
    write_share(out, function, "self_pct", "self_seconds");
    fprintf(out, " in its own code%s\n", hp_json_bool(function, "recursive") ? "; recursive" : "");
}

static void add_share_cells(struct hp_table *table, const cJSON *row, const char *pct_key,
                            const char *seconds_key)
{
    double pct = hp_json_number(row, pct_key);
    hp_table_add(table, hp_heat_ink(pct), "%.1f%%", pct);
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_seconds(hp_json_number(row, seconds_key)).text);
}

static void write_edges(const struct hp_view *view, FILE *out, const char *title,
                        const cJSON *edges, double count)
{
    fputc('\n', out);
    hp_ink_printf(view, out, HP_INK_BOLD, "%s", title);
    fputs(count ? "\n" : ": none\n", out);
    if (!count)
        return;
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "rrrll"};
    hp_table_add_titles(&table, "share|of run|time|function|call at");
    const cJSON *edge;
    cJSON_ArrayForEach (edge, edges) {
        HP_AUTO_FREE char *place = hp_json_string(edge, "file") ? hp_place_of(edge) : hp_strdup("");
        HP_AUTO_FREE char *name = hp_short_name(
            hp_json_text(edge, "name"), HP_MAX(view->width - EDGE_FIGURES_WIDTH, LEAST_NAME_WIDTH));
        hp_table_add(&table, HP_INK_PLAIN, "%.1f%%", hp_json_number(edge, "share_pct"));
        add_share_cells(&table, edge, "pct", "seconds");
        hp_table_add(&table, HP_INK_PLAIN, "%s", name);
        hp_table_add(&table, HP_INK_DIM, "%s", place);
        count--;
    }
    hp_table_write(&table, view, out);
    if (count > 0)
        fprintf(out, "  and %.0f more (--top 0 shows all)\n", count);
}

struct branch {
    const cJSON *row;
    size_t depth;
    bool has_elder, has_younger; // siblings
};

typedef HP_VEC(struct branch) branches;

static branches find_branches(const cJSON *rows)
{
    branches all = {0};
    HP_AUTO_VEC hp_index_vec path = {0};
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        size_t depth = hp_json_number(row, "depth");
        bool has_elder = depth < path.count;
        if (has_elder) {
            all.items[path.items[depth]].has_younger = true;
            path.count = depth;
        }
        unsigned index = HP_PUSH(all, {row, depth, has_elder, false});
        HP_PUSH(path, index);
    }
    return all;
}

// Only a fork indents, so an only callee stands right under its caller.
static char *indent_of(const struct branch *const *path, size_t count)
{
    HP_AUTO_VEC HP_VEC(const char *) marks = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_own = i + 1 == count;
        if (path[i]->has_younger)
            HP_PUSH(marks, is_own ? "├ " : "│ ");
        else if (path[i]->has_elder)
            HP_PUSH(marks, is_own ? "└ " : "  ");
    }
    size_t first = marks.count > DEEPEST_INDENT ? marks.count - DEEPEST_INDENT : 0;
    char *indent = hp_alloc(DEEPEST_INDENT + 1, sizeof("│ ")),
         *end = stpcpy(indent, first ? "…" : "");
    for (size_t i = first; i < marks.count; i++)
        end = stpcpy(end, marks.items[i]);
    return indent;
}

static void write_tree(const struct hp_view *view, FILE *out, const cJSON *rows)
{
    HP_AUTO_VEC branches all = find_branches(rows);
    HP_AUTO_VEC HP_VEC(const struct branch *) path = {0};
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "rrrl"};
    hp_table_add_titles(&table, "total|time|self|function, above what it calls");
    HP_EACH (branch, all) {
        path.count = branch->depth;
        HP_PUSH(path, branch);
        HP_AUTO_FREE char *indent = indent_of(path.items, path.count);
        int room = view->width - TREE_FIGURES_WIDTH - hp_text_width(indent);
        HP_AUTO_FREE char *name =
            hp_short_name(hp_json_text(branch->row, "name"), HP_MAX(room, LEAST_NAME_WIDTH));
        double self = hp_json_number(branch->row, "self_pct");
        add_share_cells(&table, branch->row, "total_pct", "total_seconds");
        hp_table_add(&table, self ? HP_INK_PLAIN : HP_INK_DIM, "%.1f%%", self);
        hp_table_add(&table, HP_INK_PLAIN, "%s%s", indent, name);
    }
    fputc('\n', out);
    hp_table_write(&table, view, out);
}

static void write_modules(const struct hp_view *view, FILE *out)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "rrll"};
    hp_table_add_titles(&table, "self|time|module|path");
    const cJSON *module;
    cJSON_ArrayForEach (module, hp_json_get(view->data, "modules")) {
        HP_AUTO_FREE char *path =
            hp_text_elide(hp_json_text(module, "path"),
                          HP_MAX(view->width - MODULE_FIGURES_WIDTH, LEAST_NAME_WIDTH));
        add_share_cells(&table, module, "self_pct", "self_seconds");
        hp_table_add(&table, HP_INK_PLAIN, "%s", hp_json_text(module, "name"));
        hp_table_add(&table, HP_INK_DIM, "%s", *path == '[' ? "" : path);
    }
    fputc('\n', out);
    hp_table_write(&table, view, out);
}

static void write_threads(const struct hp_view *view, FILE *out, const cJSON *threads)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "rrrll"};
    hp_table_add_titles(&table, "share|time|tid|thread|process");
    const cJSON *thread;
    cJSON_ArrayForEach (thread, threads) {
        add_share_cells(&table, thread, "self_pct", "self_seconds");
        hp_table_add(&table, HP_INK_PLAIN, "%.0f", hp_json_number(thread, "tid"));
        hp_table_add(&table, HP_INK_PLAIN, "%s", hp_json_text(thread, "name"));
        hp_table_add(&table, HP_INK_DIM, "%s", hp_json_text(thread, "process"));
    }
    fputc('\n', out);
    hp_table_write(&table, view, out);
}

bool hp_drill_write_views(const struct hp_view *view, FILE *out)
{
    const cJSON *function = hp_json_get(view->data, "function");
    const cJSON *tree = hp_json_get(view->data, "call_tree");
    const cJSON *threads = hp_json_get(view->data, "by_thread");
    bool by_module = hp_drill_is_by(view->call, "module");
    if (function) {
        hp_drill_write_focus(view, out);
        write_edges(view, out, "Callers", hp_json_get(function, "callers"),
                    hp_json_number(function, "caller_count"));
    }
    if (tree)
        write_tree(view, out, tree);
    else if (function)
        write_edges(view, out, "Callees", hp_json_get(function, "callees"),
                    hp_json_number(function, "callee_count"));
    if (threads)
        write_threads(view, out, threads);
    if (by_module)
        write_modules(view, out);
    return function || tree || threads || by_module;
}
