// The reader, on recordings whose every record is known.
#include <math.h>
#include <zstd.h>

#include "tests/measure/import/recording.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

#define USER PERF_RECORD_MISC_USER
#define KERNEL PERF_RECORD_MISC_KERNEL
#define KERNEL_TEXT 0xffffffff81000000

static const struct perf_event_attr clock_event = {.type = PERF_TYPE_SOFTWARE,
                                                   .sample_period = 1000};
static const struct perf_event_attr cycles_event = {.type = PERF_TYPE_HARDWARE};
static const struct perf_event_attr dummy_event = {.type = PERF_TYPE_SOFTWARE,
                                                   .config = PERF_COUNT_SW_DUMMY};

static byte_vec start(struct perf_event_attr attr)
{
    byte_vec file = {0};
    put_pipe_header(&file);
    put_event(&file, 0, attr);
    return file;
}

static void put_library(byte_vec *out, uint32_t pid, uint64_t time_ns, const char *path)
{
    put_map(out, USER, pid, time_ns,
            (struct hp_map_event){.start = 0x1000, .length = 0x1000, .path = path});
}

static void put_round(byte_vec *out)
{
    put_record(out, RECORD_FINISHED_ROUND, 0, &(byte_vec){0});
}

static void assert_refused(const byte_vec *file, const char *cause)
{
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_AUTO(hp_error) struct hp_error *error = import_bytes(file->items, file->count, &run);
    cr_assert(error);
    assert_contains(error->message, cause);
}

Test(records, a_mapping_in_the_next_round_precedes_a_later_sample)
{
    HP_AUTO_VEC byte_vec file = start(clock_event);
    put_library(&file, PID, 10, "/none/old.so");
    put_sample(&file, (struct sample){.ip = 0x1100, .time_ns = 15});
    put_sample(&file, (struct sample){.ip = 0x1100, .time_ns = 30});
    put_round(&file);
    put_library(&file, PID, 20, "/none/new.so");
    put_round(&file);
    HP_AUTO(hp_run) struct hp_run *run = import_ok(&file);
    cr_assert_eq(samples_in(run, 0, "old.so"), 1);
    cr_assert_eq(samples_in(run, 0, "new.so"), 1);
    assert_near(run->cpu_seconds, 2e-6, 1e-12);
    assert_near(run->wall_seconds, 20e-9, 1e-12);
    cr_assert_eq(run->notes.count, 0);
}

Test(records, cycles_give_no_seconds_and_sampled_events_come_first)
{
    HP_AUTO_VEC byte_vec file = start(dummy_event);
    put_event(&file, 1, cycles_event);
    put_sample(&file, (struct sample){.event = 1, .time_ns = 5});
    put_sample(&file, (struct sample){.event = 7, .time_ns = 6});
    HP_AUTO(hp_run) struct hp_run *run = import_ok(&file);
    cr_assert_str_eq(run->profile->events.items[0].name, "cycles");
    cr_assert_str_eq(run->profile->events.items[1].name, "dummy");
    cr_assert_eq(samples_in(run, 0, NULL), 1);
    cr_assert(isnan(run->cpu_seconds) && !run->profile->events.items[0].seconds_per_weight);
    cr_assert(run_warning(run, "1 samples are left out"));
}

static void put_fork(byte_vec *out, uint32_t child, uint16_t misc, uint64_t time_ns)
{
    byte_vec body = {0};
    const uint64_t words[] = {hp_pair(PID, child), hp_pair(PID, child), time_ns};
    put_bytes(&body, words, sizeof(words));
    put_side_record(out, PERF_RECORD_FORK, misc, child, time_ns, &body);
}

Test(records, only_a_real_fork_inherits_mappings)
{
    HP_AUTO_VEC byte_vec file = start(clock_event);
    put_library(&file, PID, 0, "/none/parent.so");
    put_fork(&file, 1, PERF_RECORD_MISC_FORK_EXEC, 0);
    put_fork(&file, 2, 0, 0);
    put_fork(&file, 3, 0, 5);
    for (uint32_t pid = 1; pid <= 3; pid++)
        put_sample(&file, (struct sample){.pid = pid, .ip = 0x1100, .time_ns = 10});
    HP_AUTO(hp_run) struct hp_run *run = import_ok(&file);
    cr_assert_eq(samples_in(run, 0, "parent.so"), 1);
    cr_assert_eq(samples_in(run, 0, "[unknown]"), 2);
}

