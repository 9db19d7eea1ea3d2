#include "report/memory/columns.h"

#include "base/text.h"
#include "profile/memory.h"

const struct hp_annotate_column hp_memory_columns[] = {
    {"loads", "loads", 0, NULL},
    {"l1_miss_pct", "L1 miss", 0, "%"},
    {"l3_miss_pct", "L3 miss", 0, "%"},
    {"tlb_miss_pct", "TLB miss", 0, "%"},
    {"mean_latency_cycles", "cycles", 0, NULL},
    {"served_by", "from", 0, NULL},
    {"branches", "branches", 0, NULL},
    {"mispredict_pct", "mispred", 0, "%"},
    {"fetches", "fetches", 0, NULL},
    {"fetch_l1_miss_pct", "L1I miss", 0, "%"},
    {"fetch_l2_miss_pct", "L2 miss", 0, "%"},
    {"fetch_tlb_miss_pct", "iTLB miss", 0, "%"},
    {"mean_fetch_cycles", "cycles", 0, NULL},
    {0},
};

const char *hp_memory_source_title(const char *key)
{
    static const char *const titles[HP_MEMORY_COUNTER_COUNT] = {
        [HP_FROM_L1] = "L1",
        [HP_FROM_FILL_BUFFER] = "fill buffer",
        [HP_FROM_L2] = "L2",
        [HP_FROM_L3] = "L3",
        [HP_FROM_OTHER_CACHE] = "other cache",
        [HP_FROM_DRAM] = "DRAM",
        [HP_FROM_REMOTE_DRAM] = "remote DRAM",
        [HP_FROM_FAR_MEMORY] = "far memory",
        [HP_FROM_BEYOND_L1] = "beyond L1",
        [HP_FROM_BEYOND_L2] = "beyond L2",
        [HP_FROM_BEYOND_L3] = "beyond L3",
    };
    for (int i = 0; i < HP_MEMORY_COUNTER_COUNT; i++)
        if (titles[i] && hp_equal(key, hp_memory_counter_keys[i]))
            return titles[i];
    return key;
}

void hp_memory_add_served_by(cJSON *row)
{
    static const enum hp_memory_counter farthest_first[] = {
        HP_FROM_UNCACHED,  HP_FROM_FAR_MEMORY,  HP_FROM_REMOTE_DRAM, HP_FROM_DRAM,
        HP_FROM_BEYOND_L3, HP_FROM_OTHER_CACHE, HP_FROM_L3,          HP_FROM_BEYOND_L2,
        HP_FROM_L2,        HP_FROM_BEYOND_L1,   HP_FROM_FILL_BUFFER, HP_FROM_L1,
    };
    for (size_t i = 0; i < HP_COUNT(farthest_first); i++) {
        const char *key = hp_memory_counter_keys[farthest_first[i]];
        double loads = hp_json_number(hp_json_get(row, "sources"), key);
        if (loads > 0) {
            double pct = 100 * loads / hp_json_number(row, "loads");
            hp_json_add_format(row, "served_by", "%s %.*f%%", hp_memory_source_title(key), pct < 1,
                               pct);
            return;
        }
    }
}

struct state {
    struct hp_memory_table table;
    struct hp_map first_row; // of a location, plus one
};

static int by_location(const void *left, const void *right)
{
    const struct hp_memory_row *a = left, *b = right;
    return HP_ORDER(a->location, b->location);
}

static void *begin(const struct hp_run *run, uint32_t event)
{
    struct hp_memory_table table = hp_memory_table_read(run, event);
    if (!table.rows.count)
        return NULL;
    HP_SORT(table.rows, by_location);
    struct state *state = HP_NEW(struct state);
    state->table = table;
    for (size_t i = table.rows.count; i--;)
        hp_map_put(&state->first_row, table.rows.items[i].location, 0, i + 1);
    return state;
}

static void add(void *context, const hp_index_vec *locations, cJSON *row)
{
    const struct state *state = context;
    const struct hp_memory_table *table = &state->table;
    struct hp_memory_counts sum = {0};
    HP_EACH (location, *locations)
        for (size_t i = hp_map_get(&state->first_row, *location, 0) - 1;
             i < table->rows.count && table->rows.items[i].location == *location; i++)
            hp_memory_counts_add(&sum, &table->rows.items[i].counts);
    hp_memory_counts_describe(&sum, &table->whole, row);
    hp_memory_add_served_by(row);
}

static void end(void *context)
{
    struct state *state = context;
    hp_memory_table_deinit(&state->table);
    hp_map_deinit(&state->first_row);
    free(state);
}

static const struct hp_annotate_columns memory_columns = {hp_memory_columns, begin, add, end};
HP_REGISTER(hp_annotate_columns, memory_columns)
