#include "report/topdown/chart.h"

#include "base/clock.h"
#include "report/text/csv.h"
#include "tma/guide/guide.h"
#include "tma/guide/names.h"

enum {
    BAR_COLUMNS = 20 // for all the slots
};

struct hp_figure hp_topdown_figure(double value, const char *unit)
{
    struct hp_figure figure = {"-"};
    bool is_percentage = hp_unit_is_percentage(unit) && fabs(value) < 1e9;
    if (is_percentage && fabs(value) < 0.05)
        value = 0; // not -0.0
    if (!isnan(value))
        snprintf(figure.text, sizeof(figure.text), is_percentage ? "%.1f%%" : "%.4g", value);
    return figure;
}

void hp_table_add_unit(struct hp_table *table, const char *unit)
{
    if (hp_unit_is_counted_slots(unit))
        hp_table_add(table, HP_INK_DIM, "of slots");
    else if (*unit == '%')
        hp_table_add(table, HP_INK_DIM, "of %s", unit + strspn(unit, "%_ "));
    else
        hp_table_add(table, HP_INK_DIM, "%s", unit);
}

void hp_topdown_write_heading(const struct hp_run *run, const hp_cores *cores, struct hp_view *view)
{
    char started[32] = "";
    time_t seconds = run->started_ns / HP_NS_PER_SECOND;
    strftime(started, sizeof(started), "%F %R UTC", gmtime_r(&seconds, &(struct tm){0}));
    const char *model = run->topdown ? run->topdown->trees.items[0].model_title : "";
    hp_ink_print(view, HP_INK_BOLD, "Run %s: %s, %s, %s%s%s\n", run->id, run->process_name, started,
                 hp_seconds(run->wall_seconds).text, *model ? ", " : "", model);
    double counted_pct = NAN;
    HP_EACH (core, *cores) {
        counted_pct = fmin(counted_pct, (*core)->counted_pct);
        if ((*core)->estimate)
            hp_write_wrapped(view, "  An estimate: ", "%s", (*core)->estimate);
    }
    if (counted_pct < 99.5)
        hp_print(view, "  Multiplexed: some events were counted %.3g%% of the time, and scaled.\n",
                 counted_pct);
    if (run->system_wide)
        hp_print(view, "  The whole system was counted, not one process.\n");
    if (run->topdown && run->topdown->user_only)
        hp_print(view, "  Time in the kernel was not counted.\n");
}

const char *hp_core_title(const char *pmu)
{
    return hp_equal(pmu, "cpu_core") ? "P-cores" : hp_equal(pmu, "cpu_atom") ? "E-cores" : pmu;
}

void hp_topdown_write_advice(const char *path, struct hp_view *view)
{
    const struct hp_guide_topic *topic = hp_guide_find(hp_name_leaf(path));
    if (!topic)
        return;
    HP_AUTO_FREE char *hint = hp_word_literal(&view->wording, topic->entry->hints.items[0]);
    hp_write_wrapped(view, "  ", "%s: %s", topic->short_name, topic->entry->meaning);
    hp_write_wrapped(view, "  Try: ", "%s", hint);
    hp_advise(view, HP_INK_DIM, "  More: {explain=%s}\n", topic->short_name);
}

// The rows of a tree or a funnel, and what is to be said below them.
struct chart {
    struct hp_table table;
    HP_VEC(const char *) reasons;
    const char *critical_path;
    bool has_details, has_flags;
};

static void chart_deinit(struct chart *chart)
{
    hp_table_deinit(&chart->table);
    free(chart->reasons.items);
}

static size_t footnote_for(struct chart *chart, const char *reason)
{
    HP_EACH (known, chart->reasons)
        if (hp_equal(*known, reason))
            return known - chart->reasons.items + 1;
    return HP_PUSH(chart->reasons, reason) + 1;
}

static void add_bar(struct hp_table *table, enum hp_ink ink, double pct)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    char bar[(BAR_COLUMNS + 1) * sizeof("█")], *end = bar;
    long length = lround(fmin(fmax(pct, 0), 100) / 100 * BAR_COLUMNS * 8);
    for (; length >= 8; length -= 8)
        end = stpcpy(end, "█");
    stpcpy(end, eighths[length]);
    hp_table_add(table, ink, "%s", bar);
}

