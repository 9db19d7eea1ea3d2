// The registers in a sample of AMD's Instruction-Based Sampling. Bit positions and errata are from
// AMD's processor programming references, as Linux 6.12 applies them.
#ifndef HP_SAMPLER_IBS_H
#define HP_SAMPLER_IBS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum hp_ibs_unit {
    HP_IBS_NONE,
    HP_IBS_OP,
    HP_IBS_FETCH
};

// Where a load that missed L2 was served, in the numbering of Zen 4.
enum hp_ibs_source {
    HP_IBS_SOURCE_NONE = 0,
    HP_IBS_SOURCE_OWN_CCX = 1,
    HP_IBS_SOURCE_NEAR_CCX = 2,
    HP_IBS_SOURCE_DRAM = 3,
    HP_IBS_SOURCE_FAR_CCX = 5,
    HP_IBS_SOURCE_SLOW_MEMORY = 6,
    HP_IBS_SOURCE_IO = 7,
    HP_IBS_SOURCE_EXTENSION_MEMORY = 8,
    HP_IBS_SOURCE_PEER_AGENT = 12,
};

// Fields that the processor marks as invalid, or that an erratum spoils, are 0.
struct hp_ibs_op {
    uint64_t period, current_count;
    bool enabled, valid, counts_ops, l3_misses_only;

    uint64_t rip;
    bool rip_invalid, fused, microcode;
    unsigned completion_to_retire_cycles, tag_to_retire_cycles;
    bool branch, taken, mispredicted, is_return;

    bool load, store, software_prefetch, locked, misaligned, write_combining, uncached;
    unsigned width_bytes;
    bool has_linear_address, has_physical_address;
    uint64_t linear_address, physical_address;
    bool l1_tlb_miss, l2_tlb_miss, l1_tlb_hit_2m, l1_tlb_hit_1g, l2_tlb_hit_2m, l2_tlb_hit_1g;
    unsigned tlb_refill_cycles;

    bool l1_miss, miss_in_flight; // the line was already on its way
    unsigned miss_cycles;
    bool knows_l2; // else the rest was spoilt
    bool l2_miss, remote_node;
    bool hit_owned; // the line in another cache was owned, not modified; from Zen 4
    unsigned open_requests;
    unsigned source_code; // as the processor gave it
    enum hp_ibs_source source;
};

struct hp_ibs_fetch {
    uint64_t period, current_count;
    bool enabled, valid, randomised, completed;
    unsigned cycles;
    uint64_t linear_address, physical_address;
    bool has_physical_address;
    bool l1_tlb_miss, l2_tlb_miss;
    unsigned tlb_refill_cycles;
    bool knows_l1, l1_miss, l2_miss;
    bool knows_l3, op_cache_miss, l3_miss;
};

// Whether a processor is of family 19h, models 0 to 0xf. `cpu_id` is as /proc gives it
// (AuthenticAMD-25-1-1, with the model in hexadecimal) or as perf.data does (AuthenticAMD,25,1,1).
bool hp_ibs_has_errata(const char *cpu_id);

// These take the PERF_SAMPLE_RAW data of a sample, and return false if it is too short.
bool hp_ibs_decode_op(const void *raw, size_t size, bool has_errata, struct hp_ibs_op *out);
bool hp_ibs_decode_fetch(const void *raw, size_t size, bool has_errata, struct hp_ibs_fetch *out);

#endif
