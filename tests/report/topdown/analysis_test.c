// The analyses of runs made in memory: hybrid cores, thresholds, and properties of any tree.
#include <math.h>

#include "cli/command.h"
#include "report/topdown/comparison.h"
#include "report/topdown/query.h"
#include "tests/report/topdown/fixture.h"
#include "tests/support/random.h"
#include "tma/model.h"

SCRATCH_SUITE(analysis);

// These last until the test ends.
static const cJSON *json_of(struct hp_answer *answer)
{
    HP_AUTO(cJSON)
    cJSON *json = hp_answer_json(answer, &(struct hp_view){.wording = hp_cli_wording}, false);
    HP_AUTO_FREE char *text = hp_json_print(json, false);
    hp_answer_destroy(answer);
    return parse_json(text);
}

static const cJSON *queried(const struct hp_run *run, enum hp_query_view view,
                            struct hp_ranking ranking)
{
    struct hp_answer *answer = NULL;
    assert_ok(hp_query(run, view, ranking, &answer));
    return json_of(answer);
}

static const cJSON *compared(const struct hp_run *a, const struct hp_run *b)
{
    struct hp_answer *answer = NULL;
    assert_ok(hp_compare_topdown(a, b, 1, NAN, &answer));
    return json_of(answer);
}

// Like that of a hybrid CPU, where the first kind of core has `backend` and the second 10 more.
static struct hp_run *hybrid_run(const char *first, const char *second, double backend)
{
    static const char tree[] =
        "\"pmu\": \"%s\", \"model\": \"\", \"model_title\": \"\", \"metrics\": ["
        "{\"name\": \"Backend_Bound\", \"path\": \"Backend_Bound\", \"level\": 1, \"value\": %g, "
        "\"unit\": \"%% Slots\", \"over_threshold\": true}, "
        "{\"name\": \"Retiring\", \"path\": \"Retiring\", \"level\": 1, \"value\": null, "
        "\"unit\": \"%% Slots\", \"reason\": \"no free counter\"}]";
    HP_AUTO_FREE char *one = hp_format(tree, first, backend),
                      *other = hp_format(tree, second, backend + 10),
                      *section = hp_format("{%s, \"other_cores\": [{%s}]}", one, other);
    struct hp_run *run = hp_run_create("collect", "app", "app");
    run->topdown = hp_topdown_from_json(parse_json(section));
    return run;
}

Test(analysis, the_section_gives_thresholds_reasons_and_cores)
{
    HP_AUTO(hp_run) struct hp_run *run = hybrid_run("cpu_atom", "cpu_core", 30);
    const cJSON *tree = queried(run, HP_QUERY_TREE, (struct hp_ranking){0});
    const cJSON *nodes = hp_json_get(tree, "children");
    cr_assert_str_eq(hp_json_text(tree, "core"), "cpu_atom");
    cr_assert_str_eq(column(hp_json_get(tree, "other_cores"), "core"), "cpu_core");
    cr_assert_str_eq(hp_json_text(hp_json_get(nodes, "Backend_Bound"), "status"),
                     "above_threshold");
    cr_assert_str_eq(hp_json_text(hp_json_get(nodes, "Retiring"), "reason"), "no free counter");
    const cJSON *rows = queried(run, HP_QUERY_BOTTLENECKS, (struct hp_ranking){0});
    cr_assert_str_eq(column(rows, "core"), "cpu_atom cpu_core");
    cr_assert_str_eq(column(rows, "value"), "30 40");
}

Test(analysis, like_cores_are_compared_whichever_ran_longest)
{
    HP_AUTO(hp_run) struct hp_run *a = hybrid_run("cpu_core", "cpu_atom", 30);
    HP_AUTO(hp_run) struct hp_run *b = hybrid_run("cpu_atom", "cpu_core", 30);
    const cJSON *rows = compared(a, b);
    cr_assert_str_eq(column(rows, "core"), "cpu_core cpu_atom");
    cr_assert_str_eq(column(rows, "delta"), "10 -10");
}

static struct hp_run *run_with(const char *path, double value)
{
    struct hp_run *run = hp_run_create("collect", "app", "app");
    hp_run_add_metric(run, "Backend_Bound", 100 - value, "%");
    hp_run_add_metric(run, "Retiring", value, "%");
    hp_run_add_metric(run, path, 12, "%");
    return run;
}

Test(analysis, funnels_side_by_side_keep_nodes_that_one_run_lacks)
{
    HP_AUTO(hp_run) struct hp_run *a = run_with("Retiring.Heavy_Operations", 30);
    HP_AUTO(hp_run) struct hp_run *b = run_with("Backend_Bound.Core_Bound", 45);
    HP_AUTO(hp_answer) struct hp_answer *answer = NULL;
    hp_compare_funnels(a, b, "Before", "After", 2, &answer);
    struct hp_view view = {.wording = hp_cli_wording, .width = 100};
    HP_AUTO(cJSON) cJSON *funnels = hp_answer_json(answer, &view, false);
    const cJSON *entries = hp_json_get(funnels, "entries");
    cr_assert_str_eq(column(entries, "metric_name"),
                     "Backend_Bound Core_Bound Retiring Heavy_Operations");
    cr_assert_str_eq(column(entries, "value_a"), "70 nan 30 12");
    cr_assert_str_eq(column(entries, "delta"), "-15 nan 15 nan");

    HP_AUTO_FREE char *text = NULL;
    size_t size;
    view.out = open_memstream(&text, &size);
    assert_ok(hp_answer_write(answer, HP_FORMAT_TEXT, &view));
    fclose(view.out);
    assert_contains(text, "Useful work (Retiring): 30.0% -> 45.0%");
    assert_contains(text, "Before  After");
}

