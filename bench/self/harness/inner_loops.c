// What hotprof does for every frame of every sample.
#include <hotprof/bench.h>

#include "bench/examples/kernels.h"
#include "profile/profile.h"
#include "symbolize/symbols.h"
#include "symbolize/unwind.h"

enum {
    DEPTH = 64,
    FRAME_WORDS = 4,
    STACK_BASE = 0x7000000,
    STACKS = 4096
};

// An address is the index of its site.
static const struct hp_code_site *find_site(void *sites, uint64_t address, bool is_return_address)
{
    (void)is_return_address;
    return (const struct hp_code_site *)sites + address;
}

HP_BENCH(unwind_step, bench)
{
    static struct hp_code_site sites[DEPTH];
    static const struct hp_code_site *found[HP_MOST_FRAMES];
    static uint64_t stack[DEPTH * FRAME_WORDS];
    for (size_t frame = 0; frame < DEPTH; frame++) {
        sites[frame].rule = (struct hp_unwind_rule){
            .kind = frame + 1 < DEPTH ? HP_RULE_OFFSETS : HP_RULE_ROOT,
            .cfa_register = HP_RSP,
            .cfa_offset = 8 * FRAME_WORDS,
            .saved_at = {[HP_SLOT_RBX] = -24, [HP_SLOT_RBP] = -16, [HP_SLOT_RIP] = -8}};
        stack[(frame + 1) * FRAME_WORDS - 1] = frame + 1;
    }
    const struct hp_sample_event sample = {.user = {.value = {[HP_RSP] = STACK_BASE}, .known = ~0U},
                                           .stack = (const uint8_t *)stack,
                                           .stack_size = sizeof(stack)};
    const struct hp_code_lookup lookup = {.find = find_site, .context = sites};
    size_t count = 0;
    HP_BENCH_LOOP (bench)
        HP_BENCH_KEEP(hp_unwind(&sample, &lookup, found, &count, &(uint64_t){0}));
    if (count != DEPTH)
        hp_bench_fail(bench, "the stack was not walked to its root");
    hp_bench_set_items(bench, DEPTH);
}

// Random addresses in this program's own code.
HP_BENCH(symbol_lookup, bench)
{
    static const char path[] = "/proc/self/exe";
    HP_AUTO(hp_binary) struct hp_binary *binary = hp_binary_create(hp_open_regular(-1, path), path);
    if (!binary) {
        hp_bench_fail(bench, "cannot read this program");
        return;
    }
    struct hp_elf_files *files = hp_elf_files_create(binary);
    struct hp_symbols *symbols = hp_symbols_create(files);
    const struct hp_range *code = binary->code.items;
    uint64_t state = 1, addresses[STEPS], hits = 0;
    for (size_t i = 0; i < STEPS; i++)
        addresses[i] = code->start + code->value + xorshift(&state) % (code->end - code->start);
    struct hp_symbol symbol;
    HP_BENCH_LOOP (bench)
        hits += hp_symbols_find(symbols, addresses[xorshift(&state) % STEPS], &symbol);
    if (!hits)
        hp_bench_fail(bench, "no address had a symbol");
    hp_bench_set_items(bench, 1);
    hp_symbols_destroy(symbols);
    hp_elf_files_destroy(files);
}

// Stacks that share their outer half, and that have mostly been seen before.
static uint32_t intern_stack(struct hp_profile *profile, uint32_t which)
{
    uint32_t node = HP_STACK_COMPLETE;
    for (uint32_t frame = 0; frame < DEPTH; frame++)
        node = hp_profile_add_stack(profile, node,
                                    frame < DEPTH / 2 ? frame : which >> (DEPTH - 1 - frame) / 2);
    return node;
}

HP_BENCH(stack_interning, bench)
{
    HP_AUTO(hp_profile) struct hp_profile *profile = hp_profile_create();
    uint64_t state = 1;
    for (uint32_t which = 0; which < STACKS; which++)
        intern_stack(profile, which);
    HP_BENCH_LOOP (bench)
        HP_BENCH_KEEP(intern_stack(profile, xorshift(&state) % STACKS));
    hp_bench_set_items(bench, DEPTH);
}
