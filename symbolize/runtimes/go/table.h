// The table of functions that Go 1.18 and later link into every program, and that stripping leaves.
// It is untrusted: whatever does not fit gives no answer. One thread per table.
#ifndef HP_SYMBOLIZE_RUNTIMES_GO_TABLE_H
#define HP_SYMBOLIZE_RUNTIMES_GO_TABLE_H

#include "base/cursor.h"
#include "symbolize/binary.h"

struct hp_go_table;

struct hp_go_function {
    uint64_t start, end;
    const char *name;
    bool is_outermost, sets_stack_pointer; // as the linker marked it
    struct hp_cursor record;
};

// Strings live as long as the table.
struct hp_go_frame {
    const char *name, *file;
    uint32_t line;
    uint32_t first_line; // of the function; 0 if unknown
};

enum {
    HP_GO_MOST_INLINED = 64
};

bool hp_elf_is_go(Elf *elf);

// NULL if the file has no table of a known layout. `elf` may be NULL, and must outlive the table.
struct hp_go_table *hp_go_table_create(Elf *elf);

void hp_go_table_destroy(struct hp_go_table *table);

// `table` may be NULL, here and in hp_go_frames_at().
bool hp_go_function_at(const struct hp_go_table *table, uint64_t elf_vaddr,
                       struct hp_go_function *out);

// How far the stack pointer is below the return address; negative if that is unknown.
int32_t hp_go_frame_bytes(const struct hp_go_table *table, const struct hp_go_function *function,
                          uint64_t elf_vaddr);

// Innermost first. Returns how many there are; 0 outside Go's code.
size_t hp_go_frames_at(struct hp_go_table *table, uint64_t elf_vaddr,
                       struct hp_go_frame out[HP_GO_MOST_INLINED]);

#endif
