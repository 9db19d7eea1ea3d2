#include "report/topdown/analysis_text.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "report/text/csv.h"
#include "report/text/table.h"
#include "report/topdown/analysis.h"
#include "report/topdown/cores.h"
#include "tma/guide/guide.h"
#include "tma/guide/names.h"
#include "tma/section.h"

enum {
    BAR_COLUMNS = 20 // for all the slots
};

struct hp_figure hp_analysis_figure(double value, const char *unit)
{
    struct hp_figure figure = {"-"};
    bool is_percentage = hp_unit_is_percentage(unit) && fabs(value) < 1e9;
    if (is_percentage && fabs(value) < 0.05)
        value = 0; // not -0.0
    if (!isnan(value))
        snprintf(figure.text, sizeof(figure.text), is_percentage ? "%.1f%%" : "%.4g", value);
    return figure;
}

void hp_analysis_add_unit(struct hp_table *table, const char *unit)
{
    if (hp_unit_is_counted_slots(unit))
        hp_table_add(table, HP_INK_DIM, "of slots");
    else if (*unit == '%')
        hp_table_add(table, HP_INK_DIM, "of %s", unit + strspn(unit, "%_ "));
    else
        hp_table_add(table, HP_INK_DIM, "%s", unit);
}

static void add_value(struct hp_table *table, enum hp_ink ink, const cJSON *row, const char *key)
{
    hp_table_add(table, ink, "%s",
                 hp_analysis_figure(hp_json_number(row, key), hp_json_text(row, "unit")).text);
}

static void write_note(const struct hp_view *view, FILE *out, const char *prefix, const char *raw)
{
    HP_AUTO_FREE char *text = hp_text_printable(raw);
    hp_write_wrapped(view, out, prefix, text);
}

static void write_contradictions(const struct hp_view *view, FILE *out, const hp_nodes *nodes)
{
    HP_EACH (node, *nodes) {
        HP_AUTO_FREE char *text = hp_analysis_doubt(*node);
        if (text)
            write_note(view, out, "  Unreliable: ", text);
    }
}

void hp_analysis_write_heading(const struct hp_view *view, FILE *out, const struct hp_run *run)
{
    char started[32] = "";
    time_t seconds = run->started_ns / HP_NS_PER_SECOND;
    strftime(started, sizeof(started), "%F %R UTC", gmtime_r(&seconds, &(struct tm){0}));
    const cJSON *section = hp_json_get(run->sections, HP_TOPDOWN_SECTION);
    const char *model = hp_json_text(section, "model_title");
    HP_AUTO_FREE char *raw =
        hp_format("Run %s: %s, %s, %s%s%s", run->id, run->process_name, started,
                  hp_seconds(run->wall_seconds).text, *model ? ", " : "", model);
    HP_AUTO_FREE char *line = hp_text_printable(raw);
    hp_ink_printf(view, out, HP_INK_BOLD, "%s\n", line);

    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(run);
    double counted_pct = NAN;
    HP_EACH (core, cores) {
        counted_pct = fmin(counted_pct, (*core)->counted_pct);
        if ((*core)->estimate)
            write_note(view, out, "  An estimate: ", (*core)->estimate);
        write_contradictions(view, out, &(*core)->nodes);
    }
    if (counted_pct < 99.5)
        fprintf(out, "  Multiplexed: some events were counted %.3g%% of the time, and scaled.\n",
                counted_pct);
    if (run->system_wide)
        fputs("  The whole system was counted, not one process.\n", out);
    if (hp_json_bool(section, "user_only"))
        fputs("  Time in the kernel was not counted.\n", out);
}

static const char *core_title(const char *pmu)
{
    return hp_equal(pmu, "cpu_core") ? "P-cores" : hp_equal(pmu, "cpu_atom") ? "E-cores" : pmu;
}

static void write_each_core(const struct hp_view *view, FILE *out, const cJSON *first,
                            void (*write)(const struct hp_view *, FILE *, const cJSON *))
{
    const cJSON *others = hp_json_get(first, "other_cores");
    for (const cJSON *core = first; core;) {
        const char *pmu = hp_json_string(core, "core");
        if (pmu)
            hp_ink_printf(view, out, HP_INK_BOLD, "%s%s (%s)\n", core == first ? "" : "\n",
                          core_title(pmu), pmu);
        write(view, out, core);
        core = core != first ? core->next : others ? others->child : NULL;
    }
}

