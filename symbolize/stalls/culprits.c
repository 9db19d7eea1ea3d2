#include "symbolize/stalls/culprits.h"

#include "base/system_files.h"
#include "symbolize/shards/shards.h"

enum {
    FREELY_READ_BYTES = 32 << 10,
    LEAST_SAMPLES_TO_READ = 8,
    BYTES_READ_PER_SAMPLE = 32,
    SAMPLES_TO_STUDY = 16, // an instruction in a function that is not hot
    HOT_ONE_IN = 100,
    LONGEST_FUNCTION_BYTES = 1 << 20,
    MOST_HELD_STEPS = 1 << 18,
    LONGEST_INSTRUCTION_BYTES = 15,
    RESERVED_CULPRITS = 1 << 15, // pages cost nothing until they are used, and moving them does
    BLAMED_AT_ONCE = 1024,
    BLOCK_BYTES = 256,
    BLOCK_SLOTS = 1 << 16,
};

struct hp_sampled_function {
    struct hp_range extent; // empty if it cannot be read
    uint64_t samples;
    uint32_t module;
    bool is_wanted;
    struct hp_flow *flow; // NULL while it is not held
};

static void drop_flows(struct hp_culprits *culprits)
{
    HP_EACH (function, culprits->functions)
        hp_flow_destroy(HP_MOVE(function->flow));
    culprits->held_steps = 0;
}

void hp_culprits_deinit(struct hp_culprits *culprits)
{
    HP_EACH (culprit, culprits->all) {
        if (!culprit->formulas)
            continue;
        free(culprit->formulas->address.terms.items);
        free(culprit->formulas->coming_address.terms.items);
        free(culprit->formulas);
    }
    hp_docket_deinit(&culprits->docket);
    drop_flows(culprits);
    free(culprits->all.items);
    free(culprits->functions.items);
    free(culprits->by_location[0].items);
    free(culprits->by_location[1].items);
    HP_EACH (list, culprits->waiting)
        free(list->items);
    free(culprits->waiting.items);
    hp_map_deinit(&culprits->by_start);
    free(culprits->by_block);
}

struct hp_image *hp_culprits_image(struct hp_culprits *culprits,
                                   const struct hp_code_module *module)
{
    struct hp_modules *modules = culprits->sites->modules;
    return hp_module_image(modules, modules->all.items[module->index]);
}

static bool is_hot(const struct hp_culprits *culprits, uint64_t samples)
{
    return samples * HOT_ONE_IN >= culprits->samples;
}

// Reading a function costs far more than a sample does. So past the first few, one is read only
// once it is hot, or has samples enough to pay for its size.
static bool is_worth_reading(const struct hp_culprits *culprits, uint64_t samples, size_t size)
{
    if (!size || size > LONGEST_FUNCTION_BYTES)
        return false;
    return culprits->read_bytes + size <= FREELY_READ_BYTES ||
           (samples >= LEAST_SAMPLES_TO_READ &&
            (is_hot(culprits, samples) || samples * BYTES_READ_PER_SAMPLE >= size));
}

static bool is_wanted(struct hp_culprits *culprits, struct hp_sampled_function *function)
{
    size_t size = function->extent.end - function->extent.start;
    if (!function->is_wanted && is_worth_reading(culprits, function->samples, size)) {
        function->is_wanted = true;
        culprits->read_bytes += size;
    }
    return function->is_wanted;
}

// `flow` is NULL if the function could not be read.
static void hold_flow(struct hp_culprits *culprits, struct hp_sampled_function *function,
                      struct hp_flow *flow)
{
    function->flow = flow;
    if (flow)
        culprits->held_steps += flow->steps.count;
    else
        *function = (struct hp_sampled_function){0};
}

static void take_traits(struct hp_culprit *culprit, const struct hp_op *op)
{
    culprit->class = op->class;
    culprit->loads = op->loads;
    culprit->stores = op->stores;
    culprit->locked = op->locked;
    culprit->access_bytes = op->access_bytes;
    culprit->loop.fixed_register = HP_NO_REGISTER;
}

void hp_culprit_acquit(struct hp_culprit *culprit)
{
    culprit->location_count = 0;
    take_traits(culprit, &(struct hp_op){0});
}

static void take_verdict(struct hp_culprits *culprits, struct hp_culprit *culprit,
                         const struct hp_verdict *verdict)
{
    if (culprit->is_blamed)
        return;
    culprit->is_blamed = true;
    if (!hp_module_open(culprits->sites->modules, culprit->module)) // they could get no name
        return;
    uint32_t module = culprit->module->index;
    for (size_t i = 0; i < verdict->count; i++)
        culprit->locations[culprit->location_count++] =
            hp_sites_locate(culprits->sites, module, verdict->elf_vaddrs[i]);
    if (verdict->pause_vaddr)
        culprit->pause = hp_sites_locate(culprits->sites, module, verdict->pause_vaddr) + 1;
    take_traits(culprit, &verdict->op);
}

