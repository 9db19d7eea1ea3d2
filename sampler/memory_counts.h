// What sampled instructions did to memory and branches, in terms that IBS and PEBS share.
#ifndef HP_SAMPLER_MEMORY_COUNTS_H
#define HP_SAMPLER_MEMORY_COUNTS_H

#include "base/json.h"
#include "sampler/ibs.h"

// X(constant, key): the keys are stored with runs, so they never change.
#define HP_MEMORY_COUNTERS(X)                                                                      \
    X(HP_OPS, "ops")                                                                               \
    X(HP_LOADS, "loads")                                                                           \
    X(HP_STORES, "stores")                                                                         \
    X(HP_LOCKED, "locked")                                                                         \
    /* Where each load was served. */                                                              \
    X(HP_FROM_L1, "l1")                                                                            \
    X(HP_FROM_FILL_BUFFER, "fill_buffer")                                                          \
    X(HP_FROM_L2, "l2")                                                                            \
    X(HP_FROM_L3, "l3")                                                                            \
    X(HP_FROM_OTHER_CACHE, "other_cache")                                                          \
    X(HP_FROM_DRAM, "dram")                                                                        \
    X(HP_FROM_REMOTE_DRAM, "remote_dram")                                                          \
    X(HP_FROM_FAR_MEMORY, "far_memory")                                                            \
    X(HP_FROM_UNCACHED, "uncached")                                                                \
    X(HP_FROM_BEYOND_L1, "beyond_l1")                                                              \
    X(HP_FROM_BEYOND_L2, "beyond_l2")                                                              \
    X(HP_FROM_BEYOND_L3, "beyond_l3")                                                              \
    X(HP_FROM_UNKNOWN, "unknown")                                                                  \
    X(HP_TIMED_LOADS, "timed_loads")                                                               \
    X(HP_LOAD_CYCLES, "load_cycles")                                                               \
    X(HP_MOST_LOAD_CYCLES, "most_load_cycles")                                                     \
    X(HP_TLB_LOOKUPS, "tlb_lookups")                                                               \
    X(HP_TLB_MISSES, "tlb_misses") /* of every level */                                            \
    X(HP_BRANCHES, "branches")                                                                     \
    X(HP_TAKEN, "taken")                                                                           \
    X(HP_MISPREDICTS, "mispredicts")                                                               \
    X(HP_FETCHES, "fetches")                                                                       \
    X(HP_FETCH_CYCLES, "fetch_cycles")                                                             \
    X(HP_FETCH_L1_LOOKUPS, "fetch_l1_lookups")                                                     \
    X(HP_FETCH_L1_MISSES, "fetch_l1_misses")                                                       \
    X(HP_FETCH_L2_MISSES, "fetch_l2_misses")                                                       \
    X(HP_FETCH_TLB_MISSES, "fetch_tlb_misses")

#define HP_MEMORY_CONSTANT(constant, key) constant,
enum hp_memory_counter {
    HP_MEMORY_COUNTERS(HP_MEMORY_CONSTANT) HP_MEMORY_COUNTER_COUNT
};

extern const char *const hp_memory_counter_keys[HP_MEMORY_COUNTER_COUNT];

struct hp_memory_counts {
    uint64_t of[HP_MEMORY_COUNTER_COUNT];
};

// These give the counts of one sample, and return false if it tells nothing.
bool hp_memory_counts_of_ibs(enum hp_ibs_unit unit, const void *raw, size_t size, bool has_errata,
                             struct hp_memory_counts *out);
// From PERF_SAMPLE_DATA_SRC and the weight.
bool hp_memory_counts_of_source(uint64_t data_source, uint64_t cycles,
                                struct hp_memory_counts *out);

void hp_memory_counts_add(struct hp_memory_counts *sum, const struct hp_memory_counts *more);

// Adds the counts and the rates that follow from them to a row of a report. A kind of instruction
// that `whole` has none of is left out, since the event cannot see it; a rate of nothing is null.
void hp_memory_counts_describe(const struct hp_memory_counts *counts,
                               const struct hp_memory_counts *whole, cJSON *row);

#endif
