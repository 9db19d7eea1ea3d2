#include "report/topdown/cores.h"

#include "base/text.h"
#include "tma/guide/names.h"
#include "tma/model.h"
#include "tma/section.h"

static struct hp_breakdown *from_section(const cJSON *tree)
{
    struct hp_breakdown *core = hp_breakdown_create(hp_json_text(tree, "pmu"));
    const char *estimate = hp_json_string(tree, "estimate");
    core->estimate = estimate ? hp_intern(&core->strings, estimate) : NULL;
    core->counted_pct = hp_json_number(tree, "counted_pct");
    const cJSON *metric;
    cJSON_ArrayForEach (metric, hp_json_get(tree, "metrics"))
        hp_breakdown_add(
            core, (struct hp_node){.path = hp_json_text(metric, "path"),
                                   .unit = hp_json_text(metric, "unit"),
                                   .value = hp_json_number(metric, "value"),
                                   .reason = hp_json_string(metric, "reason"),
                                   .over_threshold = hp_json_bool(metric, "over_threshold")});
    return core;
}

// The core that a metric's name belongs to, which is added if new. Leaves the path in `*name`.
static struct hp_breakdown *core_for(hp_cores *cores, const char **name)
{
    const char *slash = strchr(*name, '/');
    if (!slash || !hp_starts_with(*name, "cpu_"))
        return cores->items[0];
    HP_AUTO_FREE char *pmu = hp_strndup(*name, slash - *name);
    *name = slash + 1;
    HP_EACH (core, *cores)
        if (hp_equal((*core)->core, pmu))
            return *core;
    struct hp_breakdown *core = hp_breakdown_create(pmu);
    HP_PUSH(*cores, core);
    return core;
}

// Metrics name the PMU of every kind of core but the first, which is then the one that is missing.
static const char *unnamed_pmu(const hp_cores *cores)
{
    static const char *const pmus[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    for (size_t i = 0; cores->count > 1 && i < HP_COUNT(pmus); i++) {
        bool named = false;
        HP_EACH (core, *cores)
            named |= hp_equal((*core)->core, pmus[i]);
        if (!named)
            return pmus[i];
    }
    return "";
}

hp_cores hp_cores_of(const struct hp_run *run)
{
    hp_cores cores = {0};
    const cJSON *section = hp_json_get(run->sections, HP_TOPDOWN_SECTION), *other;
    if (hp_json_get(section, "metrics")) {
        HP_PUSH(cores, from_section(section));
        cJSON_ArrayForEach (other, hp_json_get(section, "other_cores"))
            HP_PUSH(cores, from_section(other));
    } else {
        HP_PUSH(cores, hp_breakdown_create(""));
        HP_EACH (metric, run->metrics) {
            const char *path = metric->name;
            struct hp_breakdown *core = core_for(&cores, &path);
            hp_breakdown_add(
                core, (struct hp_node){.path = path, .unit = metric->unit, .value = metric->value});
        }
        cores.items[0]->core = unnamed_pmu(&cores);
    }
    HP_EACH (core, cores)
        hp_breakdown_finish(*core);
    return cores;
}

void hp_cores_deinit(hp_cores *cores)
{
    HP_EACH (core, *cores)
        hp_breakdown_destroy(*core);
    free(cores->items);
}

void hp_cores_name(const hp_cores *cores, const struct hp_breakdown *core, cJSON *object)
{
    if (cores->count > 1)
        hp_json_add_string(object, "core", core->core);
}

void hp_cores_supply_section(struct hp_run *run)
{
    if (hp_json_get(run->sections, HP_TOPDOWN_SECTION))
        return;
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(run);
    cJSON *metrics =
        hp_json_add_array(hp_json_add_object(run->sections, HP_TOPDOWN_SECTION), "metrics");
    HP_EACH (each, cores.items[0]->nodes) {
        const struct hp_node *node = *each;
        cJSON *row = hp_json_add_object(metrics, NULL);
        hp_json_add_string(row, "name", hp_name_leaf(node->path));
        hp_json_add_string(row, "path", node->path);
        hp_json_add_number(row, "level", node->level);
        hp_json_add_number(row, "value", node->value);
        hp_json_add_string(row, "unit",
                           hp_unit_is_counted_slots(node->unit) ? HP_TMA_SLOTS_UNIT : node->unit);
    }
}
