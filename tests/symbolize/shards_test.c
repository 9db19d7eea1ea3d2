// Generated stacks through the code of real files, in processes whose mappings change. A precise
// sample always takes the general unwinder, which is the judge here.
#include <criterion/criterion.h>
#include <fcntl.h>
#include <sched.h>

#include "base/clock.h"
#include "sampler/batch.h"
#include "symbolize/builder.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(shards);

enum {
    FILES = 2,
    PROCESSES = 3,
    THREADS = 6,
    STACK_WORDS = 512,
    STACK_TOP = 0x70000000,
    SLOT_BYTES = 0x10000000, // each file is mapped at a multiple of this
    EVENTS = 12000,
    EVENTS_PER_BATCH = 3000,
};

static struct hp_binary *files[FILES];
static uint64_t stacks[THREADS][STACK_WORDS];

static void add_mapping(struct hp_batch *batch, uint32_t pid, size_t file, size_t slot)
{
    const struct hp_range *code = files[file]->code.items;
    hp_batch_add(batch,
                 &(struct hp_event){HP_EVENT_MAP, pid, pid, .time_ns = 1,
                                    .map = {(slot + 1) * SLOT_BYTES + code->start,
                                            code->end - code->start, code->start, files[file]->path,
                                            .executable = true, files[file]->build_id}});
}

static uint64_t after_entry(size_t file)
{
    return (file + 1) * SLOT_BYTES + files[file]->entry - files[file]->code.items->value + 1;
}

// One of a few hundred places in code, or now and then a program's entry or a place on the stack.
static uint64_t some_word(uint64_t *state, size_t word)
{
    size_t kind = random_below(state, 100), file = random_below(state, FILES);
    const struct hp_range *code = files[file]->code.items;
    uint64_t place = random_below(state, 300),
             offset = code->start + 1 + random_below(&place, code->end - code->start - 1);
    if (kind < 2)
        return STACK_TOP - 8 * random_below(state, STACK_WORDS - word);
    return kind < 5 ? after_entry(1) : (file + 1) * SLOT_BYTES + offset;
}

// A thread's stack changes at its inner end, and sometimes in one word further out.
static void add_sample(struct hp_batch *batch, uint64_t *state)
{
    size_t thread = random_below(state, THREADS), top = random_below(state, 40),
           odd = random_below(state, STACK_WORDS);
    uint64_t *stack = stacks[thread], sp = STACK_TOP - 8 * (STACK_WORDS - top);
    for (size_t i = 0; i < STACK_WORDS; i++)
        if (!stack[i] || i == odd || (i >= top && i < top + 3))
            stack[i] = some_word(state, i);
    struct hp_registers user = {.value = {[HP_RSP] = sp,
                                          [HP_RBP] = sp + 8 * random_below(state, 20),
                                          [HP_RIP] = some_word(state, 0)},
                                .known = random_below(state, 10) ? ~0U : 1 << HP_RSP | 1 << HP_RIP};
    size_t size = 8 * (STACK_WORDS - top);
    hp_batch_add(batch,
                 &(struct hp_event){
                     HP_EVENT_SAMPLE, 1 + thread % PROCESSES, 1 + thread, .time_ns = 1,
                     .sample = {.in_kernel = true,
                                .period = 1,
                                user,
                                (const uint8_t *)(stack + top),
                                random_below(state, 4) ? size : 1 + random_below(state, size)}});
}

// The C library's entry is an ordinary function. With it calling itself, walking is nearly all the
// work.
static void add_recursion(struct hp_batch *batch)
{
    uint64_t stack[STACK_WORDS];
    for (size_t i = 0; i < STACK_WORDS; i++)
        stack[i] = after_entry(0);
    struct hp_registers user = {{[HP_RSP] = STACK_TOP, [HP_RIP] = after_entry(0) - 1}, ~0U};
    hp_batch_add(
        batch,
        &(struct hp_event){
            HP_EVENT_SAMPLE, 1, 1, .time_ns = 1,
            .sample = {
                .in_kernel = true, .period = 1, user, (const uint8_t *)stack, sizeof(stack)}});
}

