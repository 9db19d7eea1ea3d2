// The code that processes have mapped: one module for each distinct file, JIT and kernel.
#ifndef HP_SYMBOLIZE_MODULES_H
#define HP_SYMBOLIZE_MODULES_H

#include "symbolize/code_rules.h"
#include "symbolize/jit_map.h"
#include "symbolize/namer.h"

struct hp_code_module {
    uint32_t index;           // in the profile
    struct hp_binary *binary; // NULL unless an ELF file was verified
    struct hp_jit_map *jit;
    uint64_t jit_round;          // when the JIT map was last read
    struct hp_code_rules *rules; // these two are made on first use
    struct hp_naming_job *job;
};

struct hp_modules {
    struct hp_profile *profile;
    bool live; // pids, times, the kernel and the vDSO are this machine's, now
    HP_VEC(struct hp_code_module *) all;
    struct hp_map by_identity;
};

// The module of a mapping, whose file is opened if it is new. NULL for generated code.
struct hp_code_module *hp_modules_for_mapping(struct hp_modules *modules,
                                              const struct hp_event *event);

HP_NEVER_NULL struct hp_code_module *hp_modules_add_jit(struct hp_modules *modules, uint32_t pid,
                                                        uint64_t started_ns);

// The single module of this kind: HP_MODULE_KERNEL or HP_MODULE_UNKNOWN.
HP_NEVER_NULL struct hp_code_module *hp_modules_special(struct hp_modules *modules,
                                                        enum hp_module_kind kind);

void hp_modules_deinit(struct hp_modules *modules);

#endif
