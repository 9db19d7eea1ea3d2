// The code objects of one process. Each is read once, and checked again from time to time, since
// it may be freed and another take its place.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_CODE_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_CODE_H

#include "symbolize/runtimes/python/objects.h"
#include "symbolize/runtimes/python/scopes.h"
#include "symbolize/runtimes/runtime.h"

struct hp_python_code {
    uint32_t id; // from 1
    uint64_t address;
    uint64_t start, end;  // of its bytecode
    uint32_t frame_bytes; // that a call takes on its thread's stack of frames; 0 for a generator
    bool is_shim;         // the interpreter's own, with no source

    // The rest is private.
    const char *name, *file;
    uint32_t first_line;
    uint32_t function; // in the profile, plus one, once it has been shown
    hp_ranges lines;
    struct hp_python_identity {
        uint64_t name, file, lines, names, first_line;
    } identity;
    HP_VEC(uint64_t) used_names;
    bool is_function, has_used_names;
    enum {
        HP_PY_LIVING,
        HP_PY_FREED,
        HP_PY_REPLACED
    } fate;
    uint64_t found_round, checked_round;
    bool is_successor; // of another at its place
};

struct hp_python_codes {
    struct hp_python_heap heap;
    struct hp_runtime_host *host;
    uint32_t module;
    struct hp_python_scopes *scopes;

    // The rest is private.
    HP_VEC(struct hp_python_code *) all;
    struct hp_map by_address;
    hp_ranges by_bytecode;
};

void hp_python_codes_deinit(struct hp_python_codes *codes);

// Each of these gives NULL unless there is such a code object.

// For an address that was read from the process just now.
struct hp_python_code *hp_python_code_at(struct hp_python_codes *codes, uint64_t address);

// From 3.11, for a sampled pointer into bytecode. The first asks only those already met, and reads
// nothing; its answer needs hp_python_code_was_there(). The second searches `pages` of memory.
struct hp_python_code *hp_python_code_around(const struct hp_python_codes *codes, uint64_t pointer);
struct hp_python_code *hp_python_code_search(struct hp_python_codes *codes, uint64_t pointer,
                                             int pages);

// Whether it can be taken to have been at its place for the samples of this round.
bool hp_python_code_was_there(struct hp_python_codes *codes, struct hp_python_code *code);

// Whether the source of `caller` uses the name of `callee`.
bool hp_python_code_mentions(struct hp_python_codes *codes, struct hp_python_code *caller,
                             const struct hp_python_code *callee);

// The line of the instruction at an address, or of the last before it that has one.
uint32_t hp_python_code_line(const struct hp_python_code *code, uint64_t instruction);

HP_NEVER_NULL const struct hp_code_site *hp_python_code_site(struct hp_python_codes *codes,
                                                             struct hp_python_code *code,
                                                             uint32_t line, enum hp_doubt doubt);

#endif
