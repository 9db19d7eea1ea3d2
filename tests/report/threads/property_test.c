// Seeded properties of the trace reader.
#include <inttypes.h>
#include <zlib.h>

#include "tests/report/threads/traces.h"
#include "tests/support/random.h"

enum {
    CPUS = 4,
    TIDS = 8,
    BUNDLES = 40
};

struct truth {
    int64_t run_ns[TIDS], slices[TIDS];
    struct {
        uint64_t time_ns;
        unsigned tid;
        bool started;
    } cpus[CPUS];
};

// Each CPU's first bundle is plain, so that every switch opens a slice.
static char *random_bundle(uint64_t *seed, struct truth *truth)
{
    unsigned number = random_below(seed, CPUS);
    __auto_type cpu = &truth->cpus[number];
    bool compact = cpu->started && random_below(seed, 2);
    char *text;
    size_t size;
    HP_SCOPED(hp_file_cleanup) FILE *out = open_memstream(&text, &size);
    fprintf(out, "1{1{1:%u %s", number, compact ? "4{5'n' " : "");
    for (uint64_t left = 1 + random_below(seed, 6), previous_ns = 0; left; left--) {
        uint64_t slice_ns = 1 + (random_next(seed) >> (24 + 8 * (left % 5)));
        unsigned next = 1 + random_below(seed, TIDS - 1);
        truth->run_ns[cpu->tid] += cpu->started ? slice_ns : 0;
        truth->slices[next]++;
        cpu->time_ns += slice_ns;
        if (compact)
            fprintf(out, "1:%" PRIu64 " 2:0 3:%u 6:0 ", cpu->time_ns - previous_ns, next);
        else
            fprintf(out, "2{1:%" PRIu64 " 2:0 4{2:%u 5'n' 6:%u}} ", cpu->time_ns, cpu->tid, next);
        previous_ns = cpu->time_ns;
        cpu->tid = next;
        cpu->started = true;
    }
    fputs(compact ? "}}} " : "}} ", out);
    fclose(HP_MOVE(out));
    return text;
}

// Its bundles are in any order.
static char *random_trace(uint64_t *seed, struct truth *truth)
{
    char *trace = hp_strdup("");
    for (int i = 0; i < BUNDLES; i++) {
        HP_AUTO_FREE char *bundle = random_bundle(seed, truth), *before = trace;
        trace = random_below(seed, 2) ? hp_format("%s%s", before, bundle)
                                      : hp_format("%s%s", bundle, before);
    }
    return trace;
}

Test(property, run_times_survive_any_order_and_encoding)
{
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        struct truth truth = {0};
        HP_AUTO_FREE char *notation = random_trace(&seed, &truth);
        const struct hp_utilisation *trace = read_trace(notation);
        for (unsigned tid = 1; tid < TIDS; tid++) {
            cr_assert_eq(thread_called(trace, tid, "n")->run_ns, truth.run_ns[tid]);
            cr_assert_eq(thread_called(trace, tid, "n")->slices, truth.slices[tid]);
        }
    }
}

static const char every_kind[] = PACKET("10:2 6{1{1:6 2:9} 1{1:1 2:7} 1{1:64 2:7 3:1 4:2} 2:6}")
    AT(5, "69{2:1}") AT(7, "2{" PROCESS(5, 2, "kworker/a-b") "2{1:6 2'n' 3:5}}") TWO_SLICES BUNDLE(
        1, "5:2 6:3 7:4 9:20 4{5'a' 1[1000 5 5] 2[0 1 0] 3[5 6 7] 6[0 0 0] 7[1001 2]}" EVENT(
               30, 5, "235{1:7 2'c' 3:0x10000}") EVENT(31, 7, "235{1:8 2'd' 3:0}")
               EVENT(32, 8, "236{1:8 3'e'}") EVENT(33, 8, "3{2'B|8|x'}") EVENT(34, 0, "240{2:8}")
                   EVENT(35, 0, "11{1:9 2:3}") EVENT(36, 0, "20{1'w' 2:5}"))
        AT(1, "10:2 13:1 59{58:64} 60{1:1 4{1:5 2:6 5't'}}") AT(1, "10:2 13:2 11{9:2}")
            AT(40, "39{1{2:5 3:6 5:99}}") AT(41, "66{2:5 3:6}") AT(42, "7{11[1 2]}")
                AT(43, "9{1{1:5 2:1}}") AT(44, "76{3{2:1 4:5}}") AT(45, "40{2{2:1}}")
                    PACKET("34{2{3:1}}");

Test(property, no_damage_upsets_the_reader)
{
    HP_AUTO_VEC byte_list whole = encode_trace(every_kind);
    uint8_t deflated[2048];
    uLongf size = sizeof(deflated);
    cr_assert_eq(compress(deflated, &size, whole.items, whole.count), Z_OK);
    append_packet(&whole, 50, deflated, size);
    cr_assert_gt(read_trace(every_kind)->threads.count, 3);

    for (size_t cut = 0; cut <= whole.count; cut++)
        cr_assert_eq(LLVMFuzzerTestOneInput(whole.items, cut), 0);
    for (uint64_t round = 0, seed = 2; round < 4000; round++) {
        HP_AUTO_FREE uint8_t *bytes = hp_memdup(whole.items, whole.count);
        for (uint64_t changes = 1 + random_below(&seed, 4); changes; changes--)
            bytes[random_below(&seed, HP_MAX(whole.count, 1))] ^= 1 << random_below(&seed, 8);
        LLVMFuzzerTestOneInput(bytes, whole.count);
    }
}