static void write_advice(const struct hp_view *view, FILE *out, const char *path)
{
    const struct hp_guide_topic *topic = hp_guide_find(hp_name_leaf(path));
    if (!topic)
        return;
    HP_AUTO_FREE char *meaning = hp_format("%s: %s", topic->short_name, topic->entry->meaning);
    hp_write_wrapped(view, out, "  ", meaning);
    hp_write_wrapped(view, out, "  Try: ", topic->entry->hints.items[0]);
    hp_ink_printf(view, out, HP_INK_DIM, "  More: hotprof explain %s\n", topic->short_name);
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

static void chart_add(struct chart *chart, const cJSON *node, const char *path)
{
    const char *unit = hp_json_text(node, "unit"), *reason = hp_json_string(node, "reason");
    bool critical = hp_json_bool(node, "critical"), flagged = hp_json_get(node, "status");
    bool is_useful = hp_node_is_useful(&(struct hp_node){.path = path});
    bool has_bar = hp_unit_is_counted_slots(unit);
    enum hp_ink ink = reason ? HP_INK_DIM : critical ? HP_INK_BOLD : HP_INK_PLAIN;
    struct hp_table *table = &chart->table;
    hp_table_add(table, ink, "%*s%s", 2 * ((int)hp_json_number(node, "level") - 1), "",
                 hp_name_leaf(path));
    add_value(table, ink, node, "value");
    hp_table_add(table, HP_INK_YELLOW, "%s", flagged ? "!" : "");
    if (reason)
        hp_table_add(table, HP_INK_DIM, "not measured [%zu]", footnote_for(chart, reason));
    else if (has_bar)
        add_bar(table,
                is_useful  ? HP_INK_GREEN
                : critical ? HP_INK_RED
                           : HP_INK_PLAIN,
                hp_json_number(node, "value"));
    else
        hp_analysis_add_unit(table, unit);
    hp_table_add(table, HP_INK_RED, "%s", critical ? "<==" : "");
    chart->critical_path = critical ? path : chart->critical_path;
    chart->has_details |= !reason && !has_bar;
    chart->has_flags |= flagged;
}

static void chart_write(const struct chart *chart, const struct hp_view *view, FILE *out)
{
    hp_table_write(&chart->table, view, out);
    if (chart->has_flags || chart->has_details || chart->reasons.count)
        fputc('\n', out);
    if (chart->has_flags)
        fputs("  ! is above the vendor's threshold.\n", out);
    if (chart->has_details)
        hp_write_wrapped(
            view, out, "  ",
            "Bars are shares of all slots. Rows in other units overlap, and do not add "
            "up to their parent.");
    for (size_t i = 0; i < chart->reasons.count; i++) {
        HP_AUTO_FREE char *number = hp_format("  [%zu] ", i + 1);
        hp_write_wrapped(view, out, number, chart->reasons.items[i]);
    }
    if (!chart->critical_path)
        return;
    fputs("\nCritical path (<==): ", out);
    for (const char *c = chart->critical_path; *c; c++)
        *c == '.' ? fputs(" -> ", out) : fputc(*c, out);
    fputc('\n', out);
    write_advice(view, out, chart->critical_path);
}

static void chart_add_children(struct chart *chart, const cJSON *node)
{
    const cJSON *child;
    cJSON_ArrayForEach (child, hp_json_get(node, "children")) {
        chart_add(chart, child, hp_json_text(child, "full_path"));
        chart_add_children(chart, child);
    }
}

static void write_one_tree(const struct hp_view *view, FILE *out, const cJSON *root)
{
    HP_SCOPED(chart_deinit) struct chart chart = {.table.alignment = "lrlll"};
    fputs("Pipeline Slots (100%)\n", out);
    chart_add_children(&chart, root);
    chart_write(&chart, view, out);
}

void hp_analysis_write_tree(const struct hp_view *view, FILE *out, const cJSON *tree)
{
    write_each_core(view, out, tree, write_one_tree);
}

static void write_one_funnel(const struct hp_view *view, FILE *out, const cJSON *funnel)
{
    HP_SCOPED(chart_deinit) struct chart chart = {.table.alignment = "lrlll"};
    fprintf(out, "Pipeline Slots Funnel (100%%)\n  Useful work (Retiring): %s\n  Wasted: %s\n\n",
            hp_analysis_figure(hp_json_number(funnel, "useful_work_pct"), "%").text,
            hp_analysis_figure(hp_json_number(funnel, "wasted_pct"), "%").text);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, hp_json_get(funnel, "entries"))
        chart_add(&chart, entry, hp_json_text(entry, "metric_name"));
    chart_write(&chart, view, out);
}

void hp_analysis_write_funnel(const struct hp_view *view, FILE *out, const cJSON *funnel)
{
    write_each_core(view, out, funnel, write_one_funnel);
}

