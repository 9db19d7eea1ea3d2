#include "sampler/ibs.h"

#include <stdlib.h>

#include "base/cursor.h"
#include "base/text.h"

// Of CPUID 0x8000001b, with which the raw data starts.
enum {
    CAPS_FETCH_EXTENDED = 1 << 9,
    CAPS_ZEN4 = 1 << 11,
};

enum {
    ERRATA_FAMILY = 0x19,
    LAST_ERRATA_MODEL = 0xf,
    PERIOD_UNIT = 16,
};

static unsigned bits(uint64_t word, unsigned first, unsigned last)
{
    return word >> first & ((1ULL << (last - first + 1)) - 1);
}

static bool bit(uint64_t word, unsigned number)
{
    return word >> number & 1;
}

bool hp_ibs_has_errata(const char *cpu_id)
{
    static const char vendor[] = "AuthenticAMD";
    if (!cpu_id || !hp_starts_with(cpu_id, vendor) || !cpu_id[strlen(vendor)])
        return false;
    char *rest;
    return strtoul(cpu_id + strlen(vendor) + 1, &rest, 10) == ERRATA_FAMILY && *rest &&
           strtoul(rest + 1, NULL, *rest == '-' ? 16 : 10) <= LAST_ERRATA_MODEL;
}

static void decode_op_control(uint64_t control, struct hp_ibs_op *op)
{
    op->period = bits(control, 0, 15) * PERIOD_UNIT | bits(control, 20, 26) << 20;
    op->l3_misses_only = bit(control, 16);
    op->enabled = bit(control, 17);
    op->valid = bit(control, 18);
    op->counts_ops = bit(control, 19);
    op->current_count = bits(control, 32, 58);
}

static void decode_retirement(uint64_t data, struct hp_ibs_op *op)
{
    op->completion_to_retire_cycles = bits(data, 0, 15);
    op->tag_to_retire_cycles = bits(data, 16, 31);
    op->branch = bit(data, 37);
    op->is_return = op->branch && bit(data, 34);
    op->taken = op->branch && bit(data, 35);
    op->mispredicted = op->branch && bit(data, 36);
    op->rip_invalid = bit(data, 38);
    op->fused = bit(data, 39);
    op->microcode = bit(data, 40);
}

static void decode_access(uint64_t data3, struct hp_ibs_op *op)
{
    op->load = bit(data3, 0);
    op->store = bit(data3, 1);
    op->l1_tlb_miss = bit(data3, 2);
    op->l2_tlb_miss = bit(data3, 3);
    op->l1_tlb_hit_2m = bit(data3, 4);
    op->l1_tlb_hit_1g = bit(data3, 5);
    op->l2_tlb_hit_2m = bit(data3, 6);
    op->l1_miss = bit(data3, 7);
    op->misaligned = bit(data3, 8);
    op->write_combining = bit(data3, 13);
    op->uncached = bit(data3, 14);
    op->locked = bit(data3, 15);
    op->miss_in_flight = bit(data3, 16);
    op->has_linear_address = bit(data3, 17);
    op->has_physical_address = bit(data3, 18);
    op->l2_tlb_hit_1g = bit(data3, 19);
    op->software_prefetch = bit(data3, 21);
    op->width_bytes = (1U << bits(data3, 22, 25)) / 2;
    op->miss_cycles = bits(data3, 32, 47);
    op->tlb_refill_cycles = bits(data3, 48, 63);
}

static void decode_source(uint32_t caps, uint64_t data2, uint64_t data3, struct hp_ibs_op *op)
{
    static const enum hp_ibs_source before_zen4[8] = {[2] = HP_IBS_SOURCE_OWN_CCX,
                                                      [3] = HP_IBS_SOURCE_DRAM,
                                                      [4] = HP_IBS_SOURCE_FAR_CCX,
                                                      [7] = HP_IBS_SOURCE_IO};
    op->l2_miss = bit(data3, 20);
    op->open_requests = bits(data3, 26, 31);
    op->remote_node = bit(data2, 4);
    op->hit_owned = caps & CAPS_ZEN4 && bit(data2, 5);
    op->source_code = bits(data2, 0, 2) | (caps & CAPS_ZEN4 ? bits(data2, 6, 7) << 3 : 0);
    if (op->load)
        op->source = caps & CAPS_ZEN4 ? op->source_code : before_zen4[op->source_code];
}

bool hp_ibs_decode_op(const void *raw, size_t size, bool has_errata, struct hp_ibs_op *out)
{
    struct hp_cursor registers = hp_cursor_over(raw, size);
    *out = (struct hp_ibs_op){0};
    uint32_t caps = hp_take_u32(&registers);
    decode_op_control(hp_take_u64(&registers), out);
    uint64_t rip = hp_take_u64(&registers);
    decode_retirement(hp_take_u64(&registers), out);
    uint64_t data2 = hp_take_u64(&registers), data3 = hp_take_u64(&registers);
    uint64_t linear = hp_take_u64(&registers), physical = hp_take_u64(&registers);
    decode_access(data3, out);
    out->rip = out->rip_invalid ? 0 : rip;
    out->linear_address = out->has_linear_address ? linear : 0;
    out->physical_address = out->has_physical_address ? physical : 0;
    // Erratum 1293.
    out->knows_l2 = !has_errata || !(out->miss_in_flight || out->software_prefetch);
    if (out->knows_l2)
        decode_source(caps, data2, data3, out);
    return !registers.overrun;
}

bool hp_ibs_decode_fetch(const void *raw, size_t size, bool has_errata, struct hp_ibs_fetch *out)
{
    struct hp_cursor registers = hp_cursor_over(raw, size);
    uint32_t caps = hp_take_u32(&registers);
    uint64_t control = hp_take_u64(&registers), linear = hp_take_u64(&registers);
    uint64_t physical = hp_take_u64(&registers);
    uint64_t extended = caps & CAPS_FETCH_EXTENDED ? hp_take_u64(&registers) : 0;
    bool is_zen4 = caps & CAPS_ZEN4;
    *out = (struct hp_ibs_fetch){
        .period = (uint64_t)bits(control, 0, 15) * PERIOD_UNIT,
        .current_count = (uint64_t)bits(control, 16, 31) * PERIOD_UNIT,
        .cycles = bits(control, 32, 47),
        .enabled = bit(control, 48),
        .valid = bit(control, 49),
        .completed = bit(control, 50),
        .knows_l1 = !has_errata, // erratum 1238
        .l1_miss = !has_errata && bit(control, 51),
        .has_physical_address = bit(control, 52),
        .l1_tlb_miss = bit(control, 55),
        .l2_tlb_miss = bit(control, 56),
        .randomised = bit(control, 57),
        .l2_miss = bit(control, 58),
        .knows_l3 = is_zen4,
        .op_cache_miss = is_zen4 && bit(control, 60),
        .l3_miss = is_zen4 && bit(control, 61),
        .linear_address = linear,
        .physical_address = bit(control, 52) ? physical : 0,
        .tlb_refill_cycles = bits(extended, 0, 15),
    };
    return !registers.overrun;
}
