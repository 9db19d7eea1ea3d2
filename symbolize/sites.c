#include "symbolize/sites.h"

#include "symbolize/runtimes/node/names.h"

#include "symbolize/code_walk.h"

struct hp_cached_site {
    struct hp_code_site site;
    struct hp_code_module *module;
    bool in_binary;   // `address` is an ELF address
    uint64_t address; // for a return address, one less
    uint32_t jit_label;
    bool lacks_frame; // the frame pointer is still a caller's
    enum {
        START_UNREAD,
        START_ABSENT,
        START_PRESENT
    } start;
    enum {
        CALL_UNREAD,
        CALL_ABSENT,
        CALL_PRESENT
    } call;
    uint64_t call_target;
    bool has_frame_size;
    struct hp_frame_size frame_size;
};

void hp_sites_init(struct hp_sites *sites, struct hp_modules *modules)
{
    *sites = (struct hp_sites){.modules = modules, .round = 1};
    modules->sites = sites;
    modules->namer = hp_namer_create(!modules->origin);
}

void hp_sites_deinit(struct hp_sites *sites)
{
    hp_map_deinit(&sites->skipped_index);
    free(sites->skipped.items);
    hp_map_deinit(&sites->by_offset);
    hp_map_deinit(&sites->locations);
    HP_EACH (module, sites->modules->all)
        hp_hash_index_deinit(&(*module)->locations);
    hp_arena_deinit(&sites->arena);
    free(sites->all.items);
}

static uint32_t add_location(struct hp_sites *sites, struct hp_code_module *module, bool in_binary,
                             uint64_t address)
{
    uint32_t location =
        HP_PUSH(sites->modules->profile->locations, {.module = module->index, .address = address});
    if (module->kernel_names)
        module->job = hp_namer_add_module(sites->modules->namer, module->index,
                                          HP_MOVE(module->kernel_names));
    struct hp_naming_job *job = in_binary        ? hp_module_job(sites->modules, module)
                                : module->binary ? NULL
                                                 : module->job;
    if (job)
        hp_namer_request(sites->modules->namer, job, location, address);
    return location;
}

static uint64_t module_key(uint32_t module, uint32_t jit_label, bool flag)
{
    return hp_pair(jit_label, module << 1 | flag);
}

static uint32_t unusual_location(struct hp_sites *sites, struct hp_code_module *module,
                                 uint32_t jit_label, bool in_binary, uint64_t address)
{
    uint64_t key = module_key(module->index, jit_label, in_binary),
             known = hp_map_get(&sites->locations, key, address);
    if (!known)
        hp_map_put(&sites->locations, key, address,
                   known = add_location(sites, module, in_binary, address) + 1);
    return known - 1;
}

uint32_t hp_sites_locate_anew(struct hp_sites *sites, struct hp_code_module *module,
                              uint64_t elf_vaddr)
{
    if (elf_vaddr > UINT32_MAX)
        return unusual_location(sites, module, 0, true, elf_vaddr);
    uint32_t location = add_location(sites, module, true, elf_vaddr);
    hp_hash_add(&module->locations, hp_sites_hash(elf_vaddr), location);
    return location;
}

static uint32_t location_of(struct hp_sites *sites, const struct hp_cached_site *site)
{
    return site->in_binary
               ? hp_sites_locate(sites, site->module->index, site->address)
               : unusual_location(sites, site->module, site->jit_label, false, site->address);
}

static void describe(struct hp_sites *sites, struct hp_cached_site *site, bool is_return_address)
{
    struct hp_code_module *module = site->module;
    site->in_binary =
        module->binary && hp_binary_address(module->binary, site->address, &site->address);
    if (module->jit) {
        sites->has_generated_code = true;
        site->site.rule = hp_frame_pointer_rule();
    } else if (site->in_binary) {
        struct hp_code_rules *rules = hp_module_rules(sites->modules, module);
        site->site.rule = hp_code_rules_find(rules, site->address, is_return_address);
        site->lacks_frame = hp_code_rules_lacks_frame(rules, &site->site.rule);
        // A handler returns to the first byte of the signal trampoline, not to after a call.
        site->address += is_return_address && site->site.rule.is_signal_frame;
    }
}

