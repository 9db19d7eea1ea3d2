#include "symbolize/sites.h"

#include "symbolize/binary_names.h"

struct hp_cached_site {
    struct hp_code_site site;
    struct hp_code_module *module;
    bool in_binary;   // `address` is an ELF address
    uint64_t address; // for a return address, one less
    const char *jit_name;
    enum {
        CALL_UNREAD,
        CALL_ABSENT,
        CALL_PRESENT
    } call;
    uint64_t call_target;
};

void hp_sites_init(struct hp_sites *sites, struct hp_modules *modules)
{
    *sites = (struct hp_sites){.modules = modules, .namer = hp_namer_create(), .round = 1};
}

void hp_sites_deinit(struct hp_sites *sites)
{
    hp_namer_destroy(sites->namer);
    hp_map_deinit(&sites->by_offset);
    hp_map_deinit(&sites->locations);
    hp_arena_deinit(&sites->arena);
    free(sites->all.items);
}

static void request_name(struct hp_sites *sites, const struct hp_cached_site *site,
                         uint32_t location)
{
    struct hp_code_module *module = site->module;
    if (module->kernel_names)
        module->job =
            hp_namer_add_module(sites->namer, module->index, HP_MOVE(module->kernel_names));
    else if (site->in_binary && !module->job)
        module->job = hp_namer_add_module(sites->namer, module->index,
                                          hp_binary_names_create(module->binary));
    if (module->job && (site->in_binary || !module->binary))
        hp_namer_request(sites->namer, module->job, location, site->address);
}

static uint64_t module_key(const struct hp_code_module *module, const char *jit_name, bool flag)
{
    return hp_pair(jit_name ? hp_string_id(jit_name) + 1 : 0, module->index << 1 | flag);
}

static uint32_t location_of(struct hp_sites *sites, const struct hp_cached_site *site)
{
    uint64_t key = module_key(site->module, site->jit_name, site->in_binary);
    uint64_t known = hp_map_get(&sites->locations, key, site->address);
    if (known)
        return known - 1;
    uint32_t location = HP_PUSH(sites->modules->profile->locations,
                                {.module = site->module->index, .address = site->address});
    hp_map_put(&sites->locations, key, site->address, location + 1);
    request_name(sites, site, location);
    return location;
}

static void describe(struct hp_cached_site *site, bool is_return_address)
{
    struct hp_code_module *module = site->module;
    site->in_binary =
        module->binary && hp_binary_address(module->binary, site->address, &site->address);
    if (module->jit) {
        site->site.rule = hp_frame_pointer_rule();
    } else if (site->in_binary) {
        if (!module->rules)
            module->rules = hp_code_rules_create(module->binary);
        site->site.rule = hp_code_rules_find(module->rules, site->address, is_return_address);
        // A handler returns to the first byte of the signal trampoline, not to after a call.
        site->address += is_return_address && site->site.rule.is_signal_frame;
    }
}

static const char *current_jit_name(const struct hp_sites *sites, struct hp_code_module *module,
                                    uint64_t address)
{
    if (module->jit_round != sites->round)
        hp_jit_map_refresh(module->jit, false);
    module->jit_round = sites->round;
    return hp_jit_map_find(module->jit, address);
}

const struct hp_code_site *hp_sites_find(struct hp_sites *sites, struct hp_code_module *module,
                                         uint64_t offset, bool is_return_address)
{
    offset -= is_return_address;
    const char *jit_name = module->jit ? current_jit_name(sites, module, offset) : NULL;
    uint64_t key = module_key(module, jit_name, is_return_address);
    uint64_t known = hp_map_get(&sites->by_offset, key, offset);
    if (known)
        return &sites->all.items[known - 1]->site;

    struct hp_cached_site *site = hp_arena_alloc(&sites->arena, sizeof(*site));
    *site = (struct hp_cached_site){.module = module, .address = offset, .jit_name = jit_name};
    describe(site, is_return_address);
    site->site.location = location_of(sites, site);
    hp_map_put(&sites->by_offset, key, offset, HP_PUSH(sites->all, site) + 1);
    return &site->site;
}

static uint64_t function_start(const struct hp_cached_site *site)
{
    return site->in_binary ? hp_code_rules_function(site->module->rules, site->address) : 0;
}

bool hp_sites_confirm(const struct hp_code_site *callee, const struct hp_code_site *caller)
{
    const struct hp_cached_site *inner = (const struct hp_cached_site *)callee;
    struct hp_cached_site *outer = (struct hp_cached_site *)caller;
    if (!outer->in_binary) // generated code cannot be read back
        return outer->module->jit && callee->rule.check == HP_CHECK_ANY_CALL;
    if (caller->rule.is_signal_frame || caller->rule.kind == HP_RULE_ROOT)
        return true;
    if (outer->call == CALL_UNREAD)
        outer->call =
            hp_call_ends_at(outer->module->binary, outer->address + 1, &outer->call_target)
                ? CALL_PRESENT
                : CALL_ABSENT;
    if (outer->call == CALL_ABSENT || callee->rule.check == HP_CHECK_ANY_CALL)
        return outer->call == CALL_PRESENT;
    return outer->module == inner->module && outer->call_target == function_start(inner);
}

bool hp_sites_share_function(const struct hp_code_site *a, const struct hp_code_site *b)
{
    const struct hp_cached_site *left = (const struct hp_cached_site *)a,
                                *right = (const struct hp_cached_site *)b;
    if (left->module != right->module)
        return false;
    return left->jit_name ? left->jit_name == right->jit_name
                          : function_start(left) && function_start(left) == function_start(right);
}

void hp_sites_end_round(struct hp_sites *sites)
{
    sites->round++;
    hp_namer_flush(sites->namer);
}

// A NULL `name` stands for all of the module's code of which nothing is known.
static void name_plainly(struct hp_profile *profile, struct hp_location *location, const char *name)
{
    const char *module = profile->modules.items[location->module].name;
    HP_AUTO_FREE char *stand_in = hp_format(*module == '[' ? "%s" : "[%s]", module);
    uint32_t function = hp_profile_add_function(
        profile, (struct hp_function){
                     .name = name ? name : stand_in, .module = location->module, .unnamed = !name});
    location->first_frame =
        HP_PUSH(profile->frames, {.file = hp_intern(&profile->strings, ""), .function = function});
    location->frame_count = 1;
}

void hp_sites_finish(struct hp_sites *sites)
{
    struct hp_profile *profile = sites->modules->profile;
    hp_namer_finish(sites->namer, profile);
    HP_EACH (module, sites->modules->all)
        if ((*module)->jit && (*module)->jit_round)
            hp_jit_map_refresh((*module)->jit, true);
    HP_EACH (entry, sites->all) {
        const struct hp_cached_site *site = *entry;
        struct hp_location *location = &profile->locations.items[site->site.location];
        if (!location->frame_count)
            name_plainly(profile, location,
                         site->jit_name || !site->module->jit
                             ? site->jit_name
                             : hp_jit_map_find(site->module->jit, site->address));
    }
}
