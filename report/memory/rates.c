#include "report/memory/rates.h"

#include "report/figures.h"

struct rate {
    const char *key;
    const char *title; // if it is a column
    double value;
    bool is_seen;
};

typedef HP_VEC(struct rate) rates;

static double ratio(double part, uint64_t whole)
{
    return whole ? part / whole : NAN;
}

static rates rates_of(const struct hp_memory_counts *counts, const struct hp_memory_counts *whole)
{
    const uint64_t *of = counts->of;
    uint64_t past_l3 = of[HP_FROM_BEYOND_L3];
    for (int source = HP_FROM_OTHER_CACHE; source <= HP_FROM_UNCACHED; source++)
        past_l3 += of[source];
    uint64_t past_l2 = past_l3 + of[HP_FROM_L3] + of[HP_FROM_BEYOND_L2];
    uint64_t past_l1 = past_l2 + of[HP_FROM_L2] + of[HP_FROM_FILL_BUFFER] + of[HP_FROM_BEYOND_L1];
    uint64_t known = past_l1 + of[HP_FROM_L1];
    bool loads = whole->of[HP_LOADS], stores = whole->of[HP_STORES],
         branches = whole->of[HP_BRANCHES], fetches = whole->of[HP_FETCHES];
    const struct rate all[] = {
        {"loads", "loads", of[HP_LOADS], loads},
        {"l1_miss_pct", "L1 miss", ratio(100.0 * past_l1, known), loads},
        {"l2_miss_pct", NULL, ratio(100.0 * past_l2, known), loads},
        {"l3_miss_pct", "L3 miss", ratio(100.0 * past_l3, known), loads},
        {"stores", NULL, of[HP_STORES], stores},
        {"locked", NULL, of[HP_LOCKED], loads || stores},
        {"tlb_misses", NULL, of[HP_TLB_LOOKUPS] ? of[HP_TLB_MISSES] : NAN, loads || stores},
        {"tlb_miss_pct", "TLB miss", ratio(100.0 * of[HP_TLB_MISSES], of[HP_TLB_LOOKUPS]),
         loads || stores},
        {"mean_latency_cycles", "cycles", ratio(of[HP_LOAD_CYCLES], of[HP_TIMED_LOADS]), loads},
        {"max_latency_cycles", NULL, of[HP_TIMED_LOADS] ? of[HP_MOST_LOAD_CYCLES] : NAN, loads},
        {"total_latency_cycles", NULL, of[HP_TIMED_LOADS] ? of[HP_LOAD_CYCLES] : NAN, loads},
        {"served_by", "from", NAN, loads}, // a text
        {"branches", "branches", of[HP_BRANCHES], branches},
        {"mispredicts", NULL, of[HP_MISPREDICTS], branches},
        {"taken_pct", NULL, ratio(100.0 * of[HP_TAKEN], of[HP_BRANCHES]), branches},
        {"mispredict_pct", "mispred", ratio(100.0 * of[HP_MISPREDICTS], of[HP_BRANCHES]), branches},
        {"fetches", "fetches", of[HP_FETCHES], fetches},
        {"fetch_l1_miss_pct", "L1I miss",
         ratio(100.0 * of[HP_FETCH_L1_MISSES], of[HP_FETCH_L1_LOOKUPS]), fetches},
        {"fetch_l2_miss_pct", "L2 miss", ratio(100.0 * of[HP_FETCH_L2_MISSES], of[HP_FETCHES]),
         fetches},
        {"fetch_tlb_miss_pct", "iTLB miss", ratio(100.0 * of[HP_FETCH_TLB_MISSES], of[HP_FETCHES]),
         fetches},
        {"mean_fetch_cycles", "cycles", ratio(of[HP_FETCH_CYCLES], of[HP_FETCHES]), fetches},
    };
    rates seen = {0};
    for (size_t i = 0; i < HP_COUNT(all); i++)
        if (all[i].is_seen)
            HP_PUSH(seen, all[i]);
    return seen;
}

