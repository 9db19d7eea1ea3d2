// The stored form of utilisation. A member that a later version adds is ignored, and one that is
// missing reads as 0.
#include <math.h>

#include "profile/utilisation.h"

// An int64_t member of a struct, stored under its own name. A list ends with a NULL key.
struct integer {
    const char *key;
    size_t offset;
};

#define INTEGER(type, member)                                                                      \
    {                                                                                              \
        .key = #member, .offset = offsetof(struct type, member)                                    \
    }

static const struct integer totals[] = {
    INTEGER(hp_utilisation, window_ns),
    INTEGER(hp_utilisation, recorded_ns),
    INTEGER(hp_utilisation, lost_events),
    INTEGER(hp_utilisation, cpu_count),
    {0},
};
static const struct integer thread_figures[] = {
    INTEGER(hp_thread_use, slices),
    INTEGER(hp_thread_use, open_slices),
    INTEGER(hp_thread_use, run_ns),
    INTEGER(hp_thread_use, longest_ns),
    INTEGER(hp_thread_use, preempted_ns),
    INTEGER(hp_thread_use, blocked_ns),
    {0},
};
static const struct integer frequency_figures[] = {
    INTEGER(hp_frequency_use, readings),
    INTEGER(hp_frequency_use, least_khz),
    INTEGER(hp_frequency_use, greatest_khz),
    {0},
};

static void save_integers(const struct integer *members, const void *from, cJSON *object)
{
    for (; members->key; members++)
        hp_json_add_number(object, members->key,
                           *(const int64_t *)((const char *)from + members->offset));
}

static int64_t within(double value, int64_t most)
{
    return value > 0 ? fmin(value, most) : 0;
}

static void load_integers(const struct integer *members, const cJSON *object, void *into)
{
    for (; members->key; members++)
        *(int64_t *)((char *)into + members->offset) =
            within(hp_json_number(object, members->key), HP_LATEST_TIME_NS);
}

void hp_utilisation_save(const struct hp_utilisation *utilisation, struct hp_run *run)
{
    cJSON *section = hp_json_add_object(run->sections, HP_UTILISATION_SECTION);
    save_integers(totals, utilisation, section);

    cJSON *rows = hp_json_add_array(section, "processes");
    HP_EACH (process, utilisation->processes) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_number(row, "pid", process->pid);
        hp_json_add_string(row, "name", process->name);
    }

    rows = hp_json_add_array(section, "threads");
    HP_EACH (thread, utilisation->threads) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_number(row, "tid", thread->tid);
        hp_json_add_number(row, "process", thread->process);
        hp_json_add_string(row, "name", thread->name);
        save_integers(thread_figures, thread, row);
        cJSON *cpus = hp_json_add_array(row, "cpus");
        HP_EACH (cpu, thread->cpus)
            hp_json_add_number(cpus, NULL, *cpu);
    }

    rows = hp_json_add_array(section, "frequencies");
    HP_EACH (frequency, utilisation->frequencies) {
        cJSON *row = hp_json_add_object(rows, NULL);
        save_integers(frequency_figures, frequency, row);
        hp_json_add_number(row, "sum_khz", frequency->sum_khz);
        hp_json_add_number(row, "held_khz_ns", frequency->held_khz_ns);
        hp_json_add_number(row, "held_ns", frequency->held_ns);
    }
}

static const char *load_name(struct hp_utilisation *utilisation, const cJSON *row)
{
    const char *name = hp_json_string(row, "name");
    return name ? hp_intern(&utilisation->names, name) : NULL;
}

static struct hp_thread_use load_thread(struct hp_utilisation *utilisation, const cJSON *row)
{
    double process = hp_json_number(row, "process");
    struct hp_thread_use thread = {
        .tid = within(hp_json_number(row, "tid"), UINT32_MAX),
        .process = process >= 0 && process < utilisation->processes.count ? process : HP_NO_PROCESS,
        .name = load_name(utilisation, row),
    };
    load_integers(thread_figures, row, &thread);
    const cJSON *cpu;
    cJSON_ArrayForEach (cpu, hp_json_get(row, "cpus"))
        HP_PUSH(thread.cpus, within(cpu->valuedouble, HP_MOST_CPUS));
    return thread;
}

struct hp_utilisation *hp_utilisation_load(const struct hp_run *run)
{
    const cJSON *section = hp_json_get(run->sections, HP_UTILISATION_SECTION), *row;
    if (!section)
        return NULL;
    struct hp_utilisation *utilisation = HP_NEW(struct hp_utilisation);
    load_integers(totals, section, utilisation);
    cJSON_ArrayForEach (row, hp_json_get(section, "processes"))
        HP_PUSH(utilisation->processes,
                {within(hp_json_number(row, "pid"), UINT32_MAX), load_name(utilisation, row)});
    cJSON_ArrayForEach (row, hp_json_get(section, "threads"))
        HP_PUSH(utilisation->threads, load_thread(utilisation, row));
    cJSON_ArrayForEach (row, hp_json_get(section, "frequencies")) {
        struct hp_frequency_use frequency = {.sum_khz = hp_json_number(row, "sum_khz"),
                                             .held_khz_ns = hp_json_number(row, "held_khz_ns"),
                                             .held_ns = hp_json_number(row, "held_ns")};
        load_integers(frequency_figures, row, &frequency);
        HP_PUSH(utilisation->frequencies, frequency);
    }
    return utilisation;
}
