#include "sampler/memory_counts.h"

#include <linux/perf_event.h>
#include <math.h>

#define KEY(constant, key) [constant] = (key),
const char *const hp_memory_counter_keys[HP_MEMORY_COUNTER_COUNT] = {HP_MEMORY_COUNTERS(KEY)};

static enum hp_memory_counter ibs_source(const struct hp_ibs_op *op)
{
    if (op->uncached)
        return HP_FROM_UNCACHED;
    if (!op->l1_miss)
        return HP_FROM_L1;
    if (op->knows_l2 && !op->l2_miss)
        return HP_FROM_L2;
    switch (op->source) {
    case HP_IBS_SOURCE_OWN_CCX:
        return HP_FROM_L3;
    case HP_IBS_SOURCE_NEAR_CCX:
    case HP_IBS_SOURCE_FAR_CCX:
        return HP_FROM_OTHER_CACHE;
    case HP_IBS_SOURCE_DRAM:
        return op->remote_node ? HP_FROM_REMOTE_DRAM : HP_FROM_DRAM;
    case HP_IBS_SOURCE_SLOW_MEMORY:
    case HP_IBS_SOURCE_EXTENSION_MEMORY:
    case HP_IBS_SOURCE_PEER_AGENT:
        return HP_FROM_FAR_MEMORY;
    case HP_IBS_SOURCE_IO:
        return HP_FROM_UNCACHED;
    default:
        return op->miss_in_flight ? HP_FROM_FILL_BUFFER
               : op->knows_l2     ? HP_FROM_BEYOND_L2
                                  : HP_FROM_BEYOND_L1;
    }
}

static void count_latency(uint64_t cycles, uint64_t *of)
{
    of[HP_TIMED_LOADS] = cycles != 0;
    of[HP_LOAD_CYCLES] = of[HP_MOST_LOAD_CYCLES] = cycles;
}

static bool count_op(const struct hp_ibs_op *op, uint64_t *of)
{
    of[HP_OPS] = 1;
    of[HP_BRANCHES] = op->branch;
    of[HP_TAKEN] = op->taken;
    of[HP_MISPREDICTS] = op->mispredicted;
    of[HP_LOADS] = op->load;
    of[HP_STORES] = op->store;
    if (op->load || op->store) {
        of[HP_LOCKED] = op->locked;
        of[HP_TLB_LOOKUPS] = op->has_linear_address;
        of[HP_TLB_MISSES] = op->has_linear_address && op->l1_tlb_miss && op->l2_tlb_miss;
    }
    if (op->load)
        of[ibs_source(op)] = 1;
    // A software prefetch has a latency, but nothing waits for it.
    if (op->load && op->l1_miss && !op->software_prefetch)
        count_latency(op->miss_cycles, of);
    return !op->rip_invalid; // else the sample's address is another instruction's
}

static bool count_fetch(const struct hp_ibs_fetch *fetch, uint64_t *of)
{
    of[HP_OPS] = of[HP_FETCHES] = 1;
    of[HP_FETCH_CYCLES] = fetch->cycles;
    of[HP_FETCH_L1_LOOKUPS] = fetch->knows_l1;
    of[HP_FETCH_L1_MISSES] = fetch->l1_miss;
    of[HP_FETCH_L2_MISSES] = fetch->l2_miss;
    of[HP_FETCH_TLB_MISSES] = fetch->l1_tlb_miss && fetch->l2_tlb_miss;
    return fetch->completed; // one that was abandoned never learnt whether it would miss
}

bool hp_memory_counts_of_ibs(enum hp_ibs_unit unit, const void *raw, size_t size, bool has_errata,
                             struct hp_memory_counts *out)
{
    *out = (struct hp_memory_counts){0};
    struct hp_ibs_op op;
    struct hp_ibs_fetch fetch;
    return unit == HP_IBS_OP
               ? hp_ibs_decode_op(raw, size, has_errata, &op) && count_op(&op, out->of)
               : hp_ibs_decode_fetch(raw, size, has_errata, &fetch) && count_fetch(&fetch, out->of);
}

// Level numbers that are newer than some kernel headers.
enum {
    LEVEL_L2_MISS_BUFFER = 5,
    LEVEL_MEMORY_SIDE_CACHE = 6,
    LEVEL_L0 = 7,
    LEVEL_UNCACHED = 8,
    LEVEL_CXL = 9,
    LEVEL_IO = 10,
};