static void close_docket(struct hp_culprits *culprits)
{
    struct hp_docket *docket = &culprits->docket;
    hp_shards_await_errand(culprits->sites->modules->shards);
    HP_EACH (each, docket->cases)
        if (docket->functions.items[each->function].flow)
            take_verdict(culprits, &culprits->all.items[each->culprit], &each->verdict);
    HP_EACH (read, docket->functions) {
        struct hp_sampled_function *function = &culprits->functions.items[read->function];
        if (read->image && !function->flow)
            hold_flow(culprits, function, HP_MOVE(read->flow));
    }
    hp_docket_deinit(docket);
    if (culprits->held_steps > MOST_HELD_STEPS)
        drop_flows(culprits);
}

static const struct hp_flow *flow_of(struct hp_culprits *culprits, const struct hp_culprit *culprit)
{
    struct hp_sampled_function *function = &culprits->functions.items[culprit->function];
    if (!function->flow && culprits->held_steps > MOST_HELD_STEPS)
        close_docket(culprits);
    if (!function->flow && is_wanted(culprits, function))
        hold_flow(culprits, function,
                  hp_flow_read(hp_culprits_image(culprits, culprit->module), function->extent));
    return function->flow;
}

static void study(struct hp_culprit *culprit, const struct hp_flow *flow, uint32_t sampled,
                  const struct hp_blame *blame)
{
    culprit->formulas = HP_NEW(struct hp_culprit_formulas);
    if (culprit->loads || culprit->stores) {
        culprit->formulas->address = hp_formula_after(flow, blame->steps[0], blame->since);
        culprit->loop = hp_loop_access_of(flow, blame->steps[0]);
    }
    struct hp_op coming = hp_flow_op(flow, sampled);
    if (!coming.loads || !(coming.writes & hp_operand_registers(coming.memory)))
        return;
    struct hp_formula own = hp_formula_after(flow, sampled, 0);
    if (!own.terms.count || own.reads_target)
        culprit->formulas->coming_address = hp_formula_before(&coming);
    free(own.terms.items);
}

static void examine(struct hp_culprits *culprits, struct hp_culprit *culprit, bool wants_study)
{
    const struct hp_flow *flow = flow_of(culprits, culprit);
    if (!flow)
        return;
    uint32_t sampled = hp_flow_step_at(flow, culprit->elf_vaddr);
    if (sampled != HP_NO_STEP) {
        struct hp_blame blame = hp_blame(flow, sampled);
        if (!culprit->is_blamed) {
            struct hp_verdict verdict = hp_verdict_of(flow, sampled, &blame);
            take_verdict(culprits, culprit, &verdict);
        }
        if (wants_study)
            study(culprit, flow, sampled, &blame);
    }
    culprit->is_blamed = true;
    culprit->is_studied = wants_study;
}

static void blame_itself(struct hp_culprits *culprits, struct hp_culprit *culprit)
{
    uint8_t code[LONGEST_INSTRUCTION_BYTES];
    struct hp_image *image = hp_culprits_image(culprits, culprit->module);
    size_t size = hp_image_read(image, culprit->elf_vaddr, code, sizeof(code));
    struct hp_op op;
    if (hp_image_is_x86_64(image) && hp_op_decode(code, size, culprit->elf_vaddr, &op)) {
        culprit->locations[culprit->location_count++] = culprit->fell_on;
        take_traits(culprit, &op);
    }
    culprit->is_blamed = culprit->is_studied = true;
}

static uint32_t function_with(struct hp_culprits *culprits, uint32_t module, struct hp_range extent)
{
    return HP_FIND_OR_PUSH(&culprits->by_start, module, extent.start, culprits->functions,
                           {extent, .module = module});
}

static uint32_t *block_slot(const struct hp_culprits *culprits, uint32_t module, uint64_t elf_vaddr)
{
    return &culprits->by_block[(elf_vaddr / BLOCK_BYTES + module * 0x9e37ULL) % BLOCK_SLOTS];
}

// Most new addresses are in a function that has had a sample, which spares a search of its binary.
static uint32_t function_at(struct hp_culprits *culprits, struct hp_code_module *module,
                            uint64_t elf_vaddr)
{
    if (!culprits->by_block)
        culprits->by_block = hp_alloc_sparse(BLOCK_SLOTS * sizeof(*culprits->by_block));
    for (uint64_t at = elf_vaddr; at <= elf_vaddr + BLOCK_BYTES; at += BLOCK_BYTES) {
        uint32_t known = *block_slot(culprits, module->index, at);
        const struct hp_sampled_function *function =
            known ? &culprits->functions.items[known - 1] : NULL;
        if (function && function->module == module->index && function->extent.start <= elf_vaddr &&
            elf_vaddr < function->extent.end)
            return known - 1;
    }
    struct hp_range extent =
        hp_code_rules_extent(hp_module_rules(culprits->sites->modules, module), elf_vaddr);
    uint32_t index = function_with(culprits, module->index, extent);
    *block_slot(culprits, module->index, elf_vaddr) = index + 1;
    for (uint64_t at = extent.start + BLOCK_BYTES;
         at < extent.end && at - extent.start < LONGEST_FUNCTION_BYTES; at += BLOCK_BYTES)
        *block_slot(culprits, module->index, at) = index + 1;
    return index;
}

