// The DWARF of a binary, from all the files that it is spread over: the binary or its debug file,
// the file that dwz made it share with others, and .dwo files or their package. One thread each.
#ifndef HP_SYMBOLIZE_DWARF_DEBUG_INFO_H
#define HP_SYMBOLIZE_DWARF_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "symbolize/dwarf/package.h"
#include "symbolize/dwarf/unit_cache.h"
#include "symbolize/elf_files.h"

struct hp_dwarf_part {
    struct hp_debug_file file;
    struct hp_dwarf_sections sections;
};

struct hp_debug_info {
    Dwarf *dwarf; // or NULL
    // The first file that was needed and not read, and why.
    enum hp_debug_gap gap;
    enum hp_debug_role gap_role;
    char *gap_path;
    struct hp_unit_cache units;

    // The rest is private.
    struct hp_elf_files *files;
    const char *path; // of the file that `dwarf` reads
    struct hp_dwarf_sections sections;
    struct hp_dwarf_part shared, package;
    Dwarf *shared_dwarf;
    bool looked_for_package;
    HP_VEC(struct hp_unpacked_unit *) unpacked;
};

// `files` must outlive it.
void hp_debug_info_init(struct hp_debug_info *info, struct hp_elf_files *files);
void hp_debug_info_deinit(struct hp_debug_info *info);

// The entry whose children are a unit's functions: its own, unless it is the skeleton of a split
// unit. Ask once for each unit.
Dwarf_Die hp_debug_info_contents(struct hp_debug_info *info, Dwarf_Die unit);

#endif
