// Decoding IBS registers, and recording with them under the simulated PMU.
#include <math.h>

#include "base/files.h"
#include "sampler/decode.h"
#include "sampler/memory_counts.h"
#include "tests/measure/import/recording.h"
#include "tests/support/report.h"

SCRATCH_SUITE(ibs);

enum {
    CAPS_ZEN3 = 0x3ff,
    CAPS_ZEN4 = 0xbff
};

// The fields that the reference names, by AMD's names.
struct field {
    const char *name;
    uint64_t value;
};

static void assert_fields(const cJSON *sample, const struct field *fields, size_t count)
{
    for (const cJSON *reg = hp_json_get(sample, "expected")->child; reg; reg = reg->next) {
        for (const cJSON *wanted = reg->child; wanted; wanted = wanted->next) {
            size_t i = 0;
            while (i < count && !hp_equal(fields[i].name, wanted->string))
                i++;
            cr_assert_lt(i, count, "%s is not decoded", wanted->string);
            cr_assert_eq(fields[i].value, (uint64_t)wanted->valuedouble, "%s", wanted->string);
        }
    }
}

static void assert_op(const cJSON *sample, const void *raw, size_t size)
{
    struct hp_ibs_op op;
    cr_assert(hp_ibs_decode_op(raw, size, false, &op));
    const struct field fields[] = {
        {"MaxCnt", op.period},
        {"CurCnt", op.current_count},
        {"En", op.enabled},
        {"Val", op.valid},
        {"CntCtl", op.counts_ops},
        {"L3MissOnly", op.l3_misses_only},
        {"CompToRetCtr", op.completion_to_retire_cycles},
        {"TagToRetCtr", op.tag_to_retire_cycles},
        {"BrnRet", op.branch},
        {"RipInvalid", op.rip_invalid},
        {"BrnFuse", op.fused},
        {"Microcode", op.microcode},
        {"RmtNode", op.remote_node},
        {"DataSrc", op.source_code},
        {"CacheHitSt", op.hit_owned},
        {"LdOp", op.load},
        {"StOp", op.store},
        {"DcL1TlbMiss", op.l1_tlb_miss},
        {"DcL2TlbMiss", op.l2_tlb_miss},
        {"DcL1TlbHit2M", op.l1_tlb_hit_2m},
        {"DcL1TlbHit1G", op.l1_tlb_hit_1g},
        {"DcL2TlbHit2M", op.l2_tlb_hit_2m},
        {"DcL2TlbHit1G", op.l2_tlb_hit_1g},
        {"DcMiss", op.l1_miss},
        {"DcMisAcc", op.misaligned},
        {"DcWcMemAcc", op.write_combining},
        {"DcUcMemAcc", op.uncached},
        {"DcLockedOp", op.locked},
        {"DcMissNoMabAlloc", op.miss_in_flight},
        {"DcLinAddrValid", op.has_linear_address},
        {"DcPhyAddrValid", op.has_physical_address},
        {"L2Miss", op.l2_miss},
        {"SwPf", op.software_prefetch},
        {"OpMemWidth", op.width_bytes},
        {"OpDcMissOpenMemReqs", op.open_requests},
        {"DcMissLat", op.miss_cycles},
        {"TlbRefillLat", op.tlb_refill_cycles},
    };
    assert_fields(sample, fields, HP_COUNT(fields));
    const cJSON *registers = hp_json_get(sample, "registers");
    cr_assert_eq(op.rip, strtoull(hp_json_text(registers, "rip"), NULL, 16));
    cr_assert_eq(op.linear_address, strtoull(hp_json_text(registers, "linear"), NULL, 16));
    cr_assert_eq(op.physical_address, strtoull(hp_json_text(registers, "physical"), NULL, 16));
}