static uint32_t current_jit_label(const struct hp_sites *sites, struct hp_code_module *module,
                                  uint64_t address)
{
    if (module->jit_round != sites->round)
        hp_jit_map_refresh(module->jit);
    module->jit_round = sites->round;
    return hp_jit_map_label(module->jit, address);
}

const struct hp_code_site *hp_sites_find(struct hp_sites *sites, struct hp_code_module *module,
                                         uint64_t offset, bool is_return_address)
{
    offset -= is_return_address;
    uint32_t jit_label = module->jit ? current_jit_label(sites, module, offset) : 0;
    uint64_t key = module_key(module->index, jit_label, is_return_address);
    uint64_t known = hp_map_get(&sites->by_offset, key, offset);
    if (known)
        return &sites->all.items[known - 1]->site;

    struct hp_cached_site *site = hp_arena_alloc(&sites->arena, sizeof(*site));
    *site = (struct hp_cached_site){.module = module, .address = offset, .jit_label = jit_label};
    describe(sites, site, is_return_address);
    site->site.location = location_of(sites, site);
    hp_map_put(&sites->by_offset, key, offset, HP_PUSH(sites->all, site) + 1);
    return &site->site;
}

static struct hp_range function_of(struct hp_sites *sites, const struct hp_cached_site *site)
{
    return site->in_binary ? hp_code_rules_function(hp_module_rules(sites->modules, site->module),
                                                    site->address)
                           : (struct hp_range){0};
}

static bool follows_call(struct hp_sites *sites, struct hp_cached_site *site)
{
    if (site->call == CALL_UNREAD)
        site->call =
            site->in_binary && hp_module_open(sites->modules, site->module) &&
                    hp_call_ends_at(site->module->binary, site->address + 1, &site->call_target)
                ? CALL_PRESENT
                : CALL_ABSENT;
    return site->call == CALL_PRESENT;
}

bool hp_sites_confirm(struct hp_sites *sites, const struct hp_code_site *callee,
                      const struct hp_code_site *caller)
{
    const struct hp_cached_site *inner = (const struct hp_cached_site *)callee;
    struct hp_cached_site *outer = (struct hp_cached_site *)caller;
    if (!outer->in_binary) // generated code cannot be read back
        return outer->module->jit && callee->rule.check == HP_CHECK_ANY_CALL;
    if (caller->rule.is_signal_frame || caller->rule.kind == HP_RULE_ROOT)
        return true;
    return follows_call(sites, outer) && (callee->rule.check == HP_CHECK_ANY_CALL ||
                                          (outer->module == inner->module &&
                                           outer->call_target == function_of(sites, inner).start));
}

bool hp_sites_share_function(struct hp_sites *sites, const struct hp_code_site *a,
                             const struct hp_code_site *b)
{
    const struct hp_cached_site *left = (const struct hp_cached_site *)a,
                                *right = (const struct hp_cached_site *)b;
    if (left->module != right->module)
        return false;
    if (left->jit_label)
        return left->jit_label == right->jit_label;
    uint64_t start = function_of(sites, left).start;
    return start && start == function_of(sites, right).start;
}

static const struct hp_code_site *site_in_binary(struct hp_sites *sites,
                                                 struct hp_code_module *module, uint64_t elf_vaddr,
                                                 bool is_return_address)
{
    HP_EACH (segment, module->binary->code)
        if (elf_vaddr - segment->value - segment->start < segment->end - segment->start)
            return hp_sites_find(sites, module, elf_vaddr - segment->value, is_return_address);
    return NULL;
}

