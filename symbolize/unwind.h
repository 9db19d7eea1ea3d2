// Walks one copied stack. It allocates nothing and knows no files.
#ifndef HP_SYMBOLIZE_UNWIND_H
#define HP_SYMBOLIZE_UNWIND_H

#include "symbolize/unwind_rule.h"

// An address that stacks pass through.
struct hp_code_site {
    struct hp_unwind_rule rule;
    uint32_t location;
};

struct hp_code_lookup {
    // NULL for a return address that is in no code. Never NULL otherwise.
    const struct hp_code_site *(*find)(void *context, uint64_t address, bool is_return_address);
    // Whether `caller` passes the check that the rule of `callee` asks for.
    bool (*confirm)(void *context, const struct hp_code_site *callee,
                    const struct hp_code_site *caller);
    void *context;
    struct hp_registers *registers; // NULL, or where to keep those of each frame
};

enum hp_unwind_end {
    HP_UNWIND_COMPLETE,
    HP_UNWIND_TOO_DEEP,
    HP_UNWIND_STUCK
};

// Enough for the deepest stack that the kernel copies.
enum {
    HP_MOST_FRAMES = 8192
};

// The sample must have its instruction pointer among its registers. Writes up to HP_MOST_FRAMES
// sites, innermost first and at least one. `*last_sp` is the stack pointer of the last.
enum hp_unwind_end hp_unwind(const struct hp_sample_event *sample,
                             const struct hp_code_lookup *lookup, const struct hp_code_site **sites,
                             size_t *count, uint64_t *last_sp);

// Goes on after the `*count` sites that there are, at a caller whose registers are given.
enum hp_unwind_end hp_unwind_from(const struct hp_sample_event *sample,
                                  const struct hp_registers *first,
                                  const struct hp_code_lookup *lookup,
                                  const struct hp_code_site **sites, size_t *count,
                                  uint64_t *last_sp);

#endif