static struct hp_culprit new_culprit(struct hp_culprits *culprits, uint32_t location,
                                     struct hp_code_module *module, uint64_t file_offset,
                                     bool is_precise)
{
    struct hp_culprit culprit = {.fell_on = location, .module = module};
    culprit.function =
        hp_binary_address(module->binary, file_offset, &culprit.elf_vaddr) && !is_precise
            ? function_at(culprits, module, culprit.elf_vaddr)
            : function_with(culprits, module->index, (struct hp_range){0});
    if (is_precise)
        blame_itself(culprits, &culprit);
    HP_FILL_UP(culprits->waiting, module->index + 1);
    HP_PUSH(culprits->waiting.items[module->index], culprits->all.count);
    return culprit;
}

// To open one file may close another, whose culprits then wait for the end.
static void open_docket(struct hp_culprits *culprits)
{
    struct hp_docket *docket = &culprits->docket;
    HP_SCOPED(hp_map_deinit) struct hp_map listed = {0};
    for (; culprits->caught_up < culprits->all.count; culprits->caught_up++) {
        const struct hp_culprit *culprit = &culprits->all.items[culprits->caught_up];
        struct hp_sampled_function *function = &culprits->functions.items[culprit->function];
        if (culprit->is_blamed || !is_wanted(culprits, function))
            continue;
        uint32_t index = HP_FIND_OR_PUSH(
            &listed, culprit->function, 0, docket->functions,
            {culprit->function, function->extent,
             function->flow ? NULL : hp_culprits_image(culprits, culprit->module), function->flow});
        HP_PUSH(docket->cases, {culprits->caught_up, index, .elf_vaddr = culprit->elf_vaddr});
    }
    struct hp_modules *modules = culprits->sites->modules;
    HP_EACH (each, docket->functions)
        if (!each->flow)
            each->image =
                modules->all.items[culprits->functions.items[each->function].module]->image;
    hp_shards_begin_errand(modules->shards, hp_docket_work, docket);
}

// Most instructions of a flat profile get one sample. They are blamed in batches, which a shard can
// take, and in which the decoder is several times as fast, since its tables are in the caches.
uint32_t hp_culprits_count(struct hp_culprits *culprits, uint32_t location,
                           struct hp_code_module *module, uint64_t file_offset, bool is_precise)
{
    HP_RESERVE(culprits->all, RESERVED_CULPRITS);
    hp_index_vec *known = &culprits->by_location[is_precise];
    HP_FILL_UP(*known, location + 1);
    if (!known->items[location])
        known->items[location] = HP_PUSH(culprits->all, new_culprit(culprits, location, module,
                                                                    file_offset, is_precise)) +
                                 1;
    uint32_t index = known->items[location] - 1;
    struct hp_culprit *culprit = &culprits->all.items[index];
    uint64_t of_function = ++culprits->functions.items[culprit->function].samples;
    culprits->samples++;
    culprit->samples++;
    if (!culprit->is_studied &&
        culprit->samples >= (is_hot(culprits, of_function) ? 2 : SAMPLES_TO_STUDY))
        examine(culprits, culprit, true);
    if (culprits->all.count - culprits->caught_up >= BLAMED_AT_ONCE) {
        close_docket(culprits);
        open_docket(culprits);
    }
    return index;
}

static bool may_soon_be_gone(const struct hp_code_module *module)
{
    const struct hp_binary *binary = module->binary;
    return !module->mappings && module->job && binary->fd >= 0 && *binary->path == '/' &&
           !hp_is_system_file(binary->path);
}

static bool stays_unblamed(struct hp_culprits *culprits, struct hp_culprit *culprit)
{
    if (!culprit->is_blamed)
        examine(culprits, culprit, false);
    return !culprit->is_blamed;
}

// Examining may open and close files, so the list of those is not walked meanwhile.
void hp_culprits_end_round(struct hp_culprits *culprits)
{
    HP_AUTO_VEC hp_index_vec leaving = {0};
    HP_EACH (module, culprits->sites->modules->held)
        if ((*module)->index < culprits->waiting.count && may_soon_be_gone(*module))
            HP_PUSH(leaving, (*module)->index);
    if (leaving.count)
        close_docket(culprits);
    HP_EACH (module, leaving)
        HP_KEEP(index, culprits->waiting.items[*module],
                stays_unblamed(culprits, &culprits->all.items[*index]));
}

void hp_culprits_finish(struct hp_culprits *culprits)
{
    close_docket(culprits);
    HP_EACH (culprit, culprits->all)
        if (!culprit->is_blamed)
            examine(culprits, culprit, false);
    drop_flows(culprits);
}
