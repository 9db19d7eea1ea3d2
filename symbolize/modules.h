// The code that processes have mapped: one module for each distinct file, JIT and kernel.
#ifndef HP_SYMBOLIZE_MODULES_H
#define HP_SYMBOLIZE_MODULES_H

#include "symbolize/code_rules.h"
#include "symbolize/jit_map.h"
#include "symbolize/namer.h"
#include "symbolize/recorded_kernel.h"

struct hp_code_module {
    uint32_t index;           // in the profile
    struct hp_binary *binary; // NULL unless an ELF file was verified
    struct hp_jit_map *jit;
    uint64_t jit_round;          // when the JIT map was last read
    struct hp_code_rules *rules; // these two are made on first use
    struct hp_naming_job *job;
    struct hp_name_source *kernel_names; // until the job takes it; NULL if none can be trusted
};

struct hp_modules {
    struct hp_profile *profile;
    // NULL when live: pids, times, the kernel and the vDSO are then this machine's, now.
    const struct hp_origin *origin;
    HP_VEC(struct hp_code_module *) all;
    struct hp_map by_identity;
    struct hp_code_module *kernel, *unknown;
    hp_ranges kernel_ranges; // of a recording; the value indexes `all`
    struct hp_recorded_kernel recorded_kernel;
};

// The module of a mapping, whose file is opened if it is new. NULL for generated code.
struct hp_code_module *hp_modules_for_mapping(struct hp_modules *modules,
                                              const struct hp_event *event);

HP_NEVER_NULL struct hp_code_module *hp_modules_add_jit(struct hp_modules *modules, uint32_t pid,
                                                        uint64_t started_ns);

// Notes where a recording's kernel, or one of its modules, was.
void hp_modules_map_kernel(struct hp_modules *modules, const struct hp_map_event *map);

// The module of an address that was reached in kernel mode.
HP_NEVER_NULL struct hp_code_module *hp_modules_in_kernel(struct hp_modules *modules,
                                                          uint64_t address);

// The one module for all addresses in no mapping.
HP_NEVER_NULL struct hp_code_module *hp_modules_unknown(struct hp_modules *modules);

void hp_modules_deinit(struct hp_modules *modules);

#endif