static void chart_add(struct chart *chart, const struct hp_node *node)
{
    const char *reason = !isnan(node->value) ? NULL
                         : node->reason      ? node->reason
                                             : "not in this run";
    bool has_bar = hp_unit_is_counted_slots(node->unit),
         is_flagged = node->over_threshold && !node->unreliable;
    enum hp_ink ink = reason ? HP_INK_DIM : node->critical ? HP_INK_BOLD : HP_INK_PLAIN;
    struct hp_table *table = &chart->table;
    hp_table_add(table, ink, "%*s%s|%s", 2 * (node->level - 1), "", hp_name_leaf(node->path),
                 hp_topdown_figure(node->value, node->unit).text);
    hp_table_add(table, HP_INK_YELLOW, "%s", is_flagged ? "!" : "");
    if (reason)
        hp_table_add(table, HP_INK_DIM, "not measured [%zu]", footnote_for(chart, reason));
    else if (node->unreliable)
        hp_table_add(table, HP_INK_YELLOW, "unreliable");
    else if (has_bar)
        add_bar(table,
                hp_node_is_useful(node) ? HP_INK_GREEN
                : node->critical        ? HP_INK_RED
                                        : HP_INK_PLAIN,
                node->value);
    else
        hp_table_add_unit(table, node->unit);
    hp_table_add(table, HP_INK_RED, "%s", node->critical ? "<==" : "");
    chart->critical_path = node->critical ? node->path : chart->critical_path;
    chart->has_details |= !reason && !has_bar;
    chart->has_flags |= is_flagged;
}

static void write_core(const struct hp_breakdown *core, int depth, struct hp_view *view)
{
    HP_SCOPED(chart_deinit) struct chart chart = {.table.alignment = "lrlll"};
    HP_AUTO_VEC hp_nodes nodes = hp_nodes_shown(core, depth, view);
    HP_EACH (node, nodes)
        chart_add(&chart, *node);
    hp_table_write(&chart.table, view);
    if (chart.has_flags || chart.has_details || chart.reasons.count)
        hp_print(view, "\n");
    if (chart.has_flags)
        hp_print(view, "  ! is above the vendor's threshold.\n");
    if (chart.has_details)
        hp_write_wrapped(view, "  ",
                         "Bars are shares of all slots. Rows in other units overlap, and do not "
                         "add up to their parent.");
    for (size_t i = 0; i < chart.reasons.count; i++) {
        HP_AUTO_FREE char *number = hp_format("  [%zu] ", i + 1);
        hp_write_wrapped(view, number, "%s", chart.reasons.items[i]);
    }
    if (!chart.critical_path)
        return;
    HP_AUTO_FREE char *path = hp_path_with_arrows(chart.critical_path);
    hp_print(view, "\nCritical path (<==): %s\n", path);
    hp_topdown_write_advice(chart.critical_path, view);
}

char *hp_path_with_arrows(const char *path)
{
    char *text = NULL;
    for (const char *end; (end = strchr(path, '.')); path = end + 1)
        hp_append(&text, "%.*s -> ", (int)(end - path), path);
    hp_append(&text, "%s", path);
    return text;
}

void hp_topdown_write_chart(const hp_cores *cores, int depth, bool as_funnel, struct hp_view *view)
{
    HP_EACH (each, *cores) {
        const struct hp_breakdown *core = *each;
        double useful = hp_breakdown_value(core, "Retiring");
        // A further kind of core that the target never used is not worth a tree of dashes.
        if (each > cores->items &&
            !(core->root.children.count && !isnan(core->root.children.items[0]->value)))
            continue;
        if (cores->count > 1)
            hp_ink_print(view, HP_INK_BOLD, each > cores->items ? "\n%s (%s)\n" : "%s (%s)\n",
                         hp_core_title(core->core), core->core);
        hp_print(view, as_funnel ? "Pipeline Slots Funnel (100%%)\n" : "Pipeline Slots (100%%)\n");
        if (as_funnel) {
            hp_print(view, "  Useful work (Retiring): %s\n", hp_topdown_figure(useful, "%").text);
            hp_print(view, "  Wasted: %s\n\n",
                     hp_topdown_figure(core->root.value - useful, "%").text);
        }
        write_core(core, depth, view);
    }
}

void hp_topdown_write_csv(FILE *out, const char *keys, const cJSON *rows)
{
    bool hybrid = false, has_doubts = false;
    HP_EACH_JSON (row, rows) {
        hybrid |= hp_json_get(row, "core") != NULL;
        has_doubts |= hp_json_get(row, "unreliable") != NULL;
    }
    HP_AUTO_FREE char *columns =
        hp_format("%s%s%s", keys, hybrid ? ",core" : "", has_doubts ? ",unreliable" : "");
    hp_csv_write_rows(out, columns, rows);
}
