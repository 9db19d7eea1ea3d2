#include "profile/run.h"

#include <math.h>
#include <uuid/uuid.h>

#include "base/clock.h"

void hp_run_new_id(char id[HP_RUN_ID_SIZE])
{
    uuid_t uuid;
    uuid_generate_random(uuid);
    uuid_unparse_lower(uuid, id);
}

struct hp_run *hp_run_create(const char *kind, const char *command, const char *process_name)
{
    struct hp_run *run = HP_NEW(struct hp_run);
    hp_run_new_id(run->id);
    run->kind = hp_strdup(kind);
    run->command = hp_strdup(command);
    run->process_name = hp_strdup(process_name);
    run->started_ns = hp_clock_ns(CLOCK_REALTIME);
    run->cpu_seconds = NAN;
    run->labels = hp_allocated(cJSON_CreateObject());
    run->warnings = hp_allocated(cJSON_CreateArray());
    run->sections = hp_allocated(cJSON_CreateObject());
    return run;
}

void hp_run_add_metric(struct hp_run *run, const char *name, double value, const char *unit)
{
    HP_PUSH(run->metrics, {hp_strdup(name), hp_strdup(unit), value});
}

void hp_run_destroy(struct hp_run *run)
{
    if (!run)
        return;
    free(run->kind);
    free(run->command);
    free(run->process_name);
    cJSON_Delete(run->labels);
    cJSON_Delete(run->warnings);
    cJSON_Delete(run->sections);
    HP_EACH (metric, run->metrics) {
        free(metric->name);
        free(metric->unit);
    }
    free(run->metrics.items);
    hp_profile_destroy(run->profile);
    free(run);
}
