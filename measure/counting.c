#include "measure/counting.h"

#include "base/files.h"
#include "base/text.h"
#include "sampler/machine.h"

struct hp_error *hp_counting_start(struct hp_counting *counting, const struct hp_target *target)
{
    HP_TRY(hp_counters_open(hp_tma_study_groups(counting->study), target, &counting->counters));
    if (target->kind != HP_TARGET_LAUNCHED)
        hp_counters_enable(counting->counters, true);
    return NULL;
}

void hp_counting_conclude(const struct hp_tma_study *study, struct hp_run *run)
{
    run->topdown = hp_tma_study_conclude(study, run->wall_seconds, &run->notes);
    const struct hp_topdown_tree *first = run->topdown->trees.items;
    HP_AUTO_FREE char *kernel_name =
        hp_read_file(NULL, HP_PMU_DIRECTORY "/%s/caps/pmu_name", first->pmu);
    hp_json_add_string(run->labels, "pmu_name", kernel_name ? hp_trim(kernel_name) : first->model);
    hp_json_add_format(run->labels, "tma_level", "%u", run->topdown->level);
    HP_EACH (tree, run->topdown->trees) {
        HP_EACH (metric, tree->metrics) {
            HP_AUTO_FREE char *qualified = hp_format("%s/%s", tree->pmu, metric->path);
            hp_run_add_metric(run, tree == first ? metric->path : qualified, metric->value,
                              metric->unit);
        }
    }
}

double hp_counting_finish(struct hp_counting *counting, struct hp_run *run)
{
    hp_counters_enable(counting->counters, false);
    double cpu_seconds = hp_counters_read(counting->counters);
    hp_counting_conclude(counting->study, run);
    return cpu_seconds;
}

void hp_counting_deinit(struct hp_counting *counting)
{
    hp_counters_destroy(counting->counters);
    hp_tma_study_destroy(counting->study);
    *counting = (struct hp_counting){0};
}