// The frame that the chain went through is that of the function that `next` called. It is shown at
// its call of `callee` if it has just one, and else at its start. `*is_caller` is false if it has
// none, so that yet another function lies between.
static const struct hp_code_site *frame_owner(struct hp_sites *sites,
                                              const struct hp_cached_site *callee,
                                              struct hp_cached_site *next, bool *is_caller)
{
    *is_caller = false;
    if (!follows_call(sites, next) || !next->call_target)
        return NULL;
    struct hp_code_module *module = next->module;
    uint64_t return_vaddr = 0;
    size_t calls = 0;
    if (callee->module == module) {
        uint64_t start = function_of(sites, callee).start;
        struct hp_range owner =
            hp_code_rules_extent(hp_module_rules(sites->modules, module), next->call_target);
        calls = hp_binary_find_calls(module->binary, owner, start, &return_vaddr);
        *is_caller = calls || start == next->call_target;
        if (!calls && *is_caller) // the frame pointer was the callee's own after all
            return NULL;
    } else {
        *is_caller = true;
    }
    return site_in_binary(sites, module, calls == 1 ? return_vaddr : next->call_target, calls == 1);
}

size_t hp_sites_skipped(struct hp_sites *sites, const struct hp_code_site *callee,
                        const struct hp_code_site *next, const struct hp_code_site *out[2])
{
    if (!((const struct hp_cached_site *)callee)->lacks_frame)
        return 0;
    uint64_t known = hp_map_get(&sites->skipped_index, (uintptr_t)callee, (uintptr_t)next);
    if (!known) {
        bool is_caller;
        const struct hp_code_site *owner = frame_owner(sites, (const struct hp_cached_site *)callee,
                                                       (struct hp_cached_site *)next, &is_caller);
        const struct hp_code_site *unknown =
            is_caller ? NULL : hp_sites_find(sites, hp_modules_skipped(sites->modules), 0, false);
        known = HP_PUSH(sites->skipped, {unknown, owner}) + 1;
        hp_map_put(&sites->skipped_index, (uintptr_t)callee, (uintptr_t)next, known);
    }
    const struct hp_skipped_sites *between = &sites->skipped.items[known - 1];
    size_t count = 0;
    if (between->unknown)
        out[count++] = between->unknown;
    if (between->owner)
        out[count++] = between->owner;
    return count;
}

enum hp_call_fit hp_sites_call_fit(struct hp_sites *sites, const struct hp_code_site *caller,
                                   const struct hp_code_site *callee)
{
    const struct hp_cached_site *inner = (const struct hp_cached_site *)callee;
    struct hp_cached_site *outer = (struct hp_cached_site *)caller;
    if (!outer->in_binary)
        return outer->jit_label ? HP_CALL_ELSEWHERE : HP_CALL_NONE;
    if (!follows_call(sites, outer))
        return HP_CALL_NONE;
    if (!outer->call_target || outer->module != inner->module)
        return HP_CALL_INDIRECT;
    return outer->call_target == function_of(sites, inner).start ? HP_CALL_DIRECT
                                                                 : HP_CALL_ELSEWHERE;
}

struct hp_frame_size hp_sites_frame_size(struct hp_sites *sites, const struct hp_code_site *site)
{
    struct hp_cached_site *cached = (struct hp_cached_site *)site;
    if (cached->has_frame_size)
        return cached->frame_size;
    cached->has_frame_size = true;
    struct hp_range function = function_of(sites, cached);
    if (function.start && hp_module_open(sites->modules, cached->module)) {
        const struct hp_binary *binary = cached->module->binary;
        int64_t bytes = hp_walk_frame_bytes(binary, function, cached->address);
        cached->frame_size = (struct hp_frame_size){
            bytes > 0 ? bytes - 8
                      : hp_prologue_local_bytes(binary, function.start, cached->address),
            bytes < 0};
    }
    return cached->frame_size;
}

