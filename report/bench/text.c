#include "report/bench/text.h"

#include <math.h>

#include "base/files.h"
#include "base/text.h"
#include "report/text/csv.h"
#include "report/text/table.h"

enum {
    NAME_WIDTH = 40,
    LEAST_NODE_PCT = 10
};

static struct hp_figure time_of(const cJSON *row, const char *key)
{
    return hp_seconds(hp_json_number(row, key) / 1e9);
}

// Three digits and an SI prefix, or "-" for NaN.
static struct hp_figure amount(double value)
{
    const char *prefix = " kMGTPE";
    for (; value >= 999.5 && prefix[1]; prefix++)
        value /= 1000;
    if (value > 0 && value < 0.001)
        return (struct hp_figure){"<0.001"};
    struct hp_figure figure = {"-"};
    if (isfinite(value))
        snprintf(figure.text, sizeof(figure.text), "%.3g%.*s", value, *prefix != ' ', prefix);
    return figure;
}

static void add_rates(struct hp_table *table, const cJSON *row)
{
    double bytes = hp_json_number(row, "bytes_per_second"),
           items = hp_json_number(row, "items_per_second");
    HP_AUTO_FREE char *of_bytes = hp_format("%sB/s", amount(bytes).text);
    HP_AUTO_FREE char *of_items = hp_format("%s/s", amount(items).text);
    hp_table_add(table, HP_INK_PLAIN, "%s%s%s", isnan(bytes) ? "" : of_bytes,
                 isnan(bytes) || isnan(items) ? "" : ", ", isnan(items) ? "" : of_items);
}

static void add_times(struct hp_table *table, const cJSON *row)
{
    double median = hp_json_number(row, "median_ns"),
           reach = fmax(hp_json_number(row, "ci_high_ns") - median,
                        median - hp_json_number(row, "ci_low_ns"));
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_json_text(row, "name"));
    hp_table_add(table, hp_json_bool(row, "optimised_away") ? HP_INK_YELLOW : HP_INK_BOLD, "%s",
                 time_of(row, "median_ns").text);
    if (median >= 0.005 && isfinite(reach))
        hp_table_add(table, HP_INK_PLAIN, "±%.1f%%", ceil(1000 * reach / median) / 10);
    else
        hp_table_add(table, HP_INK_PLAIN, "-");
    hp_table_add(table, HP_INK_PLAIN, "%s", time_of(row, "cpu_ns").text);
    hp_table_add(table, HP_INK_PLAIN, "%.0f%%",
                 100 * hp_json_number(row, "outliers") / hp_json_number(row, "batches"));
    hp_table_add(table, HP_INK_PLAIN, "%s", amount(hp_json_number(row, "page_faults")).text);
    hp_table_add(table, HP_INK_PLAIN, "%s", amount(hp_json_number(row, "context_switches")).text);
    add_rates(table, row);
}

static void add_counters(struct hp_table *table, const cJSON *row)
{
    static const char *const keys[] = {"cycles", "instructions", "ipc", "branch_misses",
                                       "cache_misses"};
    hp_table_add(table, HP_INK_PLAIN, "%s%s", hp_json_text(row, "name"),
                 hp_json_bool(hp_json_get(row, "counters"), "user_only") ? " (user mode)" : "");
    for (size_t i = 0; i < HP_COUNT(keys); i++)
        hp_table_add(table, HP_INK_PLAIN, "%s",
                     amount(hp_json_number(hp_json_get(row, "counters"), keys[i])).text);
}

static void add_topdown(struct hp_table *table, const cJSON *row)
{
    static const char *const roots[] = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound",
                                        "Retiring"};
    double values[HP_COUNT(roots)] = {NAN, NAN, NAN, NAN};
    HP_AUTO_FREE char *notable = hp_strdup("");
    const cJSON *node;
    cJSON_ArrayForEach (node, hp_json_get(hp_json_get(row, "topdown"), "metrics")) {
        double value = hp_json_number(node, "value");
        for (size_t i = 0; i < HP_COUNT(roots); i++)
            values[i] = hp_equal(hp_json_text(node, "path"), roots[i]) ? value : values[i];
        if (hp_json_number(node, "level") == 2 && value >= LEAST_NODE_PCT) {
            HP_AUTO_FREE char *earlier = notable;
            notable = hp_format("%s%s%s %.0f%%", earlier, *earlier ? ", " : "",
                                hp_json_text(node, "name"), value);
        }
    }
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_json_text(row, "name"));
    for (size_t i = 0; i < HP_COUNT(roots); i++)
        hp_table_add(table, HP_INK_PLAIN, isnan(values[i]) ? "-" : "%.1f%%", values[i]);
    hp_table_add(table, HP_INK_PLAIN, "%s", notable);
}

// Each has a row for every benchmark whose member `key` is not null.
static const struct layout {
    const char *key, *alignment, *titles;
    void (*add_row)(struct hp_table *table, const cJSON *row);
} layouts[] = {
    {"median_ns", "lrrrrrrl", "per iteration|median|95% CI|CPU|outliers|faults|switches|",
     add_times},
    {"counters", "lrrrrr", "per iteration|cycles|instructions|IPC|branch misses|cache misses",
     add_counters},
    {"topdown", "lrrrrl", "of all slots|frontend|bad spec|backend|retiring|level 2", add_topdown},
};

static void write_layout(const struct hp_view *view, const struct layout *layout, FILE *out)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = layout->alignment};
    hp_table_add_titles(&table, layout->titles);
    size_t titles = table.cells.count;
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(view->data, "benchmarks")) {
        const cJSON *member = hp_json_get(row, layout->key);
        if (member && !cJSON_IsNull(member))
            layout->add_row(&table, row);
    }
    if (table.cells.count == titles)
        return;
    fputc('\n', out);
    hp_table_write(&table, view, out);
}

