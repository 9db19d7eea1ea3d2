// Levels 1 and 2 of functions and lines: on simulated CPUs, and from made-up samples.
#include "measure/slot_sampling.h"
#include "report/topdown/slot_map.h"
#include "tests/support/random.h"
#include "tests/support/report.h"
#include "tests/tma/support.h"

SCRATCH_SUITE(by_function);

static void assert_has_runs_values(const cJSON *row, const cJSON *tree, const char *cpu)
{
    int checked = 0;
    HP_EACH_JSON (metric, hp_json_get(tree, "metrics")) {
        const char *name = hp_json_text(metric, "name");
        if (hp_json_number(metric, "level") != 1)
            continue;
        double value = hp_json_number(hp_json_get(row, "topdown"), name),
               margin = hp_json_number(hp_json_get(row, "topdown_margin"), name);
        cr_assert(fabs(value - hp_json_number(metric, "value")) <= margin, "%s: %s is %g ± %g", cpu,
                  name, value, margin);
        checked++;
    }
    cr_assert_geq(checked, 4);
}

Test(by_function, each_hot_function_has_the_runs_first_level_on_every_simulated_cpu)
{
    static const char *const cpus[] = {
        "skx", "icx", "spr --paranoid 2", "adl", "cloud-spr", "old-cloud-spr", "zen4", "zen5"};
    build_workload("halves.c", "-O1 -g");
    for (size_t i = 0; i < HP_COUNT(cpus); i++) {
        const cJSON *result =
            shell_json("%s hotprof collect --by-function --json -o - taskset -c 0 ./app %d",
                       pmusim("--log log --cpu %s", cpus[i]), i ? 700 : 1500);
        assert_has_runs_values(row_named(hp_json_get(result, "functions"), "heavy"), result,
                               cpus[i]);
        assert_has_runs_values(row_named(hp_json_get(result, "functions"), "light"), result,
                               cpus[i]);
        assert_lacks(shell_ok("cut -d, -f1 log | sort -u"), "unknown");
    }
    const cJSON *report = shell_json("hotprof report --json --top 0"),
                *functions = hp_json_get(report, "functions");
    assert_has_runs_values(row_named(functions, "heavy"), hp_json_get(report, "topdown"), "stored");
    cr_assert(cJSON_IsNull(hp_json_get(row_named(functions, "main"), "topdown")));
    const cJSON *line =
        hp_json_get(shell_json("hotprof annotate --function heavy --json"), "lines")->child;
    while (!strstr(hp_json_text(line, "text"), "BURN"))
        line = line->next;
    assert_has_runs_values(line, hp_json_get(report, "topdown"), "line");
    assert_contains(shell_ok("hotprof report | grep -A1 '±.*heavy'"), "Memory 2");
    assert_contains(shell_ok("hotprof annotate --function heavy | grep BURN"), "Memory 2");
}

static int takes_any(const struct perf_event_attr *attrs, size_t count)
{
    (void)attrs, (void)count;
    return 0;
}

static struct hp_cpu cpu_of(const char *id, const char *pmu)
{
    struct hp_cpu cpu = {
        .pmus = {{pmu, .first_cpu = -1, .config_bits = UINT64_MAX, .has_slots = true}},
        .pmu_count = 1,
        .try_group = takes_any};
    snprintf(cpu.id, sizeof(cpu.id), "%s", id);
    return cpu;
}