Test(analysis, other_kinds_of_metrics_are_not_a_tree)
{
    HP_AUTO(hp_run) struct hp_run *run = hp_run_create("bench", "app", "app");
    hp_run_add_metric(run, "sort.noise", 12, "%");
    hp_run_add_metric(run, "Retiring", NAN, "%");
    cr_assert_not(hp_run_has_topdown(run));
}

// Random values for a model's metrics, some of them missing or not measured.
static struct hp_run *random_run(const struct hp_tma_model *model, uint64_t *seed)
{
    struct hp_run *run = hp_run_create("collect", "app", "app");
    HP_EACH (metric, model->metrics) {
        uint64_t fate = random_below(seed, 10);
        if (fate)
            hp_run_add_metric(run, metric->path,
                              fate == 1 ? NAN : random_below(seed, 1300) / 10.0 - 10, metric->unit);
    }
    return run;
}

static void check_ranking(const cJSON *rows, double min_pct)
{
    double ceiling = INFINITY;
    HP_EACH_JSON (row, rows) {
        const char *path = hp_json_text(row, "metric_name");
        double value = hp_json_number(row, "value");
        cr_assert_geq(value, min_pct);
        cr_assert(!hp_equal(path, "Retiring") && !strstr(path, "Light_Operations"), "%s", path);
        cr_assert(!strstr(path, "Info_") && !strstr(path, "Bottleneck_"), "%s", path);
        bool in_slots = hp_starts_with(hp_json_text(row, "unit"), "% Slots");
        cr_assert_str_eq(hp_json_text(row, "kind"), in_slots ? "slot" : "detail");
        cr_assert(value <= 102 || !hp_unit_is_counted_slots(hp_json_text(row, "unit")) ||
                  hp_json_get(row, "unreliable"));
        if (hp_json_get(row, "unreliable")) {
            cr_assert(row != rows->child && (!row->next || hp_json_get(row->next, "unreliable")));
            continue;
        }
        cr_assert(!in_slots || value <= ceiling, "%s is out of order", path);
        ceiling = in_slots ? value : -INFINITY;
    }
}

static void check_mirrored(const struct hp_run *a, const struct hp_run *b)
{
    const cJSON *forth = compared(a, b), *back = compared(b, a);
    cr_assert_eq(cJSON_GetArraySize(forth), cJSON_GetArraySize(back));
    for (const cJSON *x = forth->child, *y = back->child; x && y; x = x->next, y = y->next) {
        cr_assert_eq(hp_json_number(x, "delta"), -hp_json_number(y, "delta"));
        cr_assert_eq(hp_equal(hp_json_text(x, "direction"), "improved"),
                     hp_equal(hp_json_text(y, "direction"), "regressed"));
    }
}

Test(analysis, rankings_and_comparisons_hold_for_every_model)
{
    uint64_t seed = 4;
    size_t ranked = 0;
    for (size_t i = 0; hp_tma_model_name(i); i++) {
        HP_AUTO(hp_tma_model) struct hp_tma_model *model = NULL;
        assert_ok(hp_tma_model_load(hp_tma_model_name(i), &model));
        for (int round = 0; round < 4; round++) {
            HP_AUTO(hp_run) struct hp_run *a = random_run(model, &seed);
            HP_AUTO(hp_run) struct hp_run *b = random_run(model, &seed);
            struct hp_ranking ranking = {.min_pct = random_below(&seed, 30), .deepest = round % 2};
            const cJSON *rows = queried(a, HP_QUERY_BOTTLENECKS, ranking);
            check_ranking(rows, ranking.min_pct);
            ranked += cJSON_GetArraySize(rows);
            check_mirrored(a, b);
        }
    }
    cr_assert_gt(ranked, 500);
}

Test(analysis, simulated_collections_are_queried_from_the_store)
{
    shell_ok("%s hotprof collect -l 2 -- awk 'BEGIN { for (i = 0; i < 2e6; i++); }'",
             pmusim("--cpu spr"));
    const cJSON *rows = shell_json("hotprof query --json");
    cr_assert_str_eq(column(rows, "metric_name"),
                     "Memory_Bound Core_Bound Fetch_Latency "
                     "Branch_Mispredicts Fetch_Bandwidth Heavy_Operations");
    assert_near(hp_json_number(rows->child, "value"), 25, 0.5);
    assert_contains(shell_ok("hotprof query -t"), "! is above the vendor's threshold");
    assert_contains(shell_ok("hotprof query --format html"), "Memory_Bound");

    shell_ok("%s hotprof collect -a -d 100ms", pmusim("--cpu adl"));
    assert_contains(shell_ok("hotprof query -f"), "E-cores (cpu_atom)");
    const char *cores =
        column(shell_json("hotprof query -B Backend_Bound -p system --json"), "core");
    assert_contains(cores, "cpu_core");
    assert_contains(cores, "cpu_atom");

    shell_ok("%s hotprof collect -a -d 100ms", pmusim("--cpu zen3"));
    assert_contains(shell_ok("hotprof query"), "An estimate: ");
}
