// What sampled instructions did to memory and branches, in terms that IBS and PEBS share.
#ifndef HP_PROFILE_MEMORY_H
#define HP_PROFILE_MEMORY_H

#include "base/members.h"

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

void hp_memory_counts_add(struct hp_memory_counts *sum, const struct hp_memory_counts *more);

struct hp_memory_row {
    uint32_t tid, location; // the innermost, in the run's profile
    struct hp_memory_counts counts;
};

// Of one event.
struct hp_memory_table {
    uint32_t event;
    bool filtered; // only slow accesses were sampled
    bool times_misses_only;
    HP_VEC(struct hp_memory_row) rows;
};

typedef HP_VEC(struct hp_memory_table) hp_memory_tables;

extern const struct hp_member hp_memory_table_members[];

void hp_memory_tables_deinit(hp_memory_tables *tables);

// NULL if the event's samples say nothing of memory.
struct hp_memory_table *hp_memory_table_of(const hp_memory_tables *tables, uint32_t event);

#endif
