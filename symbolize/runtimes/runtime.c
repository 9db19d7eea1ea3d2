#include "symbolize/runtimes/runtime.h"

#include "base/text.h"

void hp_runtime_host_deinit(struct hp_runtime_host *host)
{
    hp_blanks_deinit(&host->blanks);
    hp_map_deinit(&host->chains);
    hp_map_deinit(&host->by_chain);
    hp_arena_deinit(&host->arena);
    free(host->sites.items);
}

uint32_t hp_runtime_module(struct hp_runtime_host *host, const char *name, enum hp_runtime runtime)
{
    struct hp_profile *profile = host->modules->profile;
    HP_EACH (module, profile->modules)
        if (module->kind == HP_MODULE_JIT && hp_equal(module->path, name))
            return module - profile->modules.items;
    return hp_modules_add_language(host->modules, name, runtime)->index;
}

const struct hp_code_site *hp_runtime_site(struct hp_runtime_host *host,
                                           const struct hp_frame *frames, size_t count,
                                           enum hp_doubt doubt)
{
    uint64_t chain = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t from = hp_pair(chain, hp_string_id(frames[i].file)),
                 position = hp_pair(frames[i].function, frames[i].line);
        chain = hp_map_get(&host->chains, from, position);
        if (!chain)
            hp_map_put(&host->chains, from, position, chain = host->chains.entries.count + 1);
    }
    uint64_t known = hp_map_get(&host->by_chain, chain, doubt);
    if (known)
        return host->sites.items[known - 1];

    struct hp_profile *profile = host->modules->profile;
    struct hp_code_site site = {
        .location = HP_PUSH(profile->locations,
                            {.module = profile->functions.items[frames->function].module,
                             .address = host->sites.count,
                             .first_frame = profile->frames.count,
                             .frame_count = count,
                             .doubt = doubt})};
    for (size_t i = 0; i < count; i++)
        HP_PUSH(profile->frames, frames[i]);
    const struct hp_code_site *kept = hp_arena_copy(&host->arena, &site, sizeof(site));
    hp_map_put(&host->by_chain, chain, doubt, HP_PUSH(host->sites, kept) + 1);
    return kept;
}

const struct hp_code_site *hp_runtime_stand_in(struct hp_runtime_host *host, uint32_t module,
                                               const char *name, enum hp_doubt doubt)
{
    struct hp_profile *profile = host->modules->profile;
    struct hp_frame frame = {
        hp_intern(&profile->strings, ""),
        .function = hp_profile_add_function(
            profile, (struct hp_function){.name = name, .module = module, .unnamed = true})};
    return hp_runtime_site(host, &frame, 1, doubt);
}

bool hp_walk_read_stack(const struct hp_walk *walk, uint64_t address, uint64_t *value)
{
    const struct hp_sample_event *sample = &walk->event->sample;
    uint64_t offset = address - sample->user.value[HP_RSP];
    if (offset >= sample->stack_size || sample->stack_size - offset < sizeof(*value))
        return false;
    memcpy(value, sample->stack + offset, sizeof(*value));
    return true;
}

void hp_walk_resume(struct hp_walk *walk, const struct hp_registers *registers)
{
    struct hp_code_lookup lookup = *walk->lookup;
    lookup.registers = walk->registers;
    uint64_t last_sp;
    walk->end = hp_unwind_from(&walk->event->sample, registers, &lookup, walk->sites, &walk->count,
                               &last_sp);
}