const char *hp_memory_source_title(enum hp_memory_counter source)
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
    return titles[source] ? titles[source] : hp_memory_counter_keys[source];
}

// The farthest place that served loads, with its share; or NULL.
static char *served_by(const struct hp_memory_counts *counts)
{
    static const enum hp_memory_counter farthest_first[] = {
        HP_FROM_UNCACHED,  HP_FROM_FAR_MEMORY,  HP_FROM_REMOTE_DRAM, HP_FROM_DRAM,
        HP_FROM_BEYOND_L3, HP_FROM_OTHER_CACHE, HP_FROM_L3,          HP_FROM_BEYOND_L2,
        HP_FROM_L2,        HP_FROM_BEYOND_L1,   HP_FROM_FILL_BUFFER, HP_FROM_L1,
    };
    for (size_t i = 0; i < HP_COUNT(farthest_first); i++) {
        double pct = hp_ratio_pct(counts->of[farthest_first[i]], counts->of[HP_LOADS]);
        if (pct > 0)
            return hp_format("%s %.*f%%", hp_memory_source_title(farthest_first[i]), pct < 1, pct);
    }
    return NULL;
}

void hp_memory_add_rates(const struct hp_memory_counts *counts,
                         const struct hp_memory_counts *whole, cJSON *row)
{
    HP_AUTO_VEC rates seen = rates_of(counts, whole);
    HP_EACH (rate, seen)
        if (!hp_equal(rate->key, "served_by"))
            hp_json_add_rounded(row, rate->key, rate->value, 2);
    HP_AUTO_FREE char *farthest = served_by(counts);
    if (farthest)
        hp_json_add_string(row, "served_by", farthest);
    cJSON *sources = whole->of[HP_LOADS] ? hp_json_add_object(row, "sources") : NULL;
    for (int source = HP_FROM_L1; sources && source <= HP_FROM_UNKNOWN; source++)
        if (counts->of[source])
            hp_json_add_number(sources, hp_memory_counter_keys[source], counts->of[source]);
}

size_t hp_memory_add_titles(const struct hp_memory_counts *whole, struct hp_table *table)
{
    size_t before = table->cells.count;
    HP_AUTO_VEC rates seen = rates_of(whole, whole);
    HP_EACH (rate, seen)
        if (rate->title)
            hp_table_add(table, HP_INK_DIM, "%s", rate->title);
    return table->cells.count - before;
}

void hp_memory_add_cells(const struct hp_memory_counts *counts,
                         const struct hp_memory_counts *whole, struct hp_table *table)
{
    HP_AUTO_VEC rates seen = rates_of(counts ? counts : whole, whole);
    HP_EACH (rate, seen) {
        HP_AUTO_FREE char *text =
            counts && hp_equal(rate->key, "served_by") ? served_by(counts) : NULL;
        if (rate->title && (text || !counts || isnan(rate->value)))
            hp_table_add(table, text ? HP_INK_PLAIN : HP_INK_DIM, "%s",
                         text     ? text
                         : counts ? "-"
                                  : "");
        else if (rate->title)
            hp_table_add(table, HP_INK_PLAIN, "%.0f%s", rate->value,
                         hp_ends_with(rate->key, "_pct") ? "%" : "");
    }
}

void hp_memory_append_keys(const cJSON *rows, char **keys)
{
    const struct hp_memory_counts all = {{[HP_LOADS] = 1, [HP_BRANCHES] = 1, [HP_FETCHES] = 1}};
    HP_AUTO_VEC rates every = rates_of(&all, &all);
    HP_EACH (rate, every) {
        const cJSON *row = rows->child;
        while (row && (!hp_json_get(row, rate->key) || cJSON_IsNull(hp_json_get(row, rate->key))))
            row = row->next;
        if (row && rate->title)
            hp_append(keys, ",%s", rate->key);
    }
}
