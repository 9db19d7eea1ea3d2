// Precise samples whose instruction and stack are of different moments, laid out as Linux does.
#include <asm/perf_regs.h>

#include "base/files.h"
#include "symbolize/skid.h"
#include "tests/measure/import/recording.h"
#include "tests/support/report.h"
#include "tests/workloads/snapshots.h"

SCRATCH_SUITE(skid);

enum {
    BUILD_ID = 0x11111111
};

struct hardware {
    bool is_ibs, has_chain;
    bool notes_registers; // as PEBS does from Ice Lake on
};

static void put_start(byte_vec *file, struct hardware hardware)
{
    put_pipe_header(file);
    put_event(
        file, 0,
        (struct perf_event_attr){
            .type = hardware.is_ibs ? 11 : PERF_TYPE_HARDWARE,
            .precise_ip = hardware.is_ibs ? 0 : 2,
            .sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
            .sample_regs_user = 1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP,
            .sample_stack_user = SNAPSHOT_BYTES});
    if (hardware.is_ibs) {
        byte_vec pmus = {0};
        put_uint(&pmus, 16, 8); // the feature that lists them
        put_uint(&pmus, hp_pair(11, 1), 8);
        put_sized_text(&pmus, "ibs_op");
        put_record(file, RECORD_FEATURE, 0, &pmus);
    }
    HP_AUTO_FREE char *path = realpath("app", NULL);
    const uint64_t words[] = {hp_pair(PID, PID),    0x400000, 1 << 20, 0,
                              hp_pair(BUILD_ID, 4), 0,        0,       0};
    byte_vec map = {0};
    put_bytes(&map, words, sizeof(words));
    put_bytes(&map, path, strlen(path));
    put_uint(&map, 0, 8 - strlen(path) % 8);
    put_side_record(file, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID,
                    PID, 1, &map);
}

static void put_precise(byte_vec *file, struct hardware hardware, const struct snapshot *noted,
                        const struct snapshot *interrupt)
{
    const struct snapshot *registers = hardware.notes_registers ? noted : interrupt;
    uint64_t offset = registers->sp - registers->address, size = SNAPSHOT_BYTES - offset;
    const uint64_t chain[] = {hardware.has_chain ? 2 : 0, PERF_CONTEXT_USER, interrupt->ip},
                   user[] = {PERF_SAMPLE_REGS_ABI_64, registers->bp, registers->sp, noted->ip,
                             size};
    byte_vec more = {0};
    put_bytes(&more, chain, (chain[0] + 1) * 8);
    put_bytes(&more, user, sizeof(user));
    put_bytes(&more, interrupt->memory + offset, size);
    put_uint(&more, size, 8);
    put_sample(file, (struct sample){.misc = PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP,
                                     .ip = noted->ip,
                                     .time_ns = 2,
                                     .more = &more});
}

static bool calls(const char *caller, const char *callee)
{
    HP_AUTO_FREE char *usual = hp_format("%s_calls", callee);
    return hp_equal(caller, hp_equal(callee, "inner")        ? "outer"
                            : hp_ends_with(callee, "_calls") ? "main"
                                                             : usual);
}

// Returns how many samples reach `main`.
static uint64_t check_callers(const struct hp_profile *profile)
{
    uint64_t whole = 0;
    HP_AUTO_VEC hp_index_vec frames = {0};
    HP_EACH (sample, profile->samples) {
        hp_profile_expand(profile, sample->stack, &frames);
        const char *callee = NULL;
        HP_EACH (frame, frames) {
            const char *name =
                profile->functions.items[profile->frames.items[*frame].function].name;
            cr_assert(!callee || calls(name, callee), "%s does not call %s", name, callee);
            callee = name;
            if (hp_equal(name, "main")) {
                whole += sample->count;
                break;
            }
        }
    }
    return whole;
}

Test(skid, no_caller_is_false_whichever_two_moments_a_sample_joins)
{
    static const char *const builds[] = {"-fomit-frame-pointer", "-fno-omit-frame-pointer"};
    for (size_t build = 0; build < HP_COUNT(builds); build++) {
        shell_ok("gcc -O1 -static -Wl,--build-id=%#x %s -I$SOURCE $WORKLOADS/snapshots.c -o app && "
                 "./app >taken",
                 BUILD_ID, builds[build]);
        HP_AUTO_FREE struct snapshot *taken = (void *)hp_read_file(NULL, "taken");
        static const struct hardware kinds[] = {{true, true, false},  {true, false, false},
                                                {false, true, false}, {false, false, false},
                                                {false, true, true},  {false, false, true}};
        for (const struct hardware *kind = kinds; kind < kinds + HP_COUNT(kinds); kind++) {
            HP_AUTO_VEC byte_vec file = {0};
            put_start(&file, *kind);
            for (int pair = 0; pair < SNAPSHOT_COUNT * SNAPSHOT_COUNT; pair++)
                put_precise(&file, *kind, &taken[pair / SNAPSHOT_COUNT],
                            &taken[pair % SNAPSHOT_COUNT]);
            HP_AUTO(hp_run) struct hp_run *run = import_ok(&file);
            // In 11 pairs the function is still running. Without a chain, one is called through a
            // pointer and two have gone on into a callee.
            cr_assert_geq(check_callers(run->profile), kind->has_chain ? 11 : 8, "kind %td",
                          kind - kinds);
            save_bytes("skid.data", &file);
        }
    }
    assert_contains(warning_with(shell_json("hotprof import --json skid.data"), "truncated"),
                    "a precise event");
}

static uint32_t add_place(struct hp_profile *profile, const char *name)
{
    uint32_t function = hp_profile_add_function(profile, (struct hp_function){.name = name});
    uint32_t frame = HP_PUSH(profile->frames, {.file = "", .function = function});
    return HP_PUSH(profile->locations, {.first_frame = frame, .frame_count = 1});
}

Test(skid, a_kernel_instruction_keeps_callers_only_if_its_function_is_on_the_chain)
{
    HP_AUTO(hp_profile) struct hp_profile *profile = hp_profile_create();
    hp_profile_add_event(profile, "cycles:pp");
    HP_PUSH(profile->modules, {.name = "", .path = "", .build_id = "", .kind = HP_MODULE_KERNEL});
    uint32_t entry = hp_profile_add_stack(profile, HP_STACK_COMPLETE, add_place(profile, "entry")),
             reading = hp_profile_add_stack(profile, entry, add_place(profile, "read")),
             chain = hp_profile_add_stack(profile, reading, add_place(profile, "copy"));
    const char *const noted[] = {"copy", "read", "unlock"};
    const uint32_t callers[] = {reading, entry, HP_STACK_TRUNCATED};
    for (size_t i = 0; i < HP_COUNT(noted); i++) {
        uint32_t place = add_place(profile, noted[i]),
                 stack = hp_profile_add_stack(profile, chain, place);
        hp_skid_settle_in_kernel(
            profile, hp_profile_add_sample(profile, (struct hp_sample){.stack = stack}));
        struct hp_stack_node leaf = profile->stacks.items[profile->samples.items[i].stack];
        cr_assert(leaf.location == place && leaf.parent == callers[i], "%s", noted[i]);
    }
}
