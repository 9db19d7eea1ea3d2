// One thread's libelf handles on a binary and on the debug files that belong to it.
#ifndef HP_SYMBOLIZE_ELF_FILES_H
#define HP_SYMBOLIZE_ELF_FILES_H

#include "symbolize/debug_file.h"

struct hp_elf_files {
    const struct hp_binary *binary;
    Elf *main;                  // NULL if it cannot be read
    GElf_Shdr stub_sections[4]; // the PLTs, the lazy one first; empty where there is none
    bool may_fetch;             // set it only on a thread that can wait for the network
    struct hp_debug_file debug; // once hp_elf_files_debug() has looked

    // The rest is private.
    Elf *mini;
    void *mini_image;
    bool looked_for_debug;
};

HP_NEVER_NULL struct hp_elf_files *hp_elf_files_create(const struct hp_binary *binary);
void hp_elf_files_destroy(struct hp_elf_files *files);

// The separate debug file, found by build id or .gnu_debuglink and verified; or NULL.
Elf *hp_elf_files_debug(struct hp_elf_files *files);

// The MiniDebugInfo image in .gnu_debugdata, or NULL.
Elf *hp_elf_files_mini(struct hp_elf_files *files);

// Whichever of the binary and its debug file has DWARF section ".debug_<suffix>"; or NULL.
Elf *hp_elf_files_with_dwarf(struct hp_elf_files *files, const char *suffix);

// The descriptor behind a handle, and the file's state when it was vouched for.
static inline int hp_elf_files_fd(const struct hp_elf_files *files, const Elf *elf)
{
    return elf == files->debug.elf ? files->debug.fd : files->binary->fd;
}

static inline const struct stat *hp_elf_files_status(const struct hp_elf_files *files,
                                                     const Elf *elf)
{
    return elf == files->debug.elf ? &files->debug.status : &files->binary->status;
}

#endif
