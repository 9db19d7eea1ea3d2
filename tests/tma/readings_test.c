// Counts from real CPUs, with the percentages that perf printed for them.
#include <glob.h>

#include "base/files.h"
#include "tests/support/report.h"
#include "tests/tma/support.h"

SCRATCH_SUITE(readings);

static const struct {
    const char *reading, *model, *simulated; // the last has the same formulas
} cpus[] = {
    {"SKL", "skl", "skx"},       {"TGL", "tgl", "icx"},       {"SPR", "spr", "spr"},
    {"ADL", "adl", "adl"},       {"amdzen4", "zen4", "zen4"}, {"ADL-gracemont", "adl-e", "adl"},
    {"amdzen5", "zen5", "zen5"},
};

static const char *const amd_names[][2] = {
    {"frontend_bound", "Frontend_Bound"},
    {"frontend_bound_latency", "Fetch_Latency"},
    {"frontend_bound_bandwidth", "Fetch_Bandwidth"},
    {"bad_speculation", "Bad_Speculation"},
    {"bad_speculation_mispredicts", "Branch_Mispredicts"},
    {"bad_speculation_pipeline_restarts", "Machine_Clears"},
    {"backend_bound", "Backend_Bound"},
    {"backend_bound_memory", "Memory_Bound"},
    {"backend_bound_cpu", "Core_Bound"},
    {"retiring", "Retiring"},
    {"retiring_fastpath", "Light_Operations"},
    {"retiring_microcode", "Heavy_Operations"},
    {"smt_contention", "SMT_Contention"},
};

static const char *node_name(const char *printed)
{
    for (size_t i = 0; i < HP_COUNT(amd_names); i++)
        if (hp_equal(amd_names[i][0], printed))
            return amd_names[i][1];
    return printed;
}

static void for_each_reading(void (*check)(const char *path, const cJSON *reading, size_t cpu))
{
    HP_AUTO_FREE char *pattern = hp_format("%s/pmu/readings/*.json", require_reference());
    HP_SCOPED(globfree) glob_t paths = {0};
    cr_assert_eq(glob(pattern, 0, NULL, &paths), 0);
    cr_assert_geq(paths.gl_pathc, 22);
    for (char **path = paths.gl_pathv; *path; path++) {
        HP_AUTO_FREE char *text = hp_read_file(NULL, "%s", *path);
        const cJSON *reading = parse_json(text);
        size_t cpu = 0;
        while (cpu < HP_COUNT(cpus) && !hp_equal(cpus[cpu].reading, hp_json_text(reading, "cpu")))
            cpu++;
        cr_assert_lt(cpu, HP_COUNT(cpus), "%s is of a CPU that this test lacks", *path);
        check(*path, reading, cpu);
    }
}

static void expect_printed(const char *path, const cJSON *reading, const cJSON *printed,
                           double value)
{
    double error = value - printed->valuedouble, tolerance = hp_json_number(reading, "tolerance");
    cr_expect(error >= -tolerance && error <= tolerance, "%s: %s is %g, not %g", path,
              printed->string, value, printed->valuedouble);
}

static void add_inputs(cJSON *inputs, const cJSON *given)
{
    static const char *const spellings[][2] = {
        {"HYPERTHREADING_ON", "SMT_ON"},
        {"TOPDOWN.SLOTS:perf_metrics", "TOPDOWN.SLOTS"},
        {"de_no_dispatch_per_slot.no_ops_from_frontend,cmask=0x6",
         "de_no_dispatch_per_slot.no_ops_from_frontend:c6"},
    };
    HP_EACH_JSON (input, given) {
        const char *name = input->string;
        for (size_t i = 0; i < HP_COUNT(spellings); i++)
            name = hp_equal(name, spellings[i][0]) ? spellings[i][1] : name;
        hp_json_add_number(inputs, name, input->valuedouble);
    }
}

static void check_formulas(const char *path, const cJSON *reading, size_t cpu)
{
    HP_AUTO(hp_tma_model) struct hp_tma_model *model = load_model(cpus[cpu].model);
    HP_AUTO(cJSON) cJSON *inputs = cJSON_CreateObject();
    add_inputs(inputs, hp_json_get(reading, "counts"));
    add_inputs(inputs, hp_json_get(reading, "derived"));
    add_inputs(inputs, hp_json_get(reading, "constants"));
    HP_AUTO_FREE double *values = evaluate_all(model, inputs);
    HP_EACH_JSON (printed, hp_json_get(reading, "expected"))
        expect_printed(path, reading, printed, value_of(model, values, node_name(printed->string)));
}

Test(readings, the_models_reproduce_them)
{
    for_each_reading(check_formulas);
}

// The counts become rates, scaled up so that a short run does not round them.
static void check_collection(const char *path, const cJSON *reading, size_t cpu)
{
    HP_AUTO(cJSON) cJSON *rates = cJSON_CreateObject();
    HP_EACH_JSON (count, hp_json_get(reading, "counts"))
        hp_json_add_number(rates, count->string, count->valuedouble * 1000);
    HP_AUTO_FREE char *text = hp_json_print(rates, false);
    write_file("counts.json", text);
    const cJSON *result = shell_json(
        "%s taskset -c %d hotprof collect --no-store --json -o out.json -l 6 true && cat out.json",
        pmusim("--cpu %s --counts counts.json", cpus[cpu].simulated),
        hp_equal(cpus[cpu].model, "adl-e"));
    HP_EACH_JSON (printed, hp_json_get(reading, "expected")) {
        const cJSON *row = row_named(hp_json_get(result, "metrics"), node_name(printed->string));
        expect_printed(path, reading, printed, hp_json_number(row, "value"));
    }
}

Test(readings, collect_reproduces_them_on_a_simulated_cpu)
{
    for_each_reading(check_collection);
}