bool hp_sites_begins_stack(struct hp_sites *sites, const struct hp_code_site *site)
{
    struct hp_cached_site *cached = (struct hp_cached_site *)site;
    if (cached->start == START_UNREAD)
        cached->start =
            site->rule.kind == HP_RULE_ROOT ||
                    (cached->in_binary &&
                     hp_code_rules_begins_stack(hp_module_rules(sites->modules, cached->module),
                                                cached->address))
                ? START_PRESENT
                : START_ABSENT;
    return cached->start == START_PRESENT;
}

// The system call leaves its return address in rcx, and gives the child 0 in rax.
bool hp_sites_is_newborn(struct hp_sites *sites, const struct hp_code_site *site,
                         const struct hp_registers *registers)
{
    const uint32_t needed = 1 << HP_RAX | 1 << HP_RCX;
    const uint64_t most_bytes_since = 16,
                   since = registers->value[HP_RIP] - registers->value[HP_RCX];
    const struct hp_cached_site *cached = (const struct hp_cached_site *)site;
    return (registers->known & needed) == needed && !registers->value[HP_RAX] &&
           since <= most_bytes_since && cached->in_binary &&
           hp_module_open(sites->modules, cached->module) &&
           hp_clone_ends_at(cached->module->binary, cached->address - since);
}

void hp_sites_count_cut(const struct hp_code_site *site, bool by_chain)
{
    const struct hp_cached_site *cached = (const struct hp_cached_site *)site;
    bool has_rule =
        site->rule.kind && (by_chain ? !cached->lacks_frame : site->rule.check == HP_CHECK_NONE);
    if (cached->in_binary)
        cached->module->cut_with_rule_lead += has_rule ? 1 : -1;
}

void hp_sites_end_round(struct hp_sites *sites)
{
    sites->round++;
    hp_modules_close_unmapped(sites->modules);
    hp_namer_flush(sites->modules->namer);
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

// JavaScript has one module for all processes, made on first use, so that a function is one row.
static bool name_as_script(struct hp_sites *sites, struct hp_location *location, const char *label,
                           struct hp_code_module **scripts)
{
    struct hp_profile *profile = sites->modules->profile;
    struct hp_function function;
    if (!hp_node_function(&profile->strings, label, &function))
        return false;
    if (!*scripts)
        *scripts = hp_modules_add_language(sites->modules, "[node]", HP_RUNTIME_NODE);
    location->module = function.module = (*scripts)->index;
    location->first_frame = HP_PUSH(profile->frames, {function.file, function.line,
                                                      hp_profile_add_function(profile, function)});
    location->frame_count = 1;
    return true;
}

void hp_sites_finish(struct hp_sites *sites)
{
    struct hp_profile *profile = sites->modules->profile;
    hp_namer_finish(sites->modules->namer, profile);
    HP_EACH (entry, sites->modules->all) {
        const struct hp_code_module *module = *entry;
        struct hp_module *described = hp_module_in_profile(sites->modules, module);
        if (module->jit_round && hp_jit_map_finish(module->jit))
            described->evidence.traits |= HP_TRAIT_SYMBOLS;
        if (module->cut_with_rule_lead > 0)
            described->evidence.traits |= HP_TRAIT_UNWINDABLE;
        if (module->lacks_names)
            described->gap = module->lost_gap;
    }
    struct hp_code_module *scripts = NULL;
    HP_EACH (entry, sites->all) {
        const struct hp_cached_site *site = *entry;
        struct hp_location *location = &profile->locations.items[site->site.location];
        const char *label =
            site->jit_label ? hp_jit_map_name(site->module->jit, site->jit_label) : NULL;
        if (label && !location->frame_count && !name_as_script(sites, location, label, &scripts))
            name_plainly(profile, location, label);
    }
    HP_EACH (location, profile->locations)
        if (!location->frame_count)
            name_plainly(profile, location, NULL);
}