static enum hp_memory_counter source_by_number(union perf_mem_data_src source)
{
    switch (source.mem_lvl_num) {
    case LEVEL_L0:
    case PERF_MEM_LVLNUM_L1:
        return HP_FROM_L1;
    case PERF_MEM_LVLNUM_LFB:
    case LEVEL_L2_MISS_BUFFER:
        return HP_FROM_FILL_BUFFER;
    case PERF_MEM_LVLNUM_L2:
        return source.mem_remote ? HP_FROM_OTHER_CACHE : HP_FROM_L2;
    case PERF_MEM_LVLNUM_L3:
        return source.mem_remote ? HP_FROM_OTHER_CACHE : HP_FROM_L3;
    case PERF_MEM_LVLNUM_ANY_CACHE:
        return source.mem_remote || !(source.mem_lvl & PERF_MEM_LVL_L3) ? HP_FROM_OTHER_CACHE
                                                                        : HP_FROM_L3;
    case PERF_MEM_LVLNUM_L4:
    case LEVEL_MEMORY_SIDE_CACHE:
        return HP_FROM_OTHER_CACHE;
    case PERF_MEM_LVLNUM_RAM:
        return source.mem_remote ? HP_FROM_REMOTE_DRAM : HP_FROM_DRAM;
    case PERF_MEM_LVLNUM_PMEM:
    case LEVEL_CXL:
        return HP_FROM_FAR_MEMORY;
    case LEVEL_UNCACHED:
    case LEVEL_IO:
        return HP_FROM_UNCACHED;
    default:
        return HP_FROM_UNKNOWN;
    }
}

// The older encoding is a bit per level, and says whether that level hit or missed.
static enum hp_memory_counter source_of(union perf_mem_data_src source)
{
    static const struct {
        unsigned levels;
        enum hp_memory_counter hit, miss;
    } by_bit[] = {
        {PERF_MEM_LVL_IO | PERF_MEM_LVL_UNC, HP_FROM_UNCACHED, HP_FROM_UNCACHED},
        {PERF_MEM_LVL_L3, HP_FROM_L3, HP_FROM_BEYOND_L3},
        {PERF_MEM_LVL_L2, HP_FROM_L2, HP_FROM_BEYOND_L2},
        {PERF_MEM_LVL_LFB, HP_FROM_FILL_BUFFER, HP_FROM_BEYOND_L1},
        {PERF_MEM_LVL_L1, HP_FROM_L1, HP_FROM_BEYOND_L1},
        {PERF_MEM_LVL_LOC_RAM, HP_FROM_DRAM, HP_FROM_BEYOND_L3},
        {PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2, HP_FROM_REMOTE_DRAM, HP_FROM_BEYOND_L3},
        {PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2, HP_FROM_OTHER_CACHE, HP_FROM_BEYOND_L3},
    };
    bool missed = source.mem_lvl & PERF_MEM_LVL_MISS;
    if (!missed && source_by_number(source) != HP_FROM_UNKNOWN)
        return source_by_number(source);
    for (size_t i = 0; i < HP_COUNT(by_bit); i++)
        if (source.mem_lvl & by_bit[i].levels)
            return missed ? by_bit[i].miss : by_bit[i].hit;
    return HP_FROM_UNKNOWN;
}

bool hp_memory_counts_of_source(uint64_t data_source, uint64_t cycles, struct hp_memory_counts *out)
{
    union perf_mem_data_src source = {.val = data_source};
    if (!(source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)))
        return false;
    *out = (struct hp_memory_counts){0};
    uint64_t *of = out->of;
    of[HP_OPS] = 1;
    of[HP_LOADS] = !!(source.mem_op & PERF_MEM_OP_LOAD);
    of[HP_STORES] = !!(source.mem_op & PERF_MEM_OP_STORE);
    of[HP_LOCKED] = !!(source.mem_lock & PERF_MEM_LOCK_LOCKED);
    of[HP_TLB_LOOKUPS] = !!(source.mem_dtlb & (PERF_MEM_TLB_HIT | PERF_MEM_TLB_MISS));
    of[HP_TLB_MISSES] = !!(source.mem_dtlb & PERF_MEM_TLB_MISS);
    if (of[HP_LOADS]) {
        of[source_of(source)] = 1;
        count_latency(HP_MIN(cycles, UINT32_MAX), of);
    }
    return true;
}

