// An open ELF file that is known to be the one that was mapped. Once created it is read-only and
// any thread may use it; libelf handles may not be shared, so each user makes its own.
#ifndef HP_SYMBOLIZE_BINARY_H
#define HP_SYMBOLIZE_BINARY_H

#include <gelf.h>
#include <sys/stat.h>

#include "base/ranges.h"
#include "profile/event.h"

struct hp_binary {
    int fd;      // -1 in the outline of a file that was closed
    int root_fd; // the target's root directory if it is not ours; else -1
    char *path;  // as the target saw it
    struct hp_build_id build_id;
    struct stat status;
    uint64_t entry;
    bool is_32_bit;
    _Atomic unsigned sharers; // besides the first owner
    hp_ranges code; // executable segments by file offset; the value is address minus offset
    hp_ranges data; // the other segments, likewise
};

// Opens a regular file without blocking on anything else. A `root_fd` of -1 is our own root.
int hp_open_regular(int root_fd, const char *path);

// Takes `fd`. Returns NULL if the file is not an ELF file with code.
struct hp_binary *hp_binary_create(int fd, const char *path);

// The vDSO of this process, which every 64-bit process on this kernel shares; or NULL.
struct hp_binary *hp_binary_create_vdso(void);

// The vDSO of a running process, read from its memory; or NULL.
struct hp_binary *hp_binary_create_vdso_of(uint32_t pid, const struct hp_map_event *map);

// A copy that holds no descriptors, and from which nothing can be read.
HP_NEVER_NULL struct hp_binary *hp_binary_outline(const struct hp_binary *binary);

// Adds an owner. The file is closed once each has called hp_binary_destroy().
HP_NEVER_NULL struct hp_binary *hp_binary_share(struct hp_binary *binary);

void hp_binary_destroy(struct hp_binary *binary);
HP_DEFINE_CLEANUP(hp_binary, hp_binary_destroy)

// The bytes of an address.
static inline int hp_binary_word(const struct hp_binary *binary)
{
    return binary->is_32_bit ? 4 : 8;
}

// False once the file has been written to. Ask after reading, and discard what was read if so.
bool hp_file_unchanged(int fd, const struct stat *before);
bool hp_binary_unchanged(const struct hp_binary *binary);

bool hp_binary_address(const struct hp_binary *binary, uint64_t file_offset, uint64_t *elf_vaddr);
bool hp_binary_has_code_at(const struct hp_binary *binary, uint64_t elf_vaddr);

// Fills `bytes` with the code at `elf_vaddr`, and with zeros where there is none.
void hp_binary_read_code(const struct hp_binary *binary, uint64_t elf_vaddr, void *bytes,
                         size_t size);

// Counts the direct calls to `target` in a stretch of code, and gives the last one's return
// address.
size_t hp_binary_find_calls(const struct hp_binary *binary, struct hp_range within, uint64_t target,
                            uint64_t *return_vaddr);

// A handle that copies what it reads, so a file that shrinks cannot raise SIGBUS; unless the file
// is a package's, which is replaced and never rewritten. May be NULL.
Elf *hp_elf_begin(int fd);

// A section that has contents, or NULL. `elf` may be NULL.
Elf_Scn *hp_elf_section(Elf *elf, const char *name, GElf_Shdr *header);

struct hp_build_id hp_elf_build_id(Elf *elf);
bool hp_build_id_equal(const struct hp_build_id *a, const struct hp_build_id *b);

#endif
