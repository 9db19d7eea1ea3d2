// The cache of code addresses: one lookup gives a frame's unwind rule and its location in the
// profile. A new location is sent off to be named.
#ifndef HP_SYMBOLIZE_SITES_H
#define HP_SYMBOLIZE_SITES_H

#include "symbolize/held_files.h"
#include "symbolize/unwind.h"

struct hp_sites {
    struct hp_modules *modules;
    struct hp_map by_offset;
    struct hp_map locations; // those that are not in their module's index
    HP_VEC(struct hp_skipped_sites { const struct hp_code_site *unknown, *owner; }) skipped;
    struct hp_map skipped_index; // by the two sites that they lie between
    struct hp_arena arena;
    HP_VEC(struct hp_cached_site *) all;
    uint64_t round; // JIT maps are read once per round
    bool has_generated_code;
};

void hp_sites_init(struct hp_sites *sites, struct hp_modules *modules);
void hp_sites_deinit(struct hp_sites *sites);

// `offset` is as hp_tasks_resolve() gives it, or a kernel address. The site lives as long as
// `sites`.
const struct hp_code_site *hp_sites_find(struct hp_sites *sites, struct hp_code_module *module,
                                         uint64_t offset, bool is_return_address);

// No two ELF addresses below 4 GB have the same, so a module's index of them needs no keys.
static inline uint32_t hp_sites_hash(uint32_t elf_vaddr)
{
    uint32_t mixed = elf_vaddr * 0x9e3779b1;
    return mixed ^ mixed >> 15;
}

uint32_t hp_sites_locate_anew(struct hp_sites *sites, struct hp_code_module *module,
                              uint64_t elf_vaddr);

// The location alone, of an ELF address in a module with a binary.
static inline uint32_t hp_sites_locate(struct hp_sites *sites, uint32_t module, uint64_t elf_vaddr)
{
    struct hp_code_module *owner = sites->modules->all.items[module];
    uint32_t known = HP_HASH_FIND(&owner->locations, hp_sites_hash(elf_vaddr), unused, (void)unused,
                                  elf_vaddr <= UINT32_MAX);
    return known ? known - 1 : hp_sites_locate_anew(sites, owner, elf_vaddr);
}

static inline void hp_sites_prefetch(const struct hp_sites *sites, uint32_t module,
                                     uint64_t elf_vaddr)
{
    hp_hash_prefetch(&sites->modules->all.items[module]->locations, hp_sites_hash(elf_vaddr));
}

// The check of struct hp_code_lookup.
bool hp_sites_confirm(struct hp_sites *sites, const struct hp_code_site *callee,
                      const struct hp_code_site *caller);

bool hp_sites_share_function(struct hp_sites *sites, const struct hp_code_site *a,
                             const struct hp_code_site *b);

// A chain of frame pointers goes from a function without a frame straight to its caller's caller,
// `next`. Gives what is known to lie between, innermost first, and returns how many sites that is.
size_t hp_sites_skipped(struct hp_sites *sites, const struct hp_code_site *callee,
                        const struct hp_code_site *next, const struct hp_code_site *out[2]);

// How surely a return address is that of a call to the function of `callee`.
enum hp_call_fit {
    HP_CALL_NONE,
    HP_CALL_ELSEWHERE, // which may have gone on by a tail call
    HP_CALL_INDIRECT,  // or through a stub
    HP_CALL_DIRECT,
};

enum hp_call_fit hp_sites_call_fit(struct hp_sites *sites, const struct hp_code_site *caller,
                                   const struct hp_code_site *callee);

struct hp_frame_size {
    uint32_t least_bytes; // from the stack pointer to the return address
    bool varies;
};

struct hp_frame_size hp_sites_frame_size(struct hp_sites *sites, const struct hp_code_site *site);

// Whether a chain of frame pointers that ends here is whole.
bool hp_sites_begins_stack(struct hp_sites *sites, const struct hp_code_site *site);

// Whether a thread with these registers, whose innermost frame is `site`, has just been born. It is
// in the function that its parent called, but on a stack of its own.
bool hp_sites_is_newborn(struct hp_sites *sites, const struct hp_code_site *site,
                         const struct hp_registers *registers);

// Notes that a stack was cut at the site, as evidence for advice.
void hp_sites_count_cut(const struct hp_code_site *site, bool by_chain);

void hp_sites_end_round(struct hp_sites *sites);

// Gives every location of the profile its frames.
void hp_sites_finish(struct hp_sites *sites);

#endif
