#include <criterion/criterion.h>

#include "base/memory.h"
#include "sampler/decode.h"
#include "tests/support/random.h"

static bool lies_within(const void *part, size_t part_size, const char *record, size_t size)
{
    return !part_size ||
           ((const char *)part >= record && (const char *)part + part_size <= record + size);
}

Test(decode, a_sample_with_registers_and_stack)
{
    struct perf_event_attr attr = {.sample_period = 77,
                                   .sample_regs_user = 1 << 7 | 1 << 8, // sp and ip
                                   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                  PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
                                                  PERF_SAMPLE_STACK_USER};
    const uint64_t record[] = {PERF_RECORD_SAMPLE,
                               0x4010,
                               6ULL << 32 | 5,
                               900,
                               PERF_SAMPLE_REGS_ABI_64,
                               0x7000,
                               0x4010,
                               16,
                               11,
                               22,
                               8};
    struct hp_event event;
    cr_assert(hp_record_decode(&attr, record, sizeof(record), &event));
    cr_assert(event.pid == 5 && event.tid == 6 && event.time_ns == 900 &&
              event.sample.period == 77);
    cr_assert_eq(event.sample.user.known, 1 << HP_RSP | 1 << HP_RIP);
    cr_assert_eq(event.sample.user.value[HP_RSP], 0x7000);
    cr_assert(event.sample.stack == (const uint8_t *)&record[8] && event.sample.stack_size == 8);
    for (size_t size = 8; size < sizeof(record); size++)
        cr_assert_not(hp_record_decode(&attr, record, size, &event));
}

Test(decode, random_records_never_point_outside_themselves)
{
    int accepted = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        uint64_t state = seed;
        struct perf_event_attr attr = {.sample_id_all = seed & 1};
        attr.sample_type = random_next(&state);
        attr.sample_type &= random_next(&state);
        attr.read_format = random_next(&state);
        attr.sample_regs_user = random_below(&state, 4096);
        size_t words = 1 + random_below(&state, 40);
        HP_AUTO_FREE uint64_t *record = hp_alloc(words, 8);
        for (size_t i = 0; i < words; i++)
            record[i] = random_below(&state, 8) ? random_below(&state, 17) : random_next(&state);
        struct hp_event event;
        if (!hp_record_decode(&attr, record, words * 8, &event))
            continue;
        accepted++;
        const char *bytes = (const char *)record;
        if (event.type == HP_EVENT_SAMPLE)
            cr_assert(lies_within(event.sample.stack, event.sample.stack_size, bytes, words * 8) &&
                      lies_within(event.sample.callchain, event.sample.callchain_length * 8, bytes,
                                  words * 8));
        if (event.type == HP_EVENT_MAP)
            cr_assert(lies_within(event.map.path, strlen(event.map.path) + 1, bytes, words * 8));
    }
    cr_assert_gt(accepted, 5000);
}
