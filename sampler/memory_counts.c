#include "sampler/memory_counts.h"

#include <linux/perf_event.h>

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

// From PERF_SAMPLE_DATA_SRC and the weight.
static bool counts_of_source(uint64_t data_source, uint64_t cycles, struct hp_memory_counts *out)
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

bool hp_memory_counts_of_sample(const struct hp_memory_source *source,
                                const struct hp_sample_event *sample, struct hp_memory_counts *out)
{
    return source->ibs && sample->raw_size > sizeof(uint32_t)
               ? hp_memory_counts_of_ibs(source->ibs, sample->raw, sample->raw_size,
                                         source->has_errata, out)
               : counts_of_source(sample->data_source, sample->latency, out);
}

uint64_t hp_data_address_of_sample(const struct hp_memory_source *source,
                                   const struct hp_sample_event *sample)
{
    struct hp_ibs_op op;
    return source->ibs == HP_IBS_OP &&
                   hp_ibs_decode_op(sample->raw, sample->raw_size, source->has_errata, &op)
               ? op.linear_address
               : sample->data_address;
}
