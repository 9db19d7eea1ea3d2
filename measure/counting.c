#include "measure/counting.h"

#include "base/files.h"
#include "base/text.h"
#include "sampler/machine.h"
#include "tma/section.h"

struct hp_error *hp_counting_start(struct hp_counting *counting, const struct hp_target *target)
{
    HP_TRY(hp_counters_open(hp_tma_study_groups(counting->study), target, &counting->counters));
    if (target->kind != HP_TARGET_LAUNCHED)
        hp_counters_enable(counting->counters, true);
    return NULL;
}

static void add_metrics(struct hp_run *run, const cJSON *tree, const char *prefix)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(tree, "metrics")) {
        HP_AUTO_FREE char *name = hp_format("%s%s", prefix, hp_json_text(row, "path"));
        hp_run_add_metric(run, name, hp_json_number(row, "value"), hp_json_text(row, "unit"));
    }
}

static void add_labels(struct hp_run *run, const cJSON *section)
{
    HP_AUTO_FREE char *kernel_name =
        hp_read_file(NULL, HP_PMU_DIRECTORY "/%s/caps/pmu_name", hp_json_text(section, "pmu"));
    hp_json_add_string(run->labels, "pmu_name",
                       kernel_name ? hp_trim(kernel_name) : hp_json_text(section, "model"));
    hp_json_add_format(run->labels, "tma_level", "%.0f", hp_json_number(section, "level"));
}

double hp_counting_finish(struct hp_counting *counting, struct hp_run *run)
{
    hp_counters_enable(counting->counters, false);
    double cpu_seconds = hp_counters_read(counting->counters);
    const cJSON *section =
        hp_json_add(run->sections, HP_TOPDOWN_SECTION,
                    hp_tma_study_conclude(counting->study, run->wall_seconds, run->warnings));
    add_labels(run, section);
    add_metrics(run, section, "");
    const cJSON *tree;
    cJSON_ArrayForEach (tree, hp_json_get(section, "other_cores")) {
        HP_AUTO_FREE char *prefix = hp_format("%s/", hp_json_text(tree, "pmu"));
        add_metrics(run, tree, prefix);
    }
    return cpu_seconds;
}

void hp_counting_deinit(struct hp_counting *counting)
{
    hp_counters_destroy(counting->counters);
    hp_tma_study_destroy(counting->study);
    *counting = (struct hp_counting){0};
}