static void write_ranked(const struct hp_view *view, FILE *out, const cJSON *rows, const char *kind,
                         const char *title)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrlll"};
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        if (!hp_equal(hp_json_text(row, "kind"), kind))
            continue;
        const char *ancestor = hp_json_text(row, "slot_ancestor");
        hp_table_add(&table, HP_INK_DIM, "%s", core_title(hp_json_text(row, "core")));
        add_value(&table, HP_INK_BOLD, row, "value");
        hp_analysis_add_unit(&table, hp_json_text(row, "unit"));
        hp_table_add(&table, HP_INK_PLAIN, "%s", hp_json_text(row, "path"));
        if (*ancestor)
            hp_table_add(&table, HP_INK_DIM, "(within %.1f%% of slots)",
                         hp_json_number(row, "slot_ancestor_value"));
        else
            hp_table_add(&table, HP_INK_DIM, "%s", "");
    }
    if (table.cells.count)
        fputs(title, out);
    hp_table_write(&table, view, out);
}

void hp_analysis_write_bottlenecks(const struct hp_view *view, FILE *out, const cJSON *rows)
{
    if (!rows->child) {
        fputs("No bottleneck reaches the threshold.\n", out);
        return;
    }
    write_ranked(view, out, rows, "slot", "Bottlenecks\n");
    write_ranked(view, out, rows, "detail", "\nDetails, in other units than slots\n");
    fputc('\n', out);
    write_advice(view, out, hp_json_text(rows->child, "metric_name"));
}

static void add_change(struct hp_table *table, const cJSON *row, const char *name, int indent)
{
    const char *direction = hp_json_text(row, "direction"), *unit = hp_json_text(row, "unit");
    enum hp_ink ink = hp_equal(direction, "regressed")  ? HP_INK_RED
                      : hp_equal(direction, "improved") ? HP_INK_GREEN
                                                        : HP_INK_DIM;
    hp_table_add(table, HP_INK_DIM, "%s", core_title(hp_json_text(row, "core")));
    hp_table_add(table, HP_INK_PLAIN, "%*s%s", indent, "", name);
    add_value(table, HP_INK_PLAIN, row, "value_a");
    add_value(table, HP_INK_PLAIN, row, "value_b");
    if (*direction)
        hp_table_add(table, ink, hp_unit_is_percentage(unit) ? "%+.1f" : "%+.4g",
                     hp_json_number(row, "delta"));
    else
        hp_table_add(table, ink, "-");
    hp_analysis_add_unit(table, hp_json_get(row, "unit_b") ? "(units differ)" : unit);
    hp_table_add(table, ink, "%s", direction);
}

static void write_changes(const struct hp_view *view, FILE *out, const struct hp_table *table)
{
    hp_table_write(table, view, out);
    fputc('\n', out);
    hp_write_wrapped(view, out, "",
                     "Shares add up to 100%, so one rises when another falls, and two runs give no "
                     "estimate of noise. Confirm a gain by time or throughput.");
}

void hp_analysis_write_funnels(const struct hp_view *view, FILE *out, const cJSON *funnels)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "llrrrll"};
    hp_table_add_titles(&table, "|Pipeline Slots (100%)");
    hp_table_add(&table, HP_INK_DIM, "%s", hp_json_text(funnels, "label_a"));
    hp_table_add(&table, HP_INK_DIM, "%s", hp_json_text(funnels, "label_b"));
    hp_table_add_titles(&table, "Delta||");
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(funnels, "entries"))
        add_change(&table, row, hp_name_leaf(hp_json_text(row, "metric_name")),
                   2 * ((int)hp_json_number(row, "level") - 1));
    fprintf(out, "Useful work (Retiring): %s -> %s\n\n",
            hp_analysis_figure(hp_json_number(funnels, "useful_work_a"), "%").text,
            hp_analysis_figure(hp_json_number(funnels, "useful_work_b"), "%").text);
    write_changes(view, out, &table);
}

void hp_analysis_write_comparison(const struct hp_view *view, FILE *out, const cJSON *rows,
                                  double threshold)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "llrrrll"};
    hp_table_add_titles(&table, "|Metric|A|B|Delta||");
    size_t titles = table.cells.count;
    const cJSON *row;
    cJSON_ArrayForEach (row, rows)
        if (fabs(hp_json_number(row, "delta")) >= threshold)
            add_change(&table, row, hp_json_text(row, "metric_name"), 0);
    if (table.cells.count > titles)
        write_changes(view, out, &table);
    else
        fprintf(out, "No significant differences: nothing moved by %g or more.\n", threshold);
}

void hp_analysis_write_csv(FILE *out, const char *keys, const cJSON *rows)
{
    bool hybrid = false;
    const cJSON *row;
    cJSON_ArrayForEach (row, rows)
        hybrid |= hp_json_get(row, "core") != NULL;
    HP_AUTO_FREE char *columns = hp_format("%s%s", keys, hybrid ? ",core" : "");
    hp_csv_write_rows(out, columns, rows);
}
