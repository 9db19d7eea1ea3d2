// Groups for every model, and studies on made-up machines.
#include <errno.h>
#include <math.h>

#include "tests/support/random.h"
#include "tests/support/report.h"
#include "tests/tma/support.h"
#include "tma/constraints.h"
#include "tma/plan.h"
#include "tma/study.h"

static const char *no_obstacle(void *context, const struct hp_tma_event *event)
{
    (void)context;
    return event->flags & HP_TMA_BOTH_SIBLINGS ? "is never counted" : NULL;
}

static bool fits(void *limits, const struct hp_tma_set *events)
{
    return hp_tma_group_fits(limits, events);
}

static bool named_fit(struct hp_tma_limits limits, const char *names)
{
    struct hp_tma_set set = {0};
    HP_AUTO_FREE char *copy = hp_strdup(names);
    for (char *rest = copy; rest;) {
        const char *name = strsep(&rest, " ");
        const struct hp_tma_symbol *symbol = hp_tma_symbol_named(limits.definitions, name);
        cr_assert_not_null(symbol, "%s", name);
        hp_tma_set_add(&set, symbol->event_index);
    }
    return hp_tma_group_fits(&limits, &set);
}

Test(plan, smt_and_the_watchdog_take_counters)
{
    HP_AUTO(hp_tma_model) struct hp_tma_model *skx = load_model("skx");
    const char *five = "UOPS_ISSUED.ANY UOPS_RETIRED.RETIRE_SLOTS IDQ_UOPS_NOT_DELIVERED.CORE "
                       "INT_MISC.RECOVERY_CYCLES CPU_CLK_UNHALTED.THREAD";
    struct hp_tma_limits limits = {.definitions = skx->definitions, .smt = true};
    cr_assert(named_fit(limits, five));
    limits.watchdog = true;
    cr_assert_not(named_fit(limits, five));
    limits.smt = false;
    cr_assert(named_fit(limits, five));
}

Test(plan, constraints_and_extra_registers_are_respected)
{
    HP_AUTO(hp_tma_model) struct hp_tma_model *spr = load_model("spr");
    struct hp_tma_limits limits = {.definitions = spr->definitions};
    cr_assert(named_fit(limits, "OCR.READS_TO_CORE.DRAM OCR.READS_TO_CORE.L3_MISS"));
    cr_assert_not(named_fit(
        limits, "OCR.READS_TO_CORE.DRAM OCR.READS_TO_CORE.L3_MISS OCR.STREAMING_WR.ANY_RESPONSE"));
    cr_assert(named_fit(limits, "UOPS_RETIRED.MS TOPDOWN.SLOTS INST_RETIRED.ANY"));
    cr_assert_not(named_fit(limits, "UOPS_RETIRED.MS UOPS_ISSUED.ANY"));
    cr_assert_not(named_fit(limits, "MEM_LOAD_RETIRED.L1_MISS MEM_LOAD_RETIRED.L2_MISS "
                                    "MEM_LOAD_RETIRED.L3_MISS MEM_LOAD_RETIRED.L3_HIT "
                                    "MEM_LOAD_RETIRED.FB_HIT"));
}

static void check_plan(const struct hp_tma_plan_request *request, uint64_t *seed)
{
    HP_AUTO_VEC hp_tma_sets groups = hp_tma_plan(request);
    struct hp_tma_readings readings = {.constants = {0, 8, 1000, 3e9}};
    HP_EACH (group, groups) {
        cr_assert(fits(request->context, group));
        struct hp_tma_tally tally = {*group, .share = 1};
        for (size_t i = 0; i < request->model->definitions->events.count; i++)
            tally.counts[i] = 1 + random_below(seed, 1000000);
        HP_PUSH(readings.tallies, tally);
    }
    HP_EACH (metric, request->model->metrics) {
        const struct hp_tma_bound_term *bound =
            hp_tma_bind(request->binding, hp_tma_binding_formula(request->binding, metric));
        if (!hp_tma_plan_covers(request, metric) || bound->missing.name)
            continue;
        bool together = false;
        HP_EACH (group, groups)
            together |= !hp_tma_set_excess(&bound->events, group);
        const char *lacking = hp_tma_evaluate(request->binding, &readings, metric).missing.name;
        if (together != fits(request->context, &bound->events) ||
            (lacking && !strstr(lacking, ":retire_latency")))
            cr_assert_fail("%s %s is badly planned", request->model->name, metric->name);
    }
    free(readings.tallies.items);
}

Test(plan, every_metric_gets_its_events_and_in_one_group_if_they_fit)
{
    uint64_t seed = 1;
    const char *name;
    for (size_t i = 0; (name = hp_tma_model_name(i)); i++) {
        HP_AUTO(hp_tma_model) struct hp_tma_model *model = load_model(name);
        for (int level = 1; level <= HP_TMA_DEEPEST_LEVEL; level++) {
            uint64_t bits = random_next(&seed);
            struct hp_tma_limits limits = {model->definitions, bits & 1, bits & 2, bits & 4};
            HP_AUTO(hp_tma_binding)
            struct hp_tma_binding *binding = hp_tma_binding_create(
                model, (struct hp_tma_circumstances){limits.smt, no_obstacle, NULL});
            check_plan(
                &(struct hp_tma_plan_request){model, binding, level, level == 6, fits, &limits},
                &seed);
        }
    }
}

static size_t kernel_group_limit;

static int try_group(const struct perf_event_attr *attrs, size_t count)
{
    (void)attrs;
    return count > kernel_group_limit ? EINVAL : 0;
}