static struct hp_batch *generate(uint64_t state)
{
    const char *paths[] = {shell_ok("realpath -z $(cc -print-file-name=libc.so.6)"),
                           shell_ok("realpath -z /bin/bash")};
    struct hp_batch *batch = HP_NEW(struct hp_batch);
    for (size_t i = 0; i < FILES; i++) {
        files[i] = hp_binary_create(open(paths[i], O_RDONLY | O_CLOEXEC), paths[i]);
        for (uint32_t pid = 1; pid <= PROCESSES; pid++)
            add_mapping(batch, pid, i, i);
    }
    while (batch->events.count < EVENTS_PER_BATCH)
        add_recursion(batch);
    while (batch->events.count < EVENTS) {
        size_t kind = random_below(&state, 1000), slot = random_below(&state, FILES);
        uint32_t pid = 1 + random_below(&state, PROCESSES), other = pid % PROCESSES + 1;
        if (kind < 6)
            add_mapping(batch, pid, kind ? slot : 1 - slot, slot);
        else if (kind < 7)
            hp_batch_add(batch, &(struct hp_event){HP_EVENT_FORK, pid, pid, .time_ns = 1,
                                                   .parent = {other, other}});
        else
            add_sample(batch, &state);
    }
    for (size_t i = 0; i < FILES; i++)
        hp_binary_destroy(files[i]);
    return batch;
}

struct built {
    uint64_t stacks[EVENTS]; // a hash of each
    size_t whole;
    bool had_shard;
};

static void build(const struct hp_batch *batch, bool is_precise, struct built *out)
{
    HP_AUTO(hp_profile) struct hp_profile *profile = hp_profile_create();
    hp_profile_add_event(profile, "cycles");
    HP_AUTO(hp_builder) struct hp_builder *builder = hp_builder_create(profile, false);
    HP_AUTO_FREE uint32_t *nodes = hp_alloc(EVENTS, sizeof(*nodes));
    HP_EACH (event, batch->events)
        if ((*event)->type == HP_EVENT_SAMPLE)
            (*event)->sample.is_precise = is_precise;
    for (size_t i = 0; i < EVENTS; i++) {
        if (i % EVENTS_PER_BATCH == 0)
            hp_builder_expect(builder, batch->events.items + i, EVENTS_PER_BATCH);
        const struct hp_event *event = batch->events.items[i];
        if (event->type == HP_EVENT_SAMPLE && i % 97 == 0) // as a filter would
            continue;
        hp_builder_add(builder, event, 0);
        if (event->type != HP_EVENT_SAMPLE)
            continue;
        nodes[i] = hp_builder_stack(builder);
        out->stacks[i] =
            hp_builder_stack_base(builder) + (uint64_t)profile->events.items->too_deep_weight;
    }
    for (size_t i = 0; i < EVENTS; i++) {
        uint32_t node = nodes[i];
        for (; node >= HP_STACK_ROOTS; node = profile->stacks.items[node].parent) {
            const struct hp_location *location =
                &profile->locations.items[profile->stacks.items[node].location];
            out->stacks[i] = hp_hash_words(
                out->stacks[i],
                hp_pair(*profile->modules.items[location->module].name, location->address));
        }
        out->stacks[i] += node;
        out->whole += nodes[i] && node == HP_STACK_COMPLETE;
    }
    hp_builder_expect(builder, NULL, 0);
    out->had_shard = strstr(shell_ok("cat /proc/%d/task/*/comm", getpid()), "hotprof-shard");
}

static void check_against_general_unwinder(uint64_t seed, bool wants_shard)
{
    static struct built general, quick;
    struct hp_batch *batch = generate(seed);
    build(batch, true, &general);
    build(batch, false, &quick);
    hp_batch_destroy(batch);
    for (size_t i = 0; i < EVENTS; i++)
        if (general.stacks[i] != quick.stacks[i])
            cr_assert_fail("event %zu has another stack", i);
    cr_assert_gt(general.whole, EVENTS / 20);
    cr_assert_not(general.had_shard);
    cr_assert_eq(quick.had_shard, wants_shard);
}

Test(shards, several_give_the_stacks_of_the_general_unwinder)
{
    cpu_set_t cpus;
    cr_assert_eq(sched_getaffinity(0, sizeof(cpus), &cpus), 0);
    check_against_general_unwinder(1, CPU_COUNT(&cpus) > 1);
}

Test(shards, on_one_cpu_there_is_one_and_it_gives_them_too)
{
    cpu_set_t cpus = {0};
    CPU_SET(sched_getcpu(), &cpus);
    cr_assert_eq(sched_setaffinity(0, sizeof(cpus), &cpus), 0);
    check_against_general_unwinder(2, false);
}
