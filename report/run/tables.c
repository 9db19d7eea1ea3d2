#include "report/annotate/source.h"
#include "report/figures.h"
#include "report/run/function.h"
#include "report/run/processes.h"
#include "report/run/report.h"

enum {
    TREE_FIGURES_WIDTH = 30,
    MODULE_FIGURES_WIDTH = 56,
    LEAST_NAME_WIDTH = 24,
    WIDEST_NAME = 90,
    DEEPEST_INDENT = 20
};

struct branch {
    const struct hp_call_node *node;
    size_t depth;
    bool has_elder, has_younger; // siblings
};

typedef HP_VEC(struct branch) branches;

static branches find_branches(const struct hp_report *report, struct hp_view *view)
{
    branches all = {0};
    HP_AUTO_FREE bool *kept = hp_view_prune(view, "call_tree", &report->branches);
    HP_AUTO_VEC hp_index_vec path = {0};
    for (size_t i = 0; i < report->tree_rows.count; i++) {
        if (!kept[i])
            continue;
        size_t depth = report->branches.items[i].depth;
        bool has_elder = depth < path.count;
        if (has_elder) {
            all.items[path.items[depth]].has_younger = true;
            path.count = depth;
        }
        unsigned index = HP_PUSH(
            all, {&report->tree.items[report->tree_rows.items[i]], depth, has_elder, false});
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

static void add_tree(const struct hp_report *report, struct hp_view *view, struct hp_table *table)
{
    const struct hp_selection *selection = &report->focus.selection;
    HP_AUTO_VEC branches all = find_branches(report, view);
    HP_AUTO_VEC HP_VEC(const struct branch *) path = {0};
    table->name = "call_tree";
    table->alignment = "rrrl";
    hp_table_add(table, HP_INK_DIM, "total|%s|self|function, above what it calls",
                 hp_amount_title(&selection->account));
    HP_EACH (branch, all) {
        path.count = branch->depth;
        HP_PUSH(path, branch);
        HP_AUTO_FREE char *indent = indent_of(path.items, path.count);
        int room = view->width - TREE_FIGURES_WIDTH - hp_text_width(indent);
        HP_AUTO_FREE char *name =
            hp_short_name(hp_call_node_name(selection->profile, branch->node),
                          HP_MIN(HP_MAX(room, LEAST_NAME_WIDTH), WIDEST_NAME));
        double self = hp_account_pct(&selection->account, branch->node->self_weight);
        hp_table_add_share(table, &selection->account, branch->node->total_weight);
        hp_table_add(table, self ? HP_INK_PLAIN : HP_INK_DIM, "%.1f%%", self);
        hp_table_add(table, HP_INK_PLAIN, "%s%s", indent, name);
    }
}

static void add_modules(const struct hp_report *report, struct hp_view *view,
                        struct hp_table *table)
{
    table->alignment = "rrll";
    hp_table_add(table, HP_INK_DIM, "self|%s|module|path",
                 hp_amount_title(&report->through.account));
    HP_AUTO_VEC hp_module_shares shares = hp_report_modules(report);
    shares.count = hp_view_wanted(view, shares.count, HP_SCREENFUL_OF_ROWS);
    HP_EACH (share, shares) {
        const struct hp_module *module = &report->through.profile->modules.items[share->module];
        HP_AUTO_FREE char *path = hp_text_elide(
            module->path, HP_MAX(view->width - MODULE_FIGURES_WIDTH, LEAST_NAME_WIDTH));
        hp_table_add_share(table, &report->through.account, share->weight);
        hp_table_add(table, HP_INK_PLAIN, "%s", module->name);
        hp_table_add(table, HP_INK_DIM, "%s", *path == '[' ? "" : path);
    }
}

static void add_threads(const struct hp_report *report, struct hp_view *view,
                        struct hp_table *table)
{
    table->alignment = "rrrll";
    hp_table_add(table, HP_INK_DIM, "share|%s|tid|thread|process",
                 hp_amount_title(&report->through.account));
    HP_AUTO_VEC hp_thread_shares shares = hp_thread_shares_compute(&report->through, false);
    shares.count = hp_view_wanted(view, shares.count, HP_SCREENFUL_OF_ROWS);
    HP_EACH (share, shares) {
        hp_table_add_share(table, &report->through.account, share->weight);
        hp_table_add(table, HP_INK_PLAIN, "%u|%s", share->thread->tid, share->thread->name);
        hp_table_add(table, HP_INK_DIM, "%s", share->thread->process_name);
    }
}

static void add_places(const struct hp_report *report, struct hp_view *view, struct hp_table *table)
{
    const struct hp_account *account = &report->focus.selection.account;
    bool by_line = report->options.by == HP_BY_LINE;
    int room = HP_MAX(view->width - (by_line ? MODULE_FIGURES_WIDTH : TREE_FIGURES_WIDTH),
                      LEAST_NAME_WIDTH);
    table->alignment = by_line ? "rrrll" : "rrrl";
    hp_table_add(table, HP_INK_DIM, by_line ? "total|self|%s|line|source" : "total|self|%s|file",
                 hp_amount_title(account));
    hp_spots shown = report->places;
    shown.count = hp_view_wanted(view, shown.count, HP_SCREENFUL_OF_ROWS);
    HP_EACH (spot, shown) {
        HP_AUTO_FREE char *sourceless =
            hp_format("(%s)", report->run->profile->modules.items[spot->module].name);
        HP_AUTO_FREE char *place = by_line
                                       ? hp_place_of(spot->file, spot->line, sourceless)
                                       : hp_text_elide(*spot->file ? spot->file : sourceless, room),
                          *source = spot < shown.items + HP_SCREENFUL_OF_ROWS
                                        ? hp_source_quote(report->run, spot->module, spot->file,
                                                          spot->line)
                                        : NULL,
                          *quote = hp_text_elide(source ? source : "", room);
        hp_table_add(table, HP_INK_PLAIN, "%.1f%%", hp_account_pct(account, spot->total_weight));
        hp_table_add_share(table, account, spot->self_weight);
        hp_table_add(table, HP_INK_PLAIN, "%s", place);
        if (by_line)
            hp_table_add(table, HP_INK_DIM, "%s", quote);
    }
}

static void write_table(const struct hp_report *report, struct hp_view *view,
                        void (*fill)(const struct hp_report *, struct hp_view *, struct hp_table *))
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {0};
    fill(report, view, &table);
    hp_print(view, "\n");
    hp_table_write(&table, view);
}

void hp_report_write_tables(const struct hp_report *report, struct hp_view *view)
{
    const struct hp_report_options *options = &report->options;
    if (options->scope.function) {
        hp_function_write(&report->focus, &report->calls, view);
        hp_edges_write(&report->focus.selection, &report->calls, true, view);
    }
    if (options->with_tree)
        write_table(report, view, add_tree);
    else if (options->scope.function)
        hp_edges_write(&report->focus.selection, &report->calls, false, view);
    if (options->by == HP_BY_PROCESS)
        hp_processes_write(&report->processes, &report->through, true, view);
    else if (options->by)
        write_table(report, view,
                    options->by == HP_BY_THREAD   ? add_threads
                    : options->by == HP_BY_MODULE ? add_modules
                                                  : add_places);
    else if (!options->scope.function && !options->with_tree)
        hp_report_write_functions(report, view);
    if (options->scope.function) {
        hp_findings_write(&report->findings, &report->focus.selection, view);
        hp_memory_write(&report->memory, true, view);
        hp_slot_map_write(report->slots, &report->functions, view);
    }
}
