// The DWARF of a binary, from all the files that it is spread over: the binary or its debug file,
// the file that dwz made it share with others, and .dwo files or their package. One thread each.
#ifndef HP_SYMBOLIZE_DWARF_DEBUG_INFO_H
#define HP_SYMBOLIZE_DWARF_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "symbolize/dwarf/package.h"
#include "symbolize/dwarf/sections.h"
#include "symbolize/elf_files.h"

struct hp_dwarf_part {
    struct hp_debug_file file;
    struct hp_dwarf_sections sections;
};

struct hp_debug_info {
    struct hp_elf_files *files;
    Elf *elf; // the binary or its debug file; NULL if neither has DWARF
    int fd;
    struct hp_dwarf_part shared;
    // The first file that was needed and not read, and why.
    enum hp_debug_gap gap;
    enum hp_debug_role gap_role;
    char *gap_path;

    // The rest is private.
    const char *path; // of `elf`
    struct hp_dwarf_sections sections;
    struct hp_dwarf_part package;
    Dwarf *dwarf, *shared_dwarf;
    bool is_open;
    bool looked_for_package;
    HP_VEC(struct hp_unpacked_unit *) unpacked;
};

// Finds the files, and reads no DWARF yet. `files` must outlive it.
void hp_debug_info_init(struct hp_debug_info *info, struct hp_elf_files *files);
void hp_debug_info_deinit(struct hp_debug_info *info);

// How many bytes of DWARF there are to read. Ask before it is opened.
uint64_t hp_debug_info_size(const struct hp_debug_info *info);

// NULL if it cannot be read.
Dwarf *hp_debug_info_open(struct hp_debug_info *info);

// Once it is open: whether all the files that were found could be read, and whether any of them was
// compressed. Split files do not count.
bool hp_debug_info_is_whole(const struct hp_debug_info *info);
bool hp_debug_info_was_inflated(const struct hp_debug_info *info);

// The entry whose children are a unit's functions: its own, unless it is the skeleton of a split
// unit. Ask once for each unit.
Dwarf_Die hp_debug_info_contents(struct hp_debug_info *info, Dwarf_Die unit);

#endif
