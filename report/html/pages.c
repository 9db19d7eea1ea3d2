// A page's data is the answer's own JSON, and beside it what only the text or the page shows.
#include "report/html/pages.h"

#include "report/bench/bench.h"
#include "report/compare/hotspots.h"
#include "report/figures.h"
#include "report/html/html.h"
#include "report/html/series.h"
#include "report/run/quality.h"
#include "report/topdown/chart.h"
#include "report/topdown/comparison.h"
#include "report/waits/waits.h"
#include "tma/guide/guide.h"
#include "tma/guide/names.h"

enum {
    // Of the answer's lists. The page works out the whole table of functions from the samples.
    MOST_ROWS = 200
};

static cJSON *add_answer(cJSON *data, const char *key, const struct hp_answer *answer,
                         const struct hp_view *view)
{
    struct hp_view roomy = {.wording = view->wording, .top = view->top > 0 ? view->top : MOST_ROWS};
    return hp_json_add(data, key, hp_answer_json(answer, &roomy, true));
}

static void add_guide(const char *path, const struct hp_view *view, cJSON *row)
{
    const struct hp_guide_topic *topic = hp_guide_find(hp_name_leaf(path));
    hp_json_add_string(row, "meaning", topic ? topic->entry->meaning : NULL);
    cJSON *hints = hp_json_add_array(row, "hints");
    for (size_t i = 0; topic && i < topic->entry->hints.count; i++) {
        HP_AUTO_FREE char *hint = hp_word_literal(&view->wording, topic->entry->hints.items[i]);
        hp_json_add_string(hints, NULL, hint);
    }
}

static void add_nodes(const hp_nodes *nodes, const struct hp_view *view, cJSON *rows)
{
    HP_EACH (each, *nodes) {
        const struct hp_node *node = *each;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", hp_name_leaf(node->path));
        hp_json_add_string(row, "path", node->path);
        hp_json_add_number(row, "level", node->level);
        hp_json_add_number(row, "value", node->value);
        hp_json_add_string(row, "unit", node->unit);
        hp_json_add_string(row, "reason", node->reason);
        hp_json_add_bool(row, "of_slots", hp_unit_is_counted_slots(node->unit));
        hp_json_add_bool(row, "useful", node->level && hp_node_is_useful(node));
        hp_json_add_bool(row, "critical", node->critical);
        hp_json_add_bool(row, "over_threshold", node->over_threshold);
        hp_json_add_bool(row, "unreliable", node->unreliable);
        add_guide(node->path, view, row);
    }
}

static void add_trees(const hp_cores *cores, const struct hp_view *view, cJSON *trees)
{
    HP_EACH (core, *cores) {
        cJSON *tree = hp_json_add_object(trees, NULL);
        hp_json_add_string(tree, "pmu", (*core)->core);
        hp_json_add_string(tree, "title", hp_core_title(hp_core_name(cores, *core)));
        add_nodes(&(*core)->nodes, view, hp_json_add_array(tree, "nodes"));
        add_nodes(&(*core)->others, view, hp_json_add_array(tree, "others"));
    }
}

// The JSON of any run in a comparison, or of benchmarks.
static void add_run(const struct hp_run *run, cJSON *runs)
{
    cJSON *json = hp_json_add_object(runs, NULL);
    hp_json_add_string(json, "run_id", run->id);
    hp_json_add_string(json, "command", run->command);
    hp_json_add_bool(json, "failed", hp_run_failed(run));
    hp_add_ending(json, run);
    cJSON *rows = hp_json_add_array(json, "repetitions");
    for (size_t i = 0; run->benchmarks && i < run->benchmarks->rows.count; i++) {
        const struct hp_bench_result *benchmark = &run->benchmarks->rows.items[i];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", benchmark->name);
        cJSON *times = hp_json_add_array(row, "time_ns");
        HP_EACH (time, benchmark->by_repetition.time_ns)
            hp_json_add_rounded(times, NULL, *time, 4);
    }
}

static void add_gaps(const struct hp_report *report, cJSON *rows)
{
    struct hp_gaps gaps = hp_gaps_of(&report->focus.selection);
    for (const struct hp_gap *gap = gaps.each; gap < gaps.each + HP_COUNT(gaps.each); gap++) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "title", gap->title);
        hp_json_add_number(row, "pct", gap->pct);
    }
}