static struct hp_cpu made_up_cpu(const char *id, size_t group_limit)
{
    kernel_group_limit = group_limit;
    struct hp_cpu cpu = {.tsc_hz = 2e9, .pmu_count = 1, .try_group = try_group};
    snprintf(cpu.id, sizeof(cpu.id), "%s", id);
    cpu.pmus[0] = (struct hp_core_pmu){.name = "cpu",
                                       .type = PERF_TYPE_RAW,
                                       .first_cpu = -1,
                                       .cpu_count = 4,
                                       .config_bits = UINT64_MAX,
                                       .has_slots = true};
    return cpu;
}

static struct hp_tma_study *study_of(const struct hp_cpu *cpu, int level)
{
    struct hp_tma_study *study = NULL;
    assert_ok(hp_tma_study_create(cpu, (struct hp_tma_request){.level = level}, &study));
    HP_EACH (group, *hp_tma_study_groups(study)) {
        group->running_seconds = group->wanted_seconds = 1;
        for (size_t i = 0; i < group->count; i++)
            group->values[i] = 1000;
    }
    return study;
}

static cJSON *conclude(const struct hp_tma_study *study, hp_notes *notes)
{
    HP_SCOPED(hp_notes_deinit) hp_notes unwanted = {0};
    HP_AUTO(hp_topdown)
    struct hp_topdown *topdown = hp_tma_study_conclude(study, 1, notes ? notes : &unwanted);
    return hp_topdown_to_json(topdown, cJSON_CreateObject());
}

Test(plan, a_guest_with_fewer_counters_gets_smaller_groups)
{
    struct hp_cpu cpu = made_up_cpu("AuthenticAMD-25-11-1", 4);
    cpu.guest = cpu.nmi_watchdog = true;
    HP_AUTO(hp_tma_study) struct hp_tma_study *study = study_of(&cpu, 2);
    HP_EACH (group, *hp_tma_study_groups(study))
        cr_assert_leq(group->count, 3);
    HP_AUTO(cJSON) cJSON *section = conclude(study, NULL);
    HP_EACH_JSON (row, hp_json_get(section, "metrics"))
        cr_assert_not(isnan(hp_json_number(row, "value")));
}

Test(plan, skylake_booted_without_smt_leaves_one_of_four_counters_to_the_watchdog)
{
    const size_t with_fixed_cycles = 5;
    struct hp_cpu cpu = made_up_cpu("GenuineIntel-6-55-4", with_fixed_cycles);
    cpu.nmi_watchdog = true;
    HP_AUTO(hp_tma_study) struct hp_tma_study *study = study_of(&cpu, 1);
    cr_assert_gt(hp_tma_study_groups(study)->count, 1);
    HP_EACH (group, *hp_tma_study_groups(study))
        cr_assert_lt(group->count, with_fixed_cycles);
}

Test(plan, an_empty_first_level_is_explained)
{
    struct hp_cpu cpu = made_up_cpu("AuthenticAMD-25-11-1", HP_MOST_GROUP_EVENTS);
    HP_AUTO(hp_tma_study) struct hp_tma_study *study = study_of(&cpu, 1);
    HP_EACH (group, *hp_tma_study_groups(study))
        memset(group->values, 0, sizeof(group->values));
    HP_SCOPED(hp_notes_deinit) hp_notes notes = {0};
    cJSON_Delete(conclude(study, &notes));
    cr_assert_eq(notes.count, 1);
    assert_contains(notes.items[0].cause, "level 1 is missing: its formula divides");
}

Test(plan, without_any_usable_counter_there_is_no_study)
{
    struct hp_cpu cpu = made_up_cpu("AuthenticAMD-25-11-1", 0);
    struct hp_tma_study *study = NULL;
    HP_AUTO(hp_error)
    struct hp_error *error = hp_tma_study_create(&cpu, (struct hp_tma_request){.level = 1}, &study);
    cr_assert(error && error->code == HP_ERROR_UNSUPPORTED);
    assert_contains(error->message, "refused by the kernel");
}

Test(plan, an_old_kernel_is_not_given_bits_that_it_would_drop)
{
    struct hp_cpu cpu = made_up_cpu("GenuineIntel-6-BD-1", HP_MOST_GROUP_EVENTS);
    cpu.pmus[0].config_bits = UINT32_MAX;
    HP_AUTO(hp_tma_study) struct hp_tma_study *study = study_of(&cpu, 6);
    HP_EACH (group, *hp_tma_study_groups(study))
        for (size_t i = 0; i < group->count; i++)
            cr_assert_leq(group->attrs[i].config, UINT32_MAX);
    HP_AUTO(cJSON) cJSON *section = conclude(study, NULL);
    HP_AUTO_FREE char *text = hp_json_print(section, false);
    assert_contains(text, "this kernel does not support");
}

Test(plan, a_group_that_never_ran_gives_nulls_and_a_warning)
{
    struct hp_cpu cpu = made_up_cpu("GenuineIntel-6-8F-8", HP_MOST_GROUP_EVENTS);
    HP_AUTO(hp_tma_study) struct hp_tma_study *study = study_of(&cpu, 3);
    hp_counter_groups *groups = hp_tma_study_groups(study);
    for (size_t i = 1; i < groups->count; i++)
        groups->items[i].running_seconds = 0;
    HP_SCOPED(hp_notes_deinit) hp_notes notes = {0};
    HP_AUTO(cJSON) cJSON *section = conclude(study, &notes);
    const cJSON *metrics = hp_json_get(section, "metrics");
    cr_assert_eq(hp_json_number(row_named(metrics, "Memory_Bound"), "value"), 25);
    const cJSON *starved = row_named(metrics, "Branch_Resteers");
    cr_assert(cJSON_IsNull(hp_json_get(starved, "value")));
    assert_contains(hp_json_string(starved, "reason"), "never got a counter");
    assert_contains(notes.items[0].cause, "never ran");
}
