#include "bench/harness/counting.h"

#include <math.h>

#include "sampler/cpu_identity.h"

// On a hybrid processor an event must name its PMU, and goes by Intel's architectural code.
static const struct basic_event {
    const char *key;
    uint32_t generic, architectural;
} basic_events[] = {
    {"cycles", PERF_COUNT_HW_CPU_CYCLES, 0x3c},
    {"instructions", PERF_COUNT_HW_INSTRUCTIONS, 0xc0},
    {"branch_misses", PERF_COUNT_HW_BRANCH_MISSES, 0xc5},
    {"cache_misses", PERF_COUNT_HW_CACHE_MISSES, 0x412e},
};

static uint32_t config_of(const struct basic_event *event, uint32_t type)
{
    return type == PERF_TYPE_HARDWARE ? event->generic : event->architectural;
}

// Those of the events that this PMU has.
static struct hp_counter_group basic_group(const struct hp_cpu *cpu, const struct hp_core_pmu *pmu)
{
    struct hp_counter_group group = {0};
    uint32_t type = pmu->first_cpu < 0 ? PERF_TYPE_HARDWARE : pmu->type;
    for (size_t i = 0; i < HP_COUNT(basic_events); i++) {
        group.attrs[group.count] = (struct perf_event_attr){
            .type = type,
            .config = config_of(&basic_events[i], type),
            .exclude_kernel = cpu->user_only,
            .exclude_hv = cpu->user_only,
        };
        group.count += cpu->try_group(group.attrs, group.count + 1) == 0;
    }
    return group;
}

struct hp_counting_plan hp_counting_plan_make(void)
{
    struct hp_cpu cpu;
    struct hp_counting_plan plan = {.no_counters = hp_cpu_identify(&cpu)};
    if (plan.no_counters)
        return plan;
    for (size_t i = 0; i < cpu.pmu_count; i++) {
        struct hp_counter_group group = basic_group(&cpu, &cpu.pmus[i]);
        if (group.count)
            HP_PUSH(plan.groups, group);
    }
    plan.user_only = cpu.user_only;
    plan.basic_groups = plan.groups.count;
    plan.no_topdown = hp_tma_study_create(&cpu, (struct hp_tma_request){.level = 2}, &plan.study);
    if (plan.study)
        HP_EACH (group, *hp_tma_study_groups(plan.study))
            HP_PUSH(plan.groups, *group);
    if (!plan.groups.count)
        plan.no_counters = HP_MOVE(plan.no_topdown);
    return plan;
}

void hp_counting_plan_deinit(struct hp_counting_plan *plan)
{
    free(plan->groups.items);
    hp_tma_study_destroy(plan->study);
    hp_error_destroy(plan->no_counters);
    hp_error_destroy(plan->no_topdown);
}

void hp_count_totals_add(struct hp_count_totals *totals, const struct hp_counting_plan *plan,
                         const cJSON *answer)
{
    const cJSON *counts = hp_json_get(answer, "counts");
    if (!counts || (size_t)cJSON_GetArraySize(counts) != plan->groups.count)
        return;
    if (!totals->groups.count)
        HP_EACH (group, plan->groups) {
            struct hp_counter_group empty = {.count = group->count};
            HP_PUSH(totals->groups, empty);
        }
    totals->iterations += hp_json_number(answer, "counted_iterations");
    for (size_t g = 0; g < totals->groups.count; g++) {
        struct hp_counter_group *group = &totals->groups.items[g];
        const cJSON *row = cJSON_GetArrayItem(counts, g), *values = hp_json_get(row, "values");
        double running = hp_json_number(row, "running_seconds"),
               wanted = hp_json_number(row, "wanted_seconds");
        group->running_seconds += running;
        group->wanted_seconds += wanted;
        for (size_t i = 0; running > 0 && wanted > 0 && i < group->count; i++)
            group->values[i] +=
                cJSON_GetNumberValue(cJSON_GetArrayItem(values, i)) * running / wanted;
    }
}

static double scaled(const struct hp_counter_group *total, size_t event)
{
    return total->running_seconds > 0
               ? total->values[event] * total->wanted_seconds / total->running_seconds
               : NAN;
}

// Over every kind of core on which the benchmark ran.
static double basic_count(const struct hp_count_totals *totals, const struct hp_counting_plan *plan,
                          const struct basic_event *event)
{
    double sum = NAN;
    for (size_t g = 0; g < plan->basic_groups; g++) {
        const struct hp_counter_group *total = &totals->groups.items[g];
        if (total->wanted_seconds <= 0)
            continue;
        const struct perf_event_attr *attrs = plan->groups.items[g].attrs;
        double count = NAN;
        for (size_t i = 0; i < total->count; i++)
            if (attrs[i].config == config_of(event, attrs[i].type))
                count = scaled(total, i);
        if (isnan(count))
            return NAN;
        sum = isnan(sum) ? count : sum + count;
    }
    return sum;
}

void hp_count_totals_report(const struct hp_count_totals *totals,
                            const struct hp_counting_plan *plan, double wall_seconds, cJSON *row,
                            hp_notes *notes)
{
    hp_json_add_string(row, "counters", NULL);
    hp_json_add_string(row, "topdown", NULL);
    if (!totals->groups.count)
        return;
    cJSON *counters = hp_json_add_object(row, "counters");
    for (size_t i = 0; i < HP_COUNT(basic_events); i++)
        hp_json_add_number(counters, basic_events[i].key,
                           basic_count(totals, plan, &basic_events[i]) / totals->iterations);
    hp_json_add_number(counters, "ipc",
                       hp_json_number(counters, "instructions") /
                           hp_json_number(counters, "cycles"));
    hp_json_add_bool(counters, "user_only", plan->user_only);
    if (!plan->study)
        return;
    const struct hp_counter_group *total = &totals->groups.items[plan->basic_groups];
    HP_EACH (group, *hp_tma_study_groups(plan->study)) {
        group->running_seconds = total->running_seconds;
        group->wanted_seconds = total->wanted_seconds;
        for (size_t i = 0; i < group->count; i++)
            group->values[i] = scaled(total, i);
        total++;
    }
    HP_AUTO(hp_topdown)
    struct hp_topdown *topdown = hp_tma_study_conclude(plan->study, wall_seconds, notes);
    hp_topdown_to_json(topdown, hp_json_add_object(row, "topdown"));
}
