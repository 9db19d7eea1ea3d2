// What made-up addresses do and do not show.
#include "measure/findings/sharing.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

enum {
    MB = 1 << 20,
    CACHE_BYTES = 32 * MB,
    COUNT = 600
};

static const uint64_t heap = 0x7f0000000000;
static struct hp_access accesses[COUNT];
static uint64_t state = 5;

// A sample each millisecond; the statement sets up `access`, the i-th.
#define MAKE(...)                                                                                  \
    for (uint64_t i = 0; i < COUNT; i++) {                                                         \
        struct hp_access *access = &accesses[i];                                                   \
        *access = (struct hp_access){.pid = 1, .tid = 1, .bytes = 8, .time_ns = i * 1000000};      \
        __VA_ARGS__;                                                                               \
        access->step_bytes = i ? access->address - access[-1].address : 0;                         \
        access->step_ns = 1000000;                                                                 \
    }

static hp_access_list all(void)
{
    hp_access_list list = {0};
    for (size_t i = 0; i < COUNT; i++)
        HP_PUSH(list, &accesses[i]);
    return list;
}

static struct hp_spread spread(void)
{
    HP_AUTO_VEC hp_access_list list = all();
    return hp_spread_of(&list);
}

static bool misses(enum hp_access_pattern pattern, bool stores)
{
    struct hp_spread measured = spread();
    return hp_spread_shows_misses(&measured, pattern, stores, 0.5, CACHE_BYTES);
}

Test(evidence, scattered_addresses_give_their_spread_without_the_holes)
{
    MAKE(access->address = heap + (i % 2 << 36) + random_below(&state, 100 * MB));
    assert_near(spread().bytes / MB, 200, 4);
    cr_assert(misses(HP_PATTERN_GATHER, false));
}

Test(evidence, what_lies_between_mappings_is_no_data)
{
    const uint64_t chunk = 32 << 10;
    MAKE(uint64_t start = heap + random_below(&state, 1 << 20) * MB;
         access->data.region = (struct hp_range){start, start + chunk, 0};
         access->address = start + random_below(&state, chunk));
    assert_near(spread().bytes / (COUNT * chunk), 1, 0.05);
    cr_assert_not(misses(HP_PATTERN_GATHER, false));
    MAKE(access->address = random_below(&state, 1 << 26) * MB);
    cr_assert_not(misses(HP_PATTERN_GATHER, false), "nor where the mappings are unknown");
}

Test(evidence, a_wide_range_alone_shows_no_miss)
{
    MAKE(access->address = heap + random_below(&state, 30 * MB));
    cr_expect_not(misses(HP_PATTERN_GATHER, false), "it fits");
    MAKE(access->address = heap + random_below(&state, 100) * 64 * MB);
    cr_expect_not(misses(HP_PATTERN_GATHER, false), "few lines, far apart");
    MAKE(access->address = heap + random_below(&state, i % 4 ? 64 << 10 : 900 * MB));
    cr_expect_not(misses(HP_PATTERN_GATHER, false), "most are in a small table");
    MAKE(access->pid = access->tid = i / 20,
         access->address = heap + i / 20 * 64 * MB + random_below(&state, 8 * MB));
    cr_expect_not(misses(HP_PATTERN_GATHER, false), "many small processes");
    MAKE(access->tid = i, access->address = heap + i * 64 * MB);
    cr_expect_not(misses(HP_PATTERN_GATHER, false), "many threads with a variable each");
    MAKE(access->address = heap + i * MB / 4 + random_below(&state, 2 * MB));
    cr_expect_not(misses(HP_PATTERN_GATHER, false), "a small window that moves");
    MAKE(access->fixed_base = heap + random_below(&state, 900 * MB),
         access->address = access->fixed_base + random_below(&state, 4096));
    cr_expect_not(misses(HP_PATTERN_GATHER, false), "one block at a time");
}

Test(evidence, a_stream_misses_if_it_is_fast_and_waits_at_each_line)
{
    MAKE(access->address = heap + i * 5 * MB % (499 * MB));
    cr_expect(misses(HP_PATTERN_STREAM, false));
    cr_expect(misses(HP_PATTERN_STREAM, true));
    MAKE(access->address = heap + i * 5 * MB);
    cr_expect_not(misses(HP_PATTERN_STREAM, true), "the first touch");
    MAKE(access->address = heap + i * 5 * MB + random_below(&state, 64));
    cr_expect_not(misses(HP_PATTERN_STREAM, false), "it waits everywhere alike");
    MAKE(access->address = heap + i * MB / 4);
    cr_expect_not(misses(HP_PATTERN_STREAM, false), "it is slow");
}

static const char *sharing(void)
{
    struct hp_stalls stalls = {{accesses, COUNT, COUNT}, .access_count = COUNT};
    HP_SCOPED(hp_sharing_deinit) struct hp_sharing lines = hp_sharing_of(&stalls, true);
    HP_AUTO_VEC hp_access_list list = all();
    struct hp_finding finding = {0};
    return hp_sharing_judge(&lines, &list, &finding) ? hp_finding_names[finding.kind] : "none";
}

#define BY(thread) access->writes = true, access->cpu = access->tid = (thread)

Test(evidence, sharing_takes_a_writer_and_threads_that_alternate)
{
    MAKE(BY(i % 2), access->address = heap + 8 * access->tid);
    cr_expect_str_eq(sharing(), "false_sharing");
    MAKE(BY(i % 2), access->address = heap + 4 * access->tid);
    cr_expect_str_eq(sharing(), "true_sharing", "their bytes overlap");
    MAKE(BY(i % 2), access->address = heap + 8 * random_below(&state, 32));
    cr_expect_str_eq(sharing(), "true_sharing", "all use every counter");
    MAKE(BY(i % 2), access->address = heap + 56 + 8 * access->tid);
    cr_expect_str_eq(sharing(), "none", "neighbours on two lines");
    MAKE(BY(i % 2), access->writes = false, access->address = heap);
    cr_expect_str_eq(sharing(), "none", "readers");
    MAKE(BY(i % 2), access->pid = access->tid, access->address = heap);
    cr_expect_str_eq(sharing(), "none", "two processes");
    MAKE(BY(i % 2), access->cpu = 0, access->address = heap);
    cr_expect_str_eq(sharing(), "none", "one CPU");
    MAKE(BY(i / 40 % 2), access->address = heap);
    cr_expect_str_eq(sharing(), "none", "long turns");
    MAKE(BY(i / 2), access->cpu %= 2, access->address = heap);
    cr_expect_str_eq(sharing(), "none", "short threads, one after another");
}