static void assert_fetch(const cJSON *sample, const void *raw, size_t size)
{
    struct hp_ibs_fetch fetch;
    cr_assert(hp_ibs_decode_fetch(raw, size, false, &fetch));
    const struct field fields[] = {
        {"MaxCnt", fetch.period},
        {"Cnt", fetch.current_count},
        {"Lat", fetch.cycles},
        {"En", fetch.enabled},
        {"Val", fetch.valid},
        {"Comp", fetch.completed},
        {"IcMiss", fetch.l1_miss},
        {"PhyAddrValid", fetch.has_physical_address},
        {"L1TlbMiss", fetch.l1_tlb_miss},
        {"L2TlbMiss", fetch.l2_tlb_miss},
        {"RandEn", fetch.randomised},
        {"L2Miss", fetch.l2_miss},
    };
    assert_fields(sample, fields, HP_COUNT(fields));
}

static void assert_whole_record(const cJSON *sample, const char *hex)
{
    HP_AUTO_VEC byte_vec record = {0};
    for (; hex[0] && hex[1]; hex += 2)
        put_uint(&record, strtoul((char[]){hex[0], hex[1], 0}, NULL, 16), 1);
    struct perf_event_attr attr = {.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                  PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                                  PERF_SAMPLE_CPU | PERF_SAMPLE_RAW};
    struct hp_event event;
    cr_assert(hp_record_decode(&attr, record.items, record.count, &event));
    assert_op(sample, event.sample.raw, event.sample.raw_size);
}

Test(ibs, registers_from_real_processors)
{
    HP_AUTO_FREE char *text = hp_read_file(NULL, "%s/pmu/ibs-samples.json", require_reference());
    const cJSON *samples = parse_json(text);
    cr_assert_geq(cJSON_GetArraySize(samples), 4);
    for (const cJSON *sample = samples->child; sample; sample = sample->next) {
        HP_AUTO_VEC byte_vec raw = {0};
        put_uint(&raw,
                 hp_starts_with(hp_json_text(sample, "cpu"), "before") ? CAPS_ZEN3 : CAPS_ZEN4, 4);
        for (const cJSON *reg = hp_json_get(sample, "registers")->child; reg; reg = reg->next)
            put_uint(&raw, strtoull(reg->valuestring, NULL, 16), 8);
        (hp_equal(hp_json_text(sample, "pmu"), "ibs_op") ? assert_op : assert_fetch)(
            sample, raw.items, raw.count);
        if (hp_json_string(sample, "record_hex"))
            assert_whole_record(sample, hp_json_text(sample, "record_hex"));
    }
}

enum {
    LOAD = 1,
    L1_MISS = 1 << 7,
    UNCACHED = 1 << 14,
    IN_FLIGHT = 1 << 16,
    L2_MISS = L1_MISS | 1 << 20,
    PREFETCH = 1 << 21,
};

static void put_op(byte_vec *raw, uint32_t caps, uint64_t data2, uint64_t data3)
{
    const uint64_t registers[8] = {[3] = data2, [4] = data3 | LOAD};
    put_uint(raw, caps, 4);
    put_bytes(raw, registers, sizeof(registers));
}