static void write_hotspots(const struct hp_view *view, const cJSON *row, FILE *out)
{
    const cJSON *profile = hp_json_get(row, "profile"), *function;
    if (!(hp_json_number(profile, "samples") > 0))
        return;
    hp_ink_printf(view, out, HP_INK_BOLD, "\n%s", hp_json_text(row, "name"));
    fprintf(out, ": %.0f samples inside the timed loop\n", hp_json_number(profile, "samples"));
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "rrll"};
    hp_table_add_titles(&table, "self|total|function|where");
    cJSON_ArrayForEach (function, hp_json_get(profile, "functions")) {
        if (!(hp_json_number(function, "self_pct") > 0))
            break;
        HP_AUTO_FREE char *name = hp_short_name(hp_json_text(function, "name"), NAME_WIDTH);
        const char *file = hp_json_string(function, "file");
        hp_table_add(&table, HP_INK_PLAIN, "%.1f%%", hp_json_number(function, "self_pct"));
        hp_table_add(&table, HP_INK_PLAIN, "%.1f%%", hp_json_number(function, "total_pct"));
        hp_table_add(&table, HP_INK_PLAIN, "%s", name);
        if (file)
            hp_table_add(&table, HP_INK_DIM, "%s:%.0f", hp_basename(file),
                         hp_json_number(function, "line"));
        else
            hp_table_add(&table, HP_INK_DIM, "%s", hp_json_text(function, "module"));
    }
    hp_table_write(&table, view, out);
}

void hp_bench_write_tables(const struct hp_view *view, FILE *out)
{
    for (size_t i = 0; i < HP_COUNT(layouts); i++)
        write_layout(view, &layouts[i], out);
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(view->data, "benchmarks"))
        write_hotspots(view, row, out);
    const char *gap = "\n";
    cJSON_ArrayForEach (row, hp_json_get(view->data, "benchmarks")) {
        const char *status = hp_json_text(row, "status");
        if (hp_equal(status, "ok") || hp_equal(status, "missing"))
            continue;
        fprintf(out, "%s  %s ", gap, hp_json_text(row, "name"));
        hp_ink_printf(view, out, hp_equal(status, "skipped") ? HP_INK_DIM : HP_INK_RED, "%s",
                      hp_equal(status, "timed_out") ? "timed out" : status);
        fprintf(out, ": %s\n", hp_json_text(row, "reason"));
        gap = "";
    }
}

static void add_change(struct hp_table *table, const cJSON *change)
{
    HP_AUTO_FREE char *verdict = hp_strdup(hp_json_text(change, "verdict"));
    enum hp_ink ink = hp_equal(verdict, "faster")                                  ? HP_INK_GREEN
                      : hp_equal(verdict, "slower") || hp_equal(verdict, "broken") ? HP_INK_RED
                                                                                   : HP_INK_PLAIN;
    for (char *gap; (gap = strchr(verdict, '_'));)
        *gap = ' ';
    double ratio = hp_json_number(change, "ratio"), low = hp_json_number(change, "ratio_low");
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_json_text(change, "name"));
    hp_table_add(table, HP_INK_PLAIN, "%s", time_of(change, "old_ns").text);
    hp_table_add(table, HP_INK_PLAIN, "%s", time_of(change, "new_ns").text);
    hp_table_add(table, ink, isnan(ratio) ? "-" : "%.3f", ratio);
    hp_table_add(table, HP_INK_PLAIN, isnan(low) ? "-" : "%.3f to %.3f", low,
                 hp_json_number(change, "ratio_high"));
    const char *reason = hp_json_string(change, "reason");
    hp_table_add(table, ink, reason ? "%s (%s)" : "%s", verdict, reason);
}

void hp_bench_write_changes(const struct hp_view *view, FILE *out)
{
    const cJSON *changes = hp_json_get(view->data, "changes"), *item;
    if (!changes)
        return;
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrrrrl"};
    hp_table_add_titles(&table, "benchmark|old|new|new/old|95% CI|");
    cJSON_ArrayForEach (item, changes)
        add_change(&table, item);
    fputc('\n', out);
    hp_table_write(&table, view, out);
    cJSON_ArrayForEach (item, hp_json_get(view->data, "failed"))
        hp_ink_printf(view, out, HP_INK_RED, "%sFailed: %s is broken or over %g%% slower.\n",
                      item->prev->next ? "" : "\n", item->valuestring,
                      hp_json_number(view->data, "fail_above"));
}

void hp_bench_write_warnings(const struct hp_view *view, FILE *out)
{
    const cJSON *warnings = hp_json_get(view->data, "warnings");
    if (cJSON_GetArraySize(warnings))
        fputc('\n', out);
    hp_write_warnings(view, out, warnings);
}

struct hp_error *hp_bench_write_csv(const struct hp_view *view, FILE *out)
{
    const cJSON *changes = hp_json_get(view->data, "changes");
    if (changes)
        hp_csv_write_rows(out, "name,verdict,old_ns,new_ns,ratio,ratio_low,ratio_high,reason",
                          changes);
    else
        hp_csv_write_rows(out,
                          "name,status,median_ns,ci_low_ns,ci_high_ns,mean_ns,cpu_ns,repetitions,"
                          "iterations,items_per_second,bytes_per_second,page_faults,"
                          "context_switches,optimised_away,reason",
                          hp_json_get(view->data, "benchmarks"));
    return NULL;
}