void hp_memory_counts_add(struct hp_memory_counts *sum, const struct hp_memory_counts *more)
{
    for (int i = 0; i < HP_MEMORY_COUNTER_COUNT; i++)
        sum->of[i] =
            i == HP_MOST_LOAD_CYCLES ? HP_MAX(sum->of[i], more->of[i]) : sum->of[i] + more->of[i];
}

static void add_ratio(cJSON *row, const char *key, double part, uint64_t whole)
{
    hp_json_add_rounded(row, key, whole ? part / whole : NAN, 2);
}

static void describe_loads(const uint64_t *of, cJSON *row)
{
    uint64_t past_l3 = of[HP_FROM_BEYOND_L3];
    for (int source = HP_FROM_OTHER_CACHE; source <= HP_FROM_UNCACHED; source++)
        past_l3 += of[source];
    uint64_t past_l2 = past_l3 + of[HP_FROM_L3] + of[HP_FROM_BEYOND_L2];
    uint64_t past_l1 = past_l2 + of[HP_FROM_L2] + of[HP_FROM_FILL_BUFFER] + of[HP_FROM_BEYOND_L1];
    uint64_t known = past_l1 + of[HP_FROM_L1];
    hp_json_add_number(row, "loads", of[HP_LOADS]);
    add_ratio(row, "l1_miss_pct", 100.0 * past_l1, known);
    add_ratio(row, "l2_miss_pct", 100.0 * past_l2, known);
    add_ratio(row, "l3_miss_pct", 100.0 * past_l3, known);
    add_ratio(row, "mean_latency_cycles", of[HP_LOAD_CYCLES], of[HP_TIMED_LOADS]);
    hp_json_add_number(row, "max_latency_cycles",
                       of[HP_TIMED_LOADS] ? of[HP_MOST_LOAD_CYCLES] : NAN);
    hp_json_add_number(row, "total_latency_cycles", of[HP_TIMED_LOADS] ? of[HP_LOAD_CYCLES] : NAN);
    cJSON *sources = hp_json_add_object(row, "sources");
    for (int source = HP_FROM_L1; source <= HP_FROM_UNKNOWN; source++)
        if (of[source])
            hp_json_add_number(sources, hp_memory_counter_keys[source], of[source]);
}

void hp_memory_counts_describe(const struct hp_memory_counts *counts,
                               const struct hp_memory_counts *whole, cJSON *row)
{
    const uint64_t *of = counts->of;
    if (whole->of[HP_LOADS])
        describe_loads(of, row);
    if (whole->of[HP_STORES])
        hp_json_add_number(row, "stores", of[HP_STORES]);
    if (whole->of[HP_LOADS] || whole->of[HP_STORES]) {
        hp_json_add_number(row, "locked", of[HP_LOCKED]);
        hp_json_add_number(row, "tlb_misses", of[HP_TLB_LOOKUPS] ? of[HP_TLB_MISSES] : NAN);
        add_ratio(row, "tlb_miss_pct", 100.0 * of[HP_TLB_MISSES], of[HP_TLB_LOOKUPS]);
    }
    if (whole->of[HP_BRANCHES]) {
        hp_json_add_number(row, "branches", of[HP_BRANCHES]);
        hp_json_add_number(row, "mispredicts", of[HP_MISPREDICTS]);
        add_ratio(row, "taken_pct", 100.0 * of[HP_TAKEN], of[HP_BRANCHES]);
        add_ratio(row, "mispredict_pct", 100.0 * of[HP_MISPREDICTS], of[HP_BRANCHES]);
    }
    if (whole->of[HP_FETCHES]) {
        hp_json_add_number(row, "fetches", of[HP_FETCHES]);
        add_ratio(row, "fetch_l1_miss_pct", 100.0 * of[HP_FETCH_L1_MISSES],
                  of[HP_FETCH_L1_LOOKUPS]);
        add_ratio(row, "fetch_l2_miss_pct", 100.0 * of[HP_FETCH_L2_MISSES], of[HP_FETCHES]);
        add_ratio(row, "fetch_tlb_miss_pct", 100.0 * of[HP_FETCH_TLB_MISSES], of[HP_FETCHES]);
        add_ratio(row, "mean_fetch_cycles", of[HP_FETCH_CYCLES], of[HP_FETCHES]);
    }
}