Test(records, kernel_modules_and_guests_are_not_the_kernel)
{
    HP_AUTO_VEC byte_vec file = start(clock_event);
    put_text_feature(&file, 3, "another-host");
    put_map(
        &file, KERNEL, -1, 0,
        (struct hp_map_event){KERNEL_TEXT, 0x1000000, KERNEL_TEXT, .path = HP_KERNEL_PATH "_text"});
    put_map(&file, KERNEL, -1, 0,
            (struct hp_map_event){0xffffffffc0000000, 0x1000, .path = "/lib/modules/6.1/xfs.ko"});
    put_sample(&file, (struct sample){.misc = KERNEL, .ip = KERNEL_TEXT + 0x200100, .time_ns = 1});
    put_sample(&file, (struct sample){.misc = KERNEL, .ip = 0xffffffffc0000010, .time_ns = 2});
    put_sample(&file, (struct sample){
                          .misc = PERF_RECORD_MISC_GUEST_KERNEL, .ip = KERNEL_TEXT, .time_ns = 3});
    HP_AUTO(hp_run) struct hp_run *run = import_ok(&file);
    cr_assert_eq(samples_in(run, 0, HP_KERNEL_PATH), 1);
    cr_assert_eq(samples_in(run, 0, "xfs.ko"), 1);
    cr_assert_eq(samples_in(run, 0, "[unknown]"), 1);
    HP_EACH (function, run->profile->functions)
        cr_assert(function->unnamed, "%s is a name from this machine", function->name);
}

static void put_loss(byte_vec *out, uint32_t type, uint64_t count, uint64_t time_ns)
{
    byte_vec body = {0};
    put_uint(&body, FIRST_ID, type == PERF_RECORD_LOST ? 8 : 0);
    put_uint(&body, count, 8);
    put_side_record(out, type, 0, PID, time_ns, &body);
}

Test(records, a_loss_that_perf_states_twice_counts_once)
{
    HP_AUTO_VEC byte_vec file = start(clock_event);
    put_sample(&file, (struct sample){.time_ns = 1});
    put_loss(&file, PERF_RECORD_LOST, 5, 2);
    put_loss(&file, PERF_RECORD_LOST_SAMPLES, 2, 3);
    HP_AUTO(hp_run) struct hp_run *announced = import_ok(&file);
    cr_assert_eq(announced->profile->events.items[0].lost_samples, 7);
    put_loss(&file, PERF_RECORD_LOST_SAMPLES, 6, 0);
    HP_AUTO(hp_run) struct hp_run *counted = import_ok(&file);
    cr_assert_eq(counted->profile->events.items[0].lost_samples, 8);
    assert_near(counted->cpu_seconds, 9e-6, 1e-12);
}

Test(records, a_leader_sample_stands_for_each_counter_that_grew)
{
    struct perf_event_attr leader = {.sample_type = PERF_SAMPLE_READ,
                                     .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID};
    HP_AUTO_VEC byte_vec file = start(leader);
    leader.config = PERF_COUNT_HW_INSTRUCTIONS;
    put_event(&file, 1, leader);
    const uint64_t reads[][5] = {{2, 50, FIRST_ID, 7, FIRST_ID + 1},
                                 {2, 80, FIRST_ID, 7, FIRST_ID + 1}};
    for (size_t i = 0; i < HP_COUNT(reads); i++) {
        byte_vec more = {0};
        put_bytes(&more, reads[i], sizeof(reads[i]));
        put_sample(&file, (struct sample){.time_ns = 1 + i, .more = &more});
    }
    HP_AUTO(hp_run) struct hp_run *run = import_ok(&file);
    cr_assert_eq(samples_in(run, 0, NULL), 2);
    cr_assert_eq(samples_in(run, 1, NULL), 1);
    HP_EACH (sample, run->profile->samples)
        cr_assert_eq(sample->weight, sample->event ? 7 : 80);
}

