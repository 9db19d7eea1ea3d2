#include "profile/memory.h"

#include "base/text.h"

static const char section_name[] = "memory";

struct hp_memory_tally {
    HP_VEC(struct hp_memory_table) tables; // by event
    struct hp_map row_index;
};

struct hp_memory_tally *hp_memory_tally_create(void)
{
    return HP_NEW(struct hp_memory_tally);
}

void hp_memory_table_deinit(struct hp_memory_table *table)
{
    free(table->rows.items);
}

void hp_memory_tally_destroy(struct hp_memory_tally *tally)
{
    if (!tally)
        return;
    HP_EACH (table, tally->tables)
        hp_memory_table_deinit(table);
    free(tally->tables.items);
    hp_map_deinit(&tally->row_index);
    free(tally);
}

void hp_memory_tally_add(struct hp_memory_tally *tally, const struct hp_memory_source *source,
                         const struct hp_event *event, uint32_t location)
{
    const struct hp_sample_event *sample = &event->sample;
    struct hp_memory_counts counts;
    if (!(source->ibs && sample->raw_size > sizeof(uint32_t)
              ? hp_memory_counts_of_ibs(source->ibs, sample->raw, sample->raw_size,
                                        source->has_errata, &counts)
              : hp_memory_counts_of_source(sample->data_source, sample->latency, &counts)))
        return;

    while (tally->tables.count <= sample->event)
        HP_PUSH(tally->tables, {0});
    struct hp_memory_table *table = &tally->tables.items[sample->event];
    table->filtered = source->filtered;
    table->times_misses_only = source->ibs == HP_IBS_OP;
    uint64_t key = hp_pair(event->tid, location),
             row = hp_map_get(&tally->row_index, sample->event, key);
    if (!row) {
        row = HP_PUSH(table->rows, {.tid = event->tid, .location = location}) + 1;
        hp_map_put(&tally->row_index, sample->event, key, row);
    }
    hp_memory_counts_add(&table->rows.items[row - 1].counts, &counts);
}

static void write_table(const struct hp_memory_table *table, cJSON *json)
{
    hp_json_add_bool(json, "filtered", table->filtered);
    hp_json_add_bool(json, "times_misses_only", table->times_misses_only);
    cJSON *rows = hp_json_add_array(json, "rows");
    HP_EACH (row, table->rows) {
        cJSON *item = hp_json_add_object(rows, NULL);
        hp_json_add_number(item, "tid", row->tid);
        hp_json_add_number(item, "location", row->location);
        for (int i = 0; i < HP_MEMORY_COUNTER_COUNT; i++)
            if (row->counts.of[i])
                hp_json_add_number(item, hp_memory_counter_keys[i], row->counts.of[i]);
    }
}

void hp_memory_tally_finish(const struct hp_memory_tally *tally, const uint32_t *event_places,
                            struct hp_run *run)
{
    if (!tally->tables.count)
        return;
    cJSON *events = hp_json_add_array(hp_json_add_object(run->sections, section_name), "events");
    for (size_t i = 0; i < tally->tables.count; i++) {
        if (!tally->tables.items[i].rows.count)
            continue;
        cJSON *json = hp_json_add_object(events, NULL);
        hp_json_add_number(json, "event", event_places ? event_places[i] : i);
        write_table(&tally->tables.items[i], json);
    }
}

bool hp_memory_is_measured(const struct hp_run *run)
{
    return hp_json_get(run->sections, section_name);
}

// A stored run may be damaged, so a number is checked before it is converted.
static uint64_t whole_number(double value, double limit)
{
    return value >= 0 && value < limit ? (uint64_t)value : (uint64_t)limit;
}

static struct hp_memory_row read_row(const cJSON *json)
{
    struct hp_memory_row row = {
        .tid = whole_number(hp_json_number(json, "tid"), UINT32_MAX),
        .location = whole_number(hp_json_number(json, "location"), UINT32_MAX),
    };
    for (const cJSON *member = json->child; member && member->string; member = member->next)
        for (int i = 0; i < HP_MEMORY_COUNTER_COUNT; i++)
            if (hp_equal(member->string, hp_memory_counter_keys[i]))
                row.counts.of[i] = whole_number(member->valuedouble, 0x1p53);
    return row;
}

struct hp_memory_table hp_memory_table_read(const struct hp_run *run, uint32_t event)
{
    struct hp_memory_table table = {0};
    const cJSON *events = hp_json_get(hp_json_get(run->sections, section_name), "events");
    if (!events || !run->profile)
        return table;
    const cJSON *json = events->child;
    while (json && hp_json_number(json, "event") != event)
        json = json->next;
    table.filtered = hp_json_bool(json, "filtered");
    table.times_misses_only = hp_json_bool(json, "times_misses_only");
    const cJSON *rows = hp_json_get(json, "rows");
    for (const cJSON *item = rows ? rows->child : NULL; item; item = item->next) {
        struct hp_memory_row row = read_row(item);
        if (row.location < run->profile->locations.count) {
            HP_PUSH(table.rows, row);
            hp_memory_counts_add(&table.whole, &row.counts);
        }
    }
    return table;
}
