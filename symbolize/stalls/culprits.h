// For each address on which samples fall, the instruction that held them up and what it does.
#ifndef HP_SYMBOLIZE_STALLS_CULPRITS_H
#define HP_SYMBOLIZE_STALLS_CULPRITS_H

#include "symbolize/sites.h"
#include "symbolize/stalls/address.h"
#include "symbolize/stalls/docket.h"
#include "symbolize/stalls/pattern.h"

struct hp_culprit_formulas {
    struct hp_formula address;
    // For the instruction on which the samples fell, if its own samples may not give its address.
    struct hp_formula coming_address;
};

struct hp_culprit {
    uint32_t fell_on; // a location
    // The locations of struct hp_blame; none if the samples stay where they fell.
    uint32_t locations[HP_MOST_WAYS];
    uint8_t location_count;
    enum hp_op_class class;
    bool loads, stores, locked;
    uint8_t access_bytes;
    uint32_t pause; // the location of the pause in its loop, plus one; or 0

    // These wait until it has had a few samples.
    struct hp_loop_access loop;
    struct hp_culprit_formulas *formulas; // or NULL

    uint64_t samples;
    struct hp_code_module *module;
    uint64_t elf_vaddr;
    uint32_t function; // private
    bool is_blamed, is_studied;
};

// Leaves its samples where they fell.
void hp_culprit_acquit(struct hp_culprit *culprit);

struct hp_culprits {
    struct hp_sites *sites;
    HP_VEC(struct hp_culprit) all;

    // The rest is private.
    HP_VEC(struct hp_sampled_function) functions;
    hp_index_vec by_location[2];  // plus one; the second is for precise samples
    HP_VEC(hp_index_vec) waiting; // by module: those that may not be blamed yet
    struct hp_map by_start;
    uint32_t *by_block;      // a function, plus one, that may cover a block of code
    struct hp_docket docket; // perhaps with a shard
    size_t caught_up; // the culprits before this have been on one, if their function is wanted
    uint64_t samples;
    size_t read_bytes, held_steps;
};

void hp_culprits_deinit(struct hp_culprits *culprits);

// Counts a sample that fell on `location`, which is at an offset in a module with a binary, and
// returns its index in `all`. A precise sample is its own culprit, and gets no formulas.
// hp_ops_load() must have succeeded.
uint32_t hp_culprits_count(struct hp_culprits *culprits, uint32_t location,
                           struct hp_code_module *module, uint64_t file_offset, bool is_precise);

// Catches up on the files that are about to be closed, and may be gone by the end.
void hp_culprits_end_round(struct hp_culprits *culprits);

// Catches up on the samples that came before their function was read. It may add locations.
void hp_culprits_finish(struct hp_culprits *culprits);

HP_NEVER_NULL struct hp_image *hp_culprits_image(struct hp_culprits *culprits,
                                                 const struct hp_code_module *module);

#endif
