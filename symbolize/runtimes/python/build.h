// Telling that a file is CPython, of which version, and where its loop is.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_BUILD_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_BUILD_H

#include "symbolize/runtimes/python/running.h"

// Addresses are ELF addresses.
struct hp_python_build {
    struct hp_runtime_host *host;
    uint32_t native_module, module;
    bool is_only_python; // the file holds no program that embeds it
    bool is_known;
    struct hp_python_layout layout; // if it is known
    char version[16];
    struct hp_range loop, cold_loop; // _PyEval_EvalFrameDefault, and the part that was split off
    uint64_t runtime, code_type;
    struct hp_python_habits habits;
    struct hp_python_scopes scopes;
};

// NULL unless the module is CPython.
struct hp_python_build *hp_python_build_create(struct hp_runtime_host *host,
                                               struct hp_code_module *module);
void hp_python_build_destroy(struct hp_python_build *build);

#endif
