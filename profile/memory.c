#include "profile/memory.h"

#define KEY(constant, key) [constant] = (key),
const char *const hp_memory_counter_keys[HP_MEMORY_COUNTER_COUNT] = {HP_MEMORY_COUNTERS(KEY)};

const struct hp_member hp_memory_table_members[] = {
    HP_MEMBER(hp_memory_table, event),
    HP_MEMBER(hp_memory_table, filtered),
    HP_MEMBER(hp_memory_table, times_misses_only),
    {0},
};

void hp_memory_counts_add(struct hp_memory_counts *sum, const struct hp_memory_counts *more)
{
    for (int i = 0; i < HP_MEMORY_COUNTER_COUNT; i++)
        sum->of[i] =
            i == HP_MOST_LOAD_CYCLES ? HP_MAX(sum->of[i], more->of[i]) : sum->of[i] + more->of[i];
}

void hp_memory_tables_deinit(hp_memory_tables *tables)
{
    HP_EACH (table, *tables)
        free(table->rows.items);
    free(tables->items);
}

struct hp_memory_table *hp_memory_table_of(const hp_memory_tables *tables, uint32_t event)
{
    HP_EACH (table, *tables)
        if (table->event == event)
            return table;
    return NULL;
}