// So no CPU needs the differences of a sampled group, which smear.
Test(by_function, every_model_has_events_to_sample_for_both_levels)
{
    static const char *const pmus[] = {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower"};
    static const char *const families[] = {"GenuineIntel-6", "AuthenticAMD-23", "AuthenticAMD-25",
                                           "AuthenticAMD-26"};
    HP_SCOPED(hp_map_deinit) struct hp_map seen = {0};
    for (unsigned i = 0; i < 256 * 4 * 4 * 2; i++) {
        HP_AUTO_FREE char *id =
            hp_format("%s-%X-%X", families[i >> 8 & 3], i & 255, i >> 12 ? 7 : 1);
        struct hp_cpu cpu = cpu_of(id, pmus[i >> 10 & 3]);
        const char *model = hp_tma_model_for(id, cpu.pmus[0].name);
        uint64_t key = 0;
        memcpy(&key, model ? model : "", model ? strlen(model) : 0);
        if (!model || hp_map_get(&seen, key, 0))
            continue;
        hp_map_put(&seen, key, 0, true);
        HP_SCOPED(hp_slot_sampling_deinit) struct hp_slot_sampling sampling = {0};
        assert_ok(hp_slot_sampling_init(&sampling, &cpu));
        HP_EACH (group, *hp_tma_study_groups(sampling.study)) {
            group->running_seconds = group->wanted_seconds = 1;
            for (size_t n = 0; n < group->count; n++)
                group->values[n] = 1000 + n;
        }
        HP_SCOPED(hp_notes_deinit) hp_notes notes = {0};
        HP_AUTO(hp_topdown)
        struct hp_topdown *topdown = hp_tma_study_conclude(sampling.study, 1, &notes);
        HP_EACH (metric, topdown->trees.items[0].metrics)
            cr_expect_null(metric->reason, "%s %s: %s", model, metric->name, metric->reason);
    }
    cr_assert_null(hp_tma_model_name(seen.entries.count));
}

// Events per cycle in two functions; those that are not named never happen.
static const struct pace {
    const char *event;
    double in[2];
} paces[] = {
    {"TOPDOWN.SLOTS_P", {6, 6}},
    {"UOPS_RETIRED.SLOTS", {0.6, 1.8}},
    {"IDQ_BUBBLES.CORE", {0.3, 1.2}},
    {"TOPDOWN.BACKEND_BOUND_SLOTS", {4.8, 0.6}},
    {"TOPDOWN.MEMORY_BOUND_SLOTS", {4.2, 0.3}},
    {"TOPDOWN.BR_MISPREDICT_SLOTS", {0.3, 2.1}},
    {"ls_not_halted_cyc", {1, 1}},
    {"ex_ret_ops", {0.6, 1.8}},
    {"de_no_dispatch_per_slot.no_ops_from_frontend", {0.3, 1.2}},
    {"de_no_dispatch_per_slot.backend_stalls", {4.8, 0.6}},
    {"de_src_op_disp.all", {0.9, 4.2}},
    {"ex_no_retire.not_complete", {0.8, 0.4}},
    {"ex_no_retire.load_not_complete", {0.7, 0.2}},
    {"ex_ret_brn_misp", {0.002, 0.02}},
};
static const struct pace truths[] = {{"Retiring", {10, 30}},
                                     {"Frontend_Bound", {5, 20}},
                                     {"Backend_Bound", {80, 10}},
                                     {"Bad_Speculation", {5, 40}},
                                     {"Memory_Bound", {70, 5}}};

// Runs the two in turns of 33 to 67 µs at 3 GHz, while the groups rotate every 4 ms.
static void count_and_overflow(struct hp_slot_sampling *sampling, size_t source, unsigned turns,
                               uint64_t seed)
{
    const struct hp_tma_sampled_event *event = &sampling->events.items[source];
    size_t groups = hp_tma_study_groups(sampling->study)->count;
    const struct pace *pace = paces;
    while (pace < paces + HP_COUNT(paces) && !hp_equal(pace->event, event->source.event))
        pace++;
    double count = 0, period = sampling->aids.items[source].attr.sample_period;
    for (unsigned turn = 0; turn < turns && pace < paces + HP_COUNT(paces); turn++) {
        double cycles = 100000 + random_below(&seed, 100000);
        count += turn / 80 % groups == event->source.group ? cycles * pace->in[turn % 2] : 0;
        if (count >= period)
            hp_slot_sampling_add(sampling, source, 1, turn % 2);
        count = fmod(count, period);
    }
}

static struct hp_run *made_up_run(const char *cpu_id, unsigned turns)
{
    struct hp_cpu cpu = cpu_of(cpu_id, "cpu");
    HP_SCOPED(hp_slot_sampling_deinit) struct hp_slot_sampling sampling = {0};
    assert_ok(hp_slot_sampling_init(&sampling, &cpu));
    struct hp_run *run = hp_run_create("collect", "app", "app");
    run->cpu_seconds = turns * 50e-6;
    run->profile = hp_profile_create();
    hp_profile_add_event(run->profile, "cycles");
    for (uint32_t i = 0; i < 2; i++) {
        HP_PUSH(run->profile->frames, {.function = i});
        HP_PUSH(run->profile->locations, {.first_frame = i, .frame_count = 1});
    }
    run->topdown = hp_tma_study_conclude(sampling.study, 1, &run->notes);
    for (size_t i = 0; i < sampling.events.count; i++) {
        // As on a 3 GHz machine, whatever this one is.
        sampling.aids.items[i].attr.sample_period =
            1028453 * sampling.events.items[i].pace * (1 + i / 307.0);
        count_and_overflow(&sampling, i, turns, 5);
        struct hp_topdown_source source = sampling.events.items[i].source;
        source.model = hp_intern(&run->strings, source.model);
        source.event = hp_intern(&run->strings, source.event);
        source.share = 1.0 / hp_tma_study_groups(sampling.study)->count;
        source.sample_rate = sampling.aids.items[i].attr.sample_period / source.share;
        HP_PUSH(run->topdown->sources, source);
    }
    HP_EACH (hit, sampling.hits)
        HP_PUSH(run->topdown->hits, *hit);
    return run;
}

static void check_functions(const char *cpu_id, unsigned turns, bool has_values)
{
    HP_AUTO(hp_run) struct hp_run *run = made_up_run(cpu_id, turns);
    HP_SCOPED(hp_selection_deinit)
    struct hp_selection selection = hp_select(run, (struct hp_choice){0});
    struct hp_slot_map *slots = hp_slot_map_create(&selection, &run->notes);
    for (uint32_t function = 0; function < 2; function++) {
        HP_AUTO_VEC hp_tma_estimates nodes = hp_slot_map_of_function(slots, function);
        cr_assert_eq(nodes.count > 0, has_values);
        for (const struct pace *truth = truths; has_values && truth < truths + HP_COUNT(truths);
             truth++) {
            const struct hp_tma_estimate *node = hp_tma_estimate_named(&nodes, truth->event);
            cr_assert(node && node->low <= truth->in[function] &&
                          truth->in[function] <= node->high && node->high - node->low < 15,
                      "%s: %s is %g to %g", cpu_id, truth->event, node ? node->low : NAN,
                      node ? node->high : NAN);
            assert_near(node->value, truth->in[function], 3);
        }
    }
    hp_slot_map_destroy(slots);
}

Test(by_function, two_functions_of_50_microseconds_each_get_their_own_values)
{
    check_functions("GenuineIntel-6-8F-8", 400000, true);
    check_functions("AuthenticAMD-25-11-1", 400000, true);
}

Test(by_function, a_handful_of_samples_gives_no_value)
{
    check_functions("GenuineIntel-6-8F-8", 40, false);
}

Test(by_function, an_agent_gets_them_over_mcp)
{
    build_workload("halves.c", "-O1 -g");
    write_file("requests", "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/"
                           "call\",\"params\":{\"name\":\"collect_topdown\",\"arguments\":"
                           "{\"process_name\":\"./app\",\"launch\":true,\"by_function\":true}}}\n");
    const cJSON *reply = shell_json("(cat requests; until [ -s reply ]; do sleep 0.1; done) | %s "
                                    "hotprof mcp-serve >reply; cat reply",
                                    pmusim("--cpu spr"));
    const cJSON *result = hp_json_get(hp_json_get(reply, "result"), "structuredContent");
    assert_has_runs_values(row_named(hp_json_get(result, "functions"), "heavy"), result, "spr");
}
