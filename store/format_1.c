#include "store/format_1.h"

// Appends a row for each item of a JSON array, and runs what follows on `row` and `item`.
#define READ_ROWS(array, members, strings, vec, ...)                                               \
    do {                                                                                           \
        HP_EACH_JSON (item, array) {                                                               \
            __typeof__(*(vec).items) row = {0};                                                    \
            hp_members_from_json(members, item, strings, &row);                                    \
            __VA_ARGS__;                                                                           \
            HP_PUSH(vec, row);                                                                     \
        }                                                                                          \
    } while (0)

static uint64_t whole(const cJSON *number, double limit)
{
    return fmin(fmax(cJSON_GetNumberValue(number), 0), limit);
}

static hp_index_vec read_cpus(const cJSON *thread)
{
    hp_index_vec cpus = {0};
    HP_EACH_JSON (cpu, hp_json_get(thread, "cpus"))
        HP_PUSH(cpus, whole(cpu, HP_MOST_CPUS));
    return cpus;
}

static struct hp_utilisation *read_utilisation(const cJSON *section)
{
    struct hp_utilisation *utilisation = HP_NEW(struct hp_utilisation);
    struct hp_string_table *names = &utilisation->names;
    hp_members_from_json(hp_utilisation_members, section, names, utilisation);
    READ_ROWS(hp_json_get(section, "processes"), hp_process_use_members, names,
              utilisation->processes);
    READ_ROWS(hp_json_get(section, "threads"), hp_thread_use_members, names, utilisation->threads,
              row.cpus = read_cpus(item));
    READ_ROWS(hp_json_get(section, "frequencies"), hp_frequency_use_members, names,
              utilisation->frequencies);
    return utilisation;
}

static void read_memory_rows(const cJSON *json, struct hp_memory_table *table)
{
    HP_EACH_JSON (item, hp_json_get(json, "rows")) {
        struct hp_memory_row row = {.tid = whole(hp_json_get(item, "tid"), UINT32_MAX),
                                    .location = whole(hp_json_get(item, "location"), UINT32_MAX)};
        for (int i = 0; i < HP_MEMORY_COUNTER_COUNT; i++)
            row.counts.of[i] =
                whole(hp_json_get(item, hp_memory_counter_keys[i]), HP_LARGEST_WHOLE);
        HP_PUSH(table->rows, row);
    }
}

bool hp_format_1_read(const char *warnings, const char *sections, struct hp_run *run)
{
    HP_AUTO(cJSON) cJSON *sentences = hp_json_parse(warnings), *json = hp_json_parse(sections);
    HP_EACH_JSON (sentence, sentences)
        if (cJSON_IsString(sentence))
            hp_warn_by_sentence(&run->notes, HP_NOTE_OTHER, sentence->valuestring);
    run->unsampled_unknown = hp_json_bool(hp_json_get(json, "unmeasured"), "unsampled_pct");
    run->kernel_unseen_unknown = hp_json_bool(hp_json_get(json, "unmeasured"), "kernel_unseen_pct");
    READ_ROWS(hp_json_get(json, "repeats"), hp_repeat_members, NULL, run->repeats);
    READ_ROWS(hp_json_get(hp_json_get(json, "memory"), "events"), hp_memory_table_members, NULL,
              run->memory, read_memory_rows(item, &row));
    run->topdown = hp_topdown_from_json(hp_json_get(json, "topdown"));
    if (hp_json_get(json, "threads"))
        run->utilisation = read_utilisation(hp_json_get(json, "threads"));
    if (hp_json_get(json, "bench"))
        run->benchmarks = hp_bench_results_from_json(hp_json_get(json, "bench"));
    return cJSON_IsArray(sentences) && cJSON_IsObject(json);
}
