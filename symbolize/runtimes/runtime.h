// What a language runtime implements so that its functions appear in stacks, and what it may use
// for that. To add one, give it a folder here and a line in the list in runtimes.c.
//
// All of it runs on the builder's thread, some milliseconds after the sample. Only the sample's
// registers and stack are of that moment; the target's memory has moved on, and is untrusted.
#ifndef HP_SYMBOLIZE_RUNTIMES_RUNTIME_H
#define HP_SYMBOLIZE_RUNTIMES_RUNTIME_H

#include "base/remote.h"
#include "symbolize/runtimes/blanks.h"
#include "symbolize/tasks.h"

// What all runtimes of a profile share.
struct hp_runtime_host {
    struct hp_modules *modules;
    uint64_t round;   // rises as time passes; what was read in this one is fresh
    bool shows_inner; // the user wants the runtime's own native frames too
    bool is_launched; // we started every process, and so may set its runtime's options
    struct hp_blanks blanks;

    // The rest is private.
    struct hp_map chains, by_chain;
    HP_VEC(const struct hp_code_site *) sites;
    struct hp_arena arena;
};

void hp_runtime_host_deinit(struct hp_runtime_host *host);

// A lock of the runtime's own that a thread waits for.
struct hp_runtime_lock {
    const char *name; // static; NULL if there is none
    uint32_t holder;  // the thread that it is taken to have, or 0
};

// The user part of one stack, as native unwinding left it, for a runtime to change.
struct hp_walk {
    const struct hp_event *event;      // a sample or a wait
    const struct hp_code_site **sites; // innermost first, with room for HP_MOST_FRAMES
    struct hp_registers *registers;    // as they were in each of those frames
    size_t count;                      // at least 1, before and after
    enum hp_unwind_end end;
    const struct hp_code_lookup *lookup; // gives the site of a native address
    struct hp_runtime_lock awaited;
};

struct hp_runtime_reader {
    // Asked once about each executable and library of a sampled process; the answer must be cheap
    // where it is no. Returns what all processes with this build of the runtime share, or NULL.
    void *(*recognise)(struct hp_runtime_host *host, struct hp_code_module *module);
    void (*forget)(void *build);

    // For a process that has the file at its ELF addresses plus `bias`. The runtime may not have
    // started yet. `remote` lasts until detach().
    void *(*attach)(void *build, struct hp_remote *remote, uint64_t bias);
    void (*detach)(void *instance);

    // Replaces, inserts or drops sites. Frames that cannot be read are marked, never made up.
    void (*walk)(void *instance, struct hp_walk *walk);

    // May be NULL. Fills the blanks that it can, since the process or the run has ended.
    void (*conclude)(void *instance);
};

// The module in the profile for the functions of a language, such as "[python]".
uint32_t hp_runtime_module(struct hp_runtime_host *host, const char *name, enum hp_runtime runtime);

// The site of a source position and those that it was inlined into, innermost first and at least
// one. Functions come from hp_profile_add_function(), and files are interned in the profile.
HP_NEVER_NULL const struct hp_code_site *hp_runtime_site(struct hp_runtime_host *host,
                                                         const struct hp_frame *frames,
                                                         size_t count, enum hp_doubt doubt);

// A site that stands for frames of a language's `module` that are missing for the reason `doubt`.
HP_NEVER_NULL const struct hp_code_site *hp_runtime_stand_in(struct hp_runtime_host *host,
                                                             uint32_t module, const char *name,
                                                             enum hp_doubt doubt);

static inline const struct hp_location *hp_runtime_location(const struct hp_runtime_host *host,
                                                            const struct hp_code_site *site)
{
    return &host->modules->profile->locations.items[site->location];
}

// Reads a word of the sample's copy of the stack. Returns false outside the copy.
bool hp_walk_read_stack(const struct hp_walk *walk, uint64_t address, uint64_t *value);

// Unwinds native code again, from a caller's `registers`, after frames that only the runtime could
// step over. Appends to the sites and their registers, and sets `end`.
void hp_walk_resume(struct hp_walk *walk, const struct hp_registers *registers);

#endif
