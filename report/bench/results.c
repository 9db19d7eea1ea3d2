#include "report/bench/results.h"

#include <inttypes.h>

#include "profile/hotspots.h"
#include "report/figures.h"
#include "report/text/csv.h"
#include "report/topdown/cores.h"

enum {
    NAME_WIDTH = 40,
    LEAST_NODE_PCT = 10,
    SCREENFUL_OF_FUNCTIONS = 5
};

static void add_profile(const struct hp_run *run, const struct hp_bench_result *benchmark,
                        const struct hp_view *view, cJSON *json)
{
    HP_SCOPED(hp_selection_deinit) struct hp_selection loop = hp_select_benchmark(run, benchmark);
    hp_json_add_number(json, "samples", loop.account.samples);
    hp_add_ratio(json, "unsampled_pct", loop.account.missed_weight, loop.account.whole_weight);
    cJSON *rows = hp_json_add_array(json, "functions");
    HP_AUTO_VEC hp_hotspots hotspots = hp_hotspots_compute(&loop);
    hotspots.count = hp_view_wanted(view, hotspots.count, SCREENFUL_OF_FUNCTIONS);
    HP_EACH (hot, hotspots) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", run->profile->functions.items[hot->function].name);
        hp_add_ratio(row, "self_pct", hot->self_weight, loop.account.whole_weight);
        hp_add_ratio(row, "total_pct", hot->total_weight, loop.account.whole_weight);
        hp_json_add_string(row, "module", hp_module_name(run->profile, hot->function));
        hp_add_place(row, hot->hot_file, hot->hot_line);
    }
}

static void add_figures(const struct hp_bench_result *benchmark, cJSON *row)
{
    hp_members_to_json(hp_bench_figure_members, benchmark, row);
    hp_json_add(row, "counters",
                benchmark->counters ? hp_members_to_json(hp_bench_counters_members,
                                                         benchmark->counters, hp_json_object())
                                    : cJSON_CreateNull());
    hp_json_add(row, "topdown",
                benchmark->topdown ? hp_result_add_json(benchmark->topdown, hp_json_object())
                                   : cJSON_CreateNull());
}

void hp_benchmarks_add_json(const struct hp_run *run, const struct hp_view *view, cJSON *object)
{
    cJSON *rows = hp_json_add_array(object, "benchmarks");
    HP_EACH (benchmark, run->benchmarks->rows) {
        cJSON *row =
            hp_members_to_json(hp_bench_outcome_members, benchmark, hp_json_add_object(rows, NULL));
        hp_add_phrase(row, "reason", view, benchmark->reason);
        if (hp_equal(benchmark->status, "ok"))
            add_figures(benchmark, row);
        if (run->profile)
            add_profile(run, benchmark, view, hp_json_add_object(row, "profile"));
    }
}

void hp_benchmarks_write_csv(const cJSON *object, FILE *out)
{
    hp_csv_write_rows(
        out,
        "name,status,median_ns,ci_low_ns,ci_high_ns,mean_ns,cpu_ns,repetitions,iterations,items_"
        "per_second,bytes_per_second,page_faults,context_switches,optimised_away,reason",
        hp_json_get(object, "benchmarks"));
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

static void add_times(struct hp_table *table, const struct hp_bench_result *row)
{
    if (isnan(row->median_ns))
        return;
    double reach = fmax(row->ci_high_ns - row->median_ns, row->median_ns - row->ci_low_ns);
    hp_table_add(table, HP_INK_PLAIN, "%s", row->name);
    hp_table_add(table, row->optimised_away ? HP_INK_YELLOW : HP_INK_BOLD, "%s",
                 hp_seconds(row->median_ns / 1e9).text);
    hp_table_add(table, HP_INK_PLAIN, row->median_ns >= 0.005 && isfinite(reach) ? "±%.1f%%" : "-",
                 ceil(1000 * reach / row->median_ns) / 10);
    hp_table_add(table, HP_INK_PLAIN, "%s|%.0f%%|%s|%s", hp_seconds(row->cpu_ns / 1e9).text,
                 100 * row->outliers / row->batches, amount(row->page_faults).text,
                 amount(row->context_switches).text);
    HP_AUTO_FREE char *rates = hp_strdup("");
    if (!isnan(row->bytes_per_second))
        hp_append(&rates, "%sB/s", amount(row->bytes_per_second).text);
    if (!isnan(row->items_per_second))
        hp_append(&rates, "%s%s/s", *rates ? ", " : "", amount(row->items_per_second).text);
    hp_table_add(table, HP_INK_PLAIN, "%s", rates);
}

static void add_counters(struct hp_table *table, const struct hp_bench_result *row)
{
    const struct hp_bench_counters *of = row->counters;
    if (!of)
        return;
    const double values[] = {of->cycles, of->instructions, of->ipc, of->branch_misses,
                             of->cache_misses};
    hp_table_add(table, HP_INK_PLAIN, "%s%s", row->name, of->user_only ? " (user mode)" : "");
    for (size_t i = 0; i < HP_COUNT(values); i++)
        hp_table_add(table, HP_INK_PLAIN, "%s", amount(values[i]).text);
}

static void add_topdown(struct hp_table *table, const struct hp_bench_result *row)
{
    static const char *const roots[] = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound",
                                        "Retiring"};
    if (!row->topdown)
        return;
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of_result(row->topdown);
    HP_AUTO_FREE char *notable = hp_strdup("");
    HP_EACH (metric, row->topdown->trees.items[0].metrics) {
        const struct hp_node *node = hp_breakdown_find(cores.items[0], metric->path);
        if (metric->level == 2 && metric->value >= LEAST_NODE_PCT && node && !node->unreliable)
            hp_append(&notable, "%s%s %.0f%%", *notable ? ", " : "", metric->name, metric->value);
    }
    hp_table_add(table, HP_INK_PLAIN, "%s", row->name);
    for (size_t i = 0; i < HP_COUNT(roots); i++) {
        const struct hp_node *node = hp_breakdown_find(cores.items[0], roots[i]);
        if (node && !isnan(node->value))
            hp_table_add(table, HP_INK_PLAIN, node->unreliable ? "%.1f%% unreliable" : "%.1f%%",
                         node->value);
        else
            hp_table_add(table, HP_INK_PLAIN, "-");
    }
    hp_table_add(table, HP_INK_PLAIN, "%s", notable);
}

