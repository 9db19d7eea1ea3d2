// The top two levels of the tree, counted beside a recording and shown in its report.
#include "measure/probe.h"

#include "measure/counting.h"
#include "report/run/report.h"
#include "report/topdown/counted.h"
#include "sampler/cpu_identity.h"
#include "tma/section.h"

static const struct hp_param no_topdown = {
    .name = "no_topdown",
    .type = HP_PARAM_FLAG,
    .help = "do not count the top-down summary",
};

struct state {
    struct hp_counting counting;
    struct hp_error *error; // why there is no tree, though there are counters
};

static bool takes_a_counter(const struct perf_event_attr *attr, const struct hp_cpu *cpu)
{
    for (size_t i = 0; i < cpu->pmu_count; i++)
        if (attr->type == cpu->pmus[i].type)
            return true;
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static void *begin(const struct hp_call *call, const struct hp_target *target,
                   const struct hp_sampler *sampler)
{
    if (hp_json_bool(call->args, no_topdown.name))
        return NULL;
    struct hp_cpu cpu;
    HP_AUTO(hp_error) struct hp_error *error = hp_cpu_identify(&cpu);
    if (!cpu.pmu_count)
        return NULL;

    struct state *state = HP_NEW(struct state);
    struct hp_tma_request request = {
        .level = 2,
        .system_wide = target->kind == HP_TARGET_SYSTEM,
        .beside_sampler = takes_a_counter(&hp_sampler_event(sampler)->attr, &cpu),
    };
    if (!error)
        error = hp_tma_study_create(&cpu, request, &state->counting.study);
    if (!error)
        error = hp_counting_start(&state->counting, target);
    state->error = HP_MOVE(error);
    return state;
}

static void finish(void *context, const struct hp_sampler *sampler, struct hp_run *run)
{
    (void)sampler;
    struct state *state = context;
    if (!state->error) {
        hp_counting_finish(&state->counting, run);
        return;
    }
    HP_AUTO_FREE char *cause = hp_error_describe(state->error);
    hp_json_add_format(run->warnings, NULL, "there is no top-down summary: %s", cause);
}

static void destroy(void *context)
{
    struct state *state = context;
    hp_counting_deinit(&state->counting);
    hp_error_destroy(state->error);
    free(state);
}

static const struct hp_probe topdown_probe = {
    .param = &no_topdown, .begin = begin, .finish = finish, .destroy = destroy};
HP_REGISTER(hp_probe, topdown_probe)

static void add_json(const struct hp_call *call, const struct hp_run *run, cJSON *report)
{
    (void)call;
    const cJSON *section = hp_json_get(run->sections, HP_TOPDOWN_SECTION);
    if (section)
        hp_json_add(report, HP_TOPDOWN_SECTION, cJSON_Duplicate(section, true));
}

static void write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *section = hp_json_get(view->data, HP_TOPDOWN_SECTION);
    if (section)
        hp_topdown_write_text(view, out, section);
}

static const struct hp_report_section topdown_section = {30, add_json, write_text};
HP_REGISTER(hp_report_section, topdown_section)