Test(records, types_from_the_future_are_skipped_and_nonsense_is_refused)
{
    HP_AUTO_VEC byte_vec file = start(clock_event);
    put_record(&file, 40, 0, &(byte_vec){0});
    put_record(&file, 100, 0, &(byte_vec){0});
    put_sample(&file, (struct sample){.time_ns = 1});
    HP_AUTO(hp_run) struct hp_run *run = import_ok(&file);
    cr_assert_eq(samples_in(run, 0, NULL), 1);

    size_t sound = file.count;
    put_record(&file, 0x41414141, 0, &(byte_vec){0});
    assert_refused(&file, "corrupt at byte");
    file.count = sound;
    put_record(&file, PERF_RECORD_SAMPLE, 0, &(byte_vec){0});
    assert_refused(&file, "do not hold its fields");
}

// Cuts one zstd stream into records at random places.
static void put_compressed(byte_vec *out, uint32_t type, const byte_vec *records, uint64_t *seed)
{
    size_t room = ZSTD_compressBound(records->count);
    HP_AUTO_FREE uint8_t *packed = hp_alloc(room, 1);
    size_t size = ZSTD_compress(packed, room, records->items, records->count, 1);
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = 1 + random_below(seed, HP_MIN(size - done, 3000));
        byte_vec body = {0};
        put_uint(&body, piece, type == RECORD_COMPRESSED2 ? 8 : 0);
        put_bytes(&body, packed + done, piece);
        put_uint(&body, 0, type == RECORD_COMPRESSED2 ? -piece % 8 : 0);
        put_record(out, type, 0, &body);
    }
}

static byte_vec random_records(uint64_t *seed, unsigned samples)
{
    byte_vec records = {0};
    put_library(&records, PID, 0, "/none/a.so");
    for (unsigned i = 0; i < samples; i++)
        put_sample(&records, (struct sample){.ip = 0x1000 + random_below(seed, 0x1000),
                                             .time_ns = 1 + random_below(seed, 1000)});
    return records;
}

Test(records, compression_of_either_kind_changes_nothing)
{
    for (uint64_t trial = 0, seed = 1; trial < 8; trial++) {
        unsigned samples = 1 + random_below(&seed, 12000);
        HP_AUTO_VEC byte_vec records = random_records(&seed, samples), file = start(clock_event);
        put_compressed(&file, trial % 2 ? RECORD_COMPRESSED : RECORD_COMPRESSED2, &records, &seed);
        HP_AUTO(hp_run) struct hp_run *run = import_ok(&file);
        cr_assert_eq(samples_in(run, 0, "a.so"), samples);
        cr_assert_null(run_warning(run, "truncated"));
    }
}

Test(records, limits_are_kept)
{
    uint64_t seed = 2;
    HP_AUTO_VEC byte_vec records = random_records(&seed, 3), inner = {0},
                         nested = start(clock_event);
    put_compressed(&inner, RECORD_COMPRESSED, &records, &seed);
    put_compressed(&nested, RECORD_COMPRESSED, &inner, &seed);
    assert_refused(&nested, "holds another");

    // The largest records, of a type that is skipped: each is one byte over and over.
    HP_AUTO_VEC byte_vec filler = {0}, frame = {0}, bomb = start(clock_event);
    for (int i = 0; i < 64; i++)
        put_record(&filler, 100, 0, &(byte_vec){hp_alloc(65000, 1), 65000, 65000});
    put_compressed(&frame, RECORD_COMPRESSED, &filler, &seed);
    for (int i = 0; i < 1000; i++)
        put_bytes(&bomb, frame.items, frame.count);
    assert_refused(&bomb, "expands more than");

    HP_AUTO_VEC byte_vec crowded = start(clock_event);
    for (unsigned i = 1; i <= 4096; i++)
        put_event(&crowded, i, clock_event);
    assert_refused(&crowded, "more than 4096 events");
}

Test(records, a_cut_at_any_byte_gives_the_whole_records_before_it)
{
    uint64_t seed = 3;
    HP_AUTO_VEC byte_vec file = start(clock_event), records = random_records(&seed, 0);
    put_bytes(&file, records.items, records.count);
    size_t first_sample = file.count;
    for (int i = 0; i < 5; i++)
        put_sample(&file, (struct sample){.ip = 0x1100, .time_ns = 1 + i});
    size_t sample_bytes = (file.count - first_sample) / 5;
    for (; file.count >= first_sample; file.count--) {
        HP_AUTO(hp_run) struct hp_run *run = import_ok(&file);
        cr_assert_eq(samples_in(run, 0, "a.so"), (file.count - first_sample) / sample_bytes);
        cr_assert_eq(!run_warning(run, "truncated"),
                     (file.count - first_sample) % sample_bytes == 0);
    }
}