static void add_report(const struct hp_report *report, struct hp_view *view, cJSON *data,
                       struct hp_packing *packing)
{
    const cJSON *json = add_answer(data, "report", &report->answer, view);
    HP_EACH_JSON (row, view->export.without_source ? hp_json_get(json, "own_code") : NULL)
        cJSON_DeleteItemFromObject(row, "source");
    hp_json_add_bool(data, "without_source", view->export.without_source);
    hp_json_add_string(data, "module", report->options.scope.module);
    hp_json_add_bool(data, "event_was_chosen", report->options.scope.event);
    hp_json_add_bool(data, "waits_lead",
                     hp_waits_lead(&report->waits) || hp_selection_has_waits(&report->through));
    if (report->through.run)
        add_gaps(report, hp_json_add_array(data, "gaps"));
    if (hp_run_has_topdown(report->run))
        add_trees(&report->cores, view, hp_json_add_array(data, "trees"));
    hp_series_pack_report(report, view, data, packing);
}

void hp_report_write_page(const void *self, struct hp_view *view)
{
    const struct hp_report *report = self;
    HP_AUTO(cJSON) cJSON *data = hp_json_object();
    HP_SCOPED(hp_packing_deinit) struct hp_packing packing = {0};
    add_run(report->run, hp_json_add_array(data, "runs"));
    add_report(report, view, data, &packing);
    hp_html_write(data, &packing, view->out);
}

// `a` may be NULL.
static cJSON *begin_pair(const char *key, const struct hp_answer *answer, const struct hp_run *a,
                         const struct hp_run *b, const struct hp_view *view)
{
    cJSON *data = hp_json_object(), *runs = hp_json_add_array(data, "runs");
    if (a)
        add_run(a, runs);
    add_run(b, runs);
    add_answer(data, key, answer, view);
    return data;
}

void hp_changes_write_page(const void *self, struct hp_view *view)
{
    const struct hp_hotspot_changes *changes = self;
    const struct hp_selection *a = &changes->sides[0].selection, *b = &changes->sides[1].selection;
    HP_AUTO(cJSON) cJSON *data = begin_pair("comparison", &changes->answer, a->run, b->run, view);
    HP_AUTO_FREE char *verdict = hp_hotspot_changes_verdict(changes);
    hp_json_add_string(data, "verdict", verdict);
    HP_SCOPED(hp_packing_deinit) struct hp_packing packing = {0};
    hp_series_pack_pair(a, b, data, &packing);
    hp_html_write(data, &packing, view->out);
}

void hp_bench_write_page(const void *self, struct hp_view *view)
{
    const struct hp_bench_answer *bench = self;
    struct hp_bench_answer in_full = *bench;
    in_full.shows_results = true;
    HP_AUTO(cJSON)
    cJSON *data = begin_pair("bench", &in_full.answer, bench->baseline, bench->run, view);
    HP_SCOPED(hp_packing_deinit) struct hp_packing packing = {0};
    if (hp_run_has_samples(bench->run)) {
        HP_AUTO(hp_answer) struct hp_answer *report = NULL;
        HP_AUTO(hp_error)
        struct hp_error *error = hp_report(bench->run, &(struct hp_report_options){0}, &report);
        if (!error)
            add_report((const struct hp_report *)report, view, data, &packing);
    }
    hp_html_write(data, &packing, view->out);
}

void hp_topdown_comparison_write_page(const void *self, struct hp_view *view)
{
    const struct hp_topdown_comparison *comparison = self;
    HP_AUTO(cJSON)
    cJSON *data =
        begin_pair("topdown_comparison", &comparison->answer, comparison->a, comparison->b, view);
    hp_json_add_number(data, "threshold", comparison->threshold);
    add_trees(&comparison->cores_a, view, hp_json_add_array(data, "trees_before"));
    add_trees(&comparison->cores_b, view, hp_json_add_array(data, "trees"));
    cJSON *times = hp_json_add_array(data, "times");
    for (int side = 0; side < 2; side++) {
        const struct hp_run *run = side ? comparison->b : comparison->a;
        cJSON *row = hp_json_add_object(times, NULL);
        hp_json_add_number(row, "cpu_seconds", run->cpu_seconds);
        hp_json_add_number(row, "wall_seconds", run->wall_seconds);
    }
    hp_html_write(data, &(struct hp_packing){0}, view->out);
}