Test(ibs, sources_by_generation_and_errata)
{
    static const struct {
        uint32_t caps;
        bool has_errata;
        uint64_t data2, data3;
        enum hp_memory_counter source;
    } cases[] = {
        {CAPS_ZEN4, false, 3, 0, HP_FROM_L1},
        {CAPS_ZEN4, false, 3, L1_MISS, HP_FROM_L2},
        {CAPS_ZEN4, false, 3, L2_MISS | UNCACHED, HP_FROM_UNCACHED},
        {CAPS_ZEN4, false, 1, L2_MISS, HP_FROM_L3},
        {CAPS_ZEN4, false, 2, L2_MISS, HP_FROM_OTHER_CACHE},
        {CAPS_ZEN3, false, 2, L2_MISS, HP_FROM_L3},
        {CAPS_ZEN3, false, 4, L2_MISS, HP_FROM_OTHER_CACHE},
        {CAPS_ZEN4, false, 0x13, L2_MISS, HP_FROM_REMOTE_DRAM},
        {CAPS_ZEN4, false, 0x40, L2_MISS, HP_FROM_FAR_MEMORY},
        {CAPS_ZEN3, false, 0x40, L2_MISS, HP_FROM_BEYOND_L2},
        {CAPS_ZEN3, false, 3, L2_MISS | IN_FLIGHT, HP_FROM_DRAM},
        {CAPS_ZEN3, true, 3, L2_MISS | IN_FLIGHT, HP_FROM_FILL_BUFFER},
        {CAPS_ZEN3, true, 3, L1_MISS | PREFETCH, HP_FROM_BEYOND_L1},
        {CAPS_ZEN3, true, 3, L2_MISS, HP_FROM_DRAM},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        HP_AUTO_VEC byte_vec raw = {0};
        put_op(&raw, cases[i].caps, cases[i].data2, cases[i].data3);
        struct hp_memory_counts counts;
        cr_assert(
            hp_memory_counts_of_ibs(HP_IBS_OP, raw.items, raw.count, cases[i].has_errata, &counts));
        cr_assert_eq(counts.of[cases[i].source], 1, "case %zu", i);
        cr_assert(!hp_memory_counts_of_ibs(HP_IBS_OP, raw.items, 40, false, &counts));
    }
    cr_assert(hp_ibs_has_errata("AuthenticAMD-25-F-1") &&
              hp_ibs_has_errata("AuthenticAMD,25,15,1"));
    cr_assert(!hp_ibs_has_errata("AuthenticAMD-25-11-1") &&
              !hp_ibs_has_errata("AuthenticAMD,25,17,1"));
    cr_assert(!hp_ibs_has_errata("AuthenticAMD,23,1,1") && !hp_ibs_has_errata(NULL));
}

Test(ibs, imported_samples_follow_the_recorded_processor)
{
    HP_AUTO_VEC byte_vec file = {0};
    put_pipe_header(&file);
    put_event(&file, 0, (struct perf_event_attr){.type = 11, .sample_type = PERF_SAMPLE_RAW});
    put_text_feature(&file, 9, "AuthenticAMD,25,1,1");
    byte_vec part = {0};
    put_uint(&part, 16, 8); // the feature that lists PMUs
    put_uint(&part, hp_pair(11, 1), 8);
    put_sized_text(&part, "ibs_op");
    put_record(&file, RECORD_FEATURE, 0, &part);
    for (int i = 0; i < 2; i++) {
        put_uint(&part, 68, 4);
        put_op(&part, CAPS_ZEN3, 3, L2_MISS | (i ? IN_FLIGHT : 0) | (100ULL + 100ULL * i) << 32);
        put_sample(&file, (struct sample){.time_ns = 1, .more = &part});
    }
    save_bytes("ibs.data", &file);
    const cJSON *memory = hp_json_get(shell_json("hotprof import --json ibs.data"), "memory");
    HP_AUTO_FREE char *sources = hp_json_print(hp_json_get(memory, "sources"), false);
    cr_assert_str_eq(sources, "{\"fill_buffer\":1,\"dram\":1}");
    assert_near(hp_json_number(memory, "mean_latency_cycles"), 150, 0);
}

static const cJSON *simulate(const char *machine, const char *arguments)
{
    return shell_json("%s hotprof record -F 3999 -o report.json %s && cat report.json",
                      pmusim("%s", machine), arguments);
}

// Of 16 simulated ops, 7 are loads (from L1 4, then L2, L3 and DRAM), 2 stores and 3 branches.
static void assert_mix(const cJSON *row)
{
    double samples = hp_json_number(row, "samples");
    cr_assert_gt(samples, 300);
    assert_near(hp_json_number(row, "loads") / samples, 7 / 16.0, 0.03);
    assert_near(hp_json_number(row, "stores") / samples, 2 / 16.0, 0.03);
    assert_near(hp_json_number(row, "branches") / samples, 3 / 16.0, 0.03);
    assert_near(hp_json_number(row, "mispredict_pct"), 100 / 3.0, 5);
    assert_near(hp_json_number(row, "l1_miss_pct"), 300 / 7.0, 5);
    assert_near(hp_json_number(row, "l2_miss_pct"), 200 / 7.0, 5);
    assert_near(hp_json_number(row, "l3_miss_pct"), 100 / 7.0, 5);
    assert_near(hp_json_number(row, "tlb_miss_pct"), 0, 0);
    assert_near(hp_json_number(row, "mean_latency_cycles"), (14 + 50 + 300) / 3.0, 15);
}

