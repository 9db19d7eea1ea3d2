// The code that processes have mapped: one module for each distinct file, JIT and kernel.
#ifndef HP_SYMBOLIZE_MODULES_H
#define HP_SYMBOLIZE_MODULES_H

#include "symbolize/code_rules.h"
#include "symbolize/jit_map.h"
#include "symbolize/namer.h"
#include "symbolize/recorded_kernel.h"

struct hp_code_module {
    uint32_t index; // in the profile
    // NULL unless an ELF file was verified. To read from it, call hp_module_open() first.
    struct hp_binary *binary;
    struct hp_event mapped_by; // which finds the file again
    uint32_t mappings;         // in all address spaces
    int64_t idle_since_ns;     // when it was found to have none, since its last; else 0
    bool may_linger;           // open after that
    bool is_lost;              // it could not be opened again, because of `lost_gap`
    bool lacks_names;          // for that reason
    enum hp_name_gap lost_gap;
    struct hp_code_rules *rules; // these two are made on first use, and go when the file is closed
    struct hp_image *image;
    struct hp_hash_index locations; // see symbolize/sites.h
    struct hp_naming_job *job;      // made on first use
    bool job_is_retired;
    struct hp_jit_map *jit;
    uint64_t jit_round;         // when the JIT map was last read
    int64_t cut_with_rule_lead; // stacks that were cut here despite a rule, less the others
    struct hp_name_source *kernel_names; // until the job takes it; NULL if none can be trusted
};

struct hp_modules {
    struct hp_profile *profile;
    // NULL when live: pids, times, the kernel and the vDSO are then this machine's, now.
    const struct hp_origin *origin;
    HP_VEC(struct hp_code_module *) all;
    struct hp_map by_identity;
    HP_VEC(struct hp_code_module *) held; // those whose files are open
    struct hp_namer *namer;
    struct hp_sites *sites;   // of these modules
    struct hp_shards *shards; // which read their rules; or NULL
    struct hp_arena rule_arena;
    struct hp_code_module *kernel, *unknown, *skipped;
    hp_ranges kernel_ranges; // of a recording; the value indexes `all`
    struct hp_recorded_kernel recorded_kernel;
};

// The module of a mapping, whose file is opened if it is new. NULL for generated code.
struct hp_code_module *hp_modules_for_mapping(struct hp_modules *modules,
                                              const struct hp_event *event);

HP_NEVER_NULL struct hp_code_module *hp_modules_add_jit(struct hp_modules *modules, uint32_t pid,
                                                        uint64_t started_ns,
                                                        struct hp_jit_heritage heritage);

// The module of the functions that a language's runtime tells of (symbolize/runtimes/).
HP_NEVER_NULL struct hp_code_module *
hp_modules_add_language(struct hp_modules *modules, const char *name, enum hp_runtime runtime);

// Notes where a recording's kernel, or one of its modules, was.
void hp_modules_map_kernel(struct hp_modules *modules, const struct hp_map_event *map);

// The module of an address that was reached in kernel mode.
HP_NEVER_NULL struct hp_code_module *hp_modules_in_kernel(struct hp_modules *modules,
                                                          uint64_t address);

// The one module for all addresses in no mapping.
HP_NEVER_NULL struct hp_code_module *hp_modules_unknown(struct hp_modules *modules);

// The one module for callers that a call chain left out.
HP_NEVER_NULL struct hp_code_module *hp_modules_skipped(struct hp_modules *modules);

static inline struct hp_module *hp_module_in_profile(const struct hp_modules *modules,
                                                     const struct hp_code_module *module)
{
    return &modules->profile->modules.items[module->index];
}

void hp_modules_deinit(struct hp_modules *modules);

#endif