// `add_row` adds none for a benchmark that lacks the figures.
static void write_table(const struct hp_run *run, const char *alignment, const char *titles,
                        void (*add_row)(struct hp_table *, const struct hp_bench_result *),
                        struct hp_view *view)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = hp_table_titled(alignment, titles);
    HP_EACH (row, run->benchmarks->rows)
        add_row(&table, row);
    if (table.cells.count == strlen(alignment))
        return;
    hp_print(view, "\n");
    hp_table_write(&table, view);
}

static void write_hotspots(const struct hp_run *run, const struct hp_bench_result *benchmark,
                           struct hp_view *view)
{
    HP_SCOPED(hp_selection_deinit) struct hp_selection loop = hp_select_benchmark(run, benchmark);
    if (!loop.account.samples)
        return;
    hp_ink_print(view, HP_INK_BOLD, "\n%s", benchmark->name);
    hp_print(view, ": %" PRIu64 " samples inside the timed loop\n", loop.account.samples);
    HP_SCOPED(hp_table_deinit)
    struct hp_table table = hp_table_titled("rrll", "self|total|function|where");
    HP_AUTO_VEC hp_hotspots hotspots = hp_hotspots_compute(&loop);
    hotspots.count = hp_view_wanted(view, hotspots.count, SCREENFUL_OF_FUNCTIONS);
    HP_EACH (hot, hotspots) {
        if (!hot->self_samples)
            break;
        HP_AUTO_FREE char *name = hp_short_name(run->profile->functions.items[hot->function].name,
                                                NAME_WIDTH),
                          *place = hp_place_of(hot->hot_file, hot->hot_line,
                                               hp_module_name(run->profile, hot->function));
        hp_table_add(&table, HP_INK_PLAIN, "%.1f%%|%.1f%%|%s",
                     hp_account_pct(&loop.account, hot->self_weight),
                     hp_account_pct(&loop.account, hot->total_weight), name);
        hp_table_add(&table, HP_INK_DIM, "%s", place);
    }
    hp_table_write(&table, view);
}

void hp_benchmarks_write(const struct hp_run *run, struct hp_view *view)
{
    write_table(run, "lrrrrrrl", "per iteration|median|95% CI|CPU|outliers|faults|switches|",
                add_times, view);
    write_table(run, "lrrrrr", "per iteration|cycles|instructions|IPC|branch misses|cache misses",
                add_counters, view);
    write_table(run, "lrrrrl", "of all slots|frontend|bad spec|backend|retiring|level 2",
                add_topdown, view);
    for (size_t i = 0; run->profile && i < run->benchmarks->rows.count; i++)
        write_hotspots(run, &run->benchmarks->rows.items[i], view);
    int shown = 0;
    HP_EACH (row, run->benchmarks->rows) {
        if (hp_equal(row->status, "ok") || hp_equal(row->status, "missing"))
            continue;
        hp_print(view, shown++ ? "  %s " : "\n  %s ", row->name);
        hp_ink_print(view, hp_equal(row->status, "skipped") ? HP_INK_DIM : HP_INK_RED, "%s",
                     hp_equal(row->status, "timed_out") ? "timed out" : row->status);
        hp_advise(view, HP_INK_PLAIN, ": %s\n", row->reason ? row->reason : "");
    }
}