Test(ibs, simulated_mix_by_function_and_line)
{
    build_workload("halves.c", "-O1 -g");
    static const char *const machines[] = {"--cpu zen3", "--cpu zen4", "--cpu zen5",
                                           "--cpu zen4 --paranoid 2"};
    for (size_t i = 0; i < HP_COUNT(machines); i++) {
        const cJSON *report = simulate(machines[i], "./app 300");
        cr_assert_str_eq(hp_json_text(report, "event"), "cycles");
        cr_assert_null(warning_with(report, "IBS"));
        assert_near(total_pct(report, "heavy"), 60, 10);
        assert_mix(hp_json_get(report, "memory"));
        assert_mix(row_named(hp_json_get(hp_json_get(report, "memory"), "functions"), "heavy"));
    }
    const cJSON *memory =
        hp_json_get(shell_json("hotprof report --json --function heavy"), "memory");
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(memory, "functions")), 1);
    assert_mix(hp_json_get(memory, "lines")->child);
    assert_contains(shell_ok("hotprof report --function heavy | grep 'DRAM.*halves.c:'"), "%");
    assert_contains(shell_ok("hotprof annotate --function heavy | grep BURN"), "DRAM 1");
}

Test(ibs, simulated_fallbacks_say_why)
{
    build_workload("halves.c", "-O1 -g");
    static const char *const causes[][2] = {
        {"--cpu zen4 --kernel 6.1", "before Linux 6.2"},
        {"--cpu zen4 --kernel 6.8 --paranoid 2", "paranoid is 2"}};
    for (size_t i = 0; i < HP_COUNT(causes); i++) {
        const cJSON *report = simulate(causes[i][0], "./app 200");
        cr_assert_str_eq(hp_json_text(report, "event"), "cycles");
        assert_contains(warning_with(report, "which take IBS"), causes[i][1]);
        cr_assert_null(hp_json_get(report, "memory"));
        cr_assert_lt(quality_pct(report, "unsampled_pct"), 20);
    }
    cr_assert_not_null(hp_json_get(simulate("--cpu zen4 --kernel 6.1", "-a ./app 100"), "memory"));
    const cJSON *alone = simulate("--cpu zen4 --paranoid 2", "-e ibs_op ./app 200");
    assert_near(total_pct(alone, "work"), 100, 10);
    assert_mix(hp_json_get(alone, "memory"));
    cr_assert_null(warning_with(simulate("--cpu spr", "true"), "IBS"));
    assert_contains(shell("%s hotprof -e ibs_op true", pmusim("--cpu spr")).err,
                    "needs an AMD processor");
    assert_contains(shell("%s hotprof -e ibs_op/l3missonly=1/ true", pmusim("--cpu zen3")).err,
                    "no term 'l3missonly'");
}

Test(ibs, simulated_fetches_and_filters)
{
    build_workload("halves.c", "-O1 -g");
    const cJSON *zen4 = hp_json_get(simulate("--cpu zen4", "-e ibs_fetch ./app 100"), "memory");
    assert_near(hp_json_number(zen4, "fetch_l1_miss_pct"), 100 / 16.0, 1.5);
    assert_near(hp_json_number(zen4, "mean_fetch_cycles"), (15 * 6 + 300) / 16.0, 4);
    const cJSON *zen3 = hp_json_get(simulate("--cpu zen3", "-e ibs_fetch ./app 100"), "memory");
    cr_assert(cJSON_IsNull(hp_json_get(zen3, "fetch_l1_miss_pct")));
    assert_near(hp_json_number(zen3, "fetch_l2_miss_pct"), 100 / 16.0, 1.5);

    const cJSON *slow =
        hp_json_get(simulate("--cpu zen5", "-e ibs_op/ldlat=256/ ./app 100"), "memory");
    cr_assert(hp_json_bool(slow, "filtered"));
    assert_near(hp_json_number(slow, "mean_latency_cycles"), 556, 0);
}
