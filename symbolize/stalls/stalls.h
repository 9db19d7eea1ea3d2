// Charges samples to the instructions that held them up, and gathers the evidence for why: a
// bounded, uniform sample of the addresses that those touched. None of it is stored.
#ifndef HP_SYMBOLIZE_STALLS_STALLS_H
#define HP_SYMBOLIZE_STALLS_STALLS_H

#include "symbolize/stalls/culprits.h"
#include "symbolize/stalls/regions.h"
#include "symbolize/tasks.h"

struct hp_data_place {
    enum hp_data_kind kind; // a variable is HP_DATA_STATIC until hp_stalls_name_data()
    const char *name;
    uint64_t offset; // in a variable; for static data, the ELF address
    const struct hp_code_module *module;
    struct hp_range region; // the mapping that holds it; empty for static data, or if unknown
};

struct hp_access {
    enum {
        HP_ACCESS_HELD,   // it held up the sample
        HP_ACCESS_COMING, // it was about to run
        HP_ACCESS_CALL,   // a system call, of which only `bytes` is known
    } kind;
    uint32_t row;      // of the profile's samples
    uint32_t location; // of the instruction
    uint32_t pid, tid, cpu;
    uint32_t bytes;
    bool writes;
    uint64_t address, time_ns;
    uint32_t reach_bytes; // as in struct hp_loop_access
    uint64_t fixed_base;  // the part of the address that its loop does not change, or 0
    // From the thread's last sample of this instruction; 0 for its first.
    int64_t step_bytes, step_ns;
    struct hp_data_place data;
};

typedef HP_VEC(struct hp_access) hp_accesses;

struct hp_stalls {
    hp_accesses accesses;
    uint64_t access_count;       // of which those are a sample
    struct hp_error *no_decoder; // why samples stay where they fell, or NULL

    // The rest is private.
    struct hp_tasks *tasks;
    struct hp_culprits culprits;
    struct hp_regions *regions;
    hp_index_vec culprit_of_row; // plus one
    struct hp_map last_accesses;
    uint32_t last_row;
    unsigned short random[3];
};

HP_NEVER_NULL struct hp_stalls *hp_stalls_create(struct hp_sites *sites, struct hp_tasks *tasks);
void hp_stalls_destroy(struct hp_stalls *stalls);

// For a sample that has been added to `row` of the profile. `process` is NULL if the row's stack
// does not end at the sampled instruction.
void hp_stalls_add(struct hp_stalls *stalls, const struct hp_event *event,
                   struct hp_process *process, uint32_t row);

// For that sample, if it is precise: the address that the processor says it touched.
void hp_stalls_add_address(struct hp_stalls *stalls, const struct hp_event *event,
                           uint64_t address);

// Call it before the files that nothing maps are closed.
void hp_stalls_end_round(struct hp_stalls *stalls);

// Call the first before the profile's locations get their names, and the second after. That moves
// the samples.
void hp_stalls_end(struct hp_stalls *stalls);
void hp_stalls_charge(struct hp_stalls *stalls);

// After that: what is known of the instruction to which a row is charged, or NULL.
const struct hp_culprit *hp_stalls_culprit(const struct hp_stalls *stalls, uint32_t row);

// With a variable's symbol, or else the path of the module. Names live as long as `stalls`.
struct hp_data_place hp_stalls_name_data(struct hp_stalls *stalls, struct hp_data_place place);

// The named place of an address in a process, if it is in a module's data; else zero.
struct hp_data_place hp_stalls_find_static(struct hp_stalls *stalls,
                                           const struct hp_process *process, uint64_t address);

#endif
