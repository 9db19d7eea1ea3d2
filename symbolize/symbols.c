#include "symbolize/symbols.h"

#include "base/cursor.h"
#include "base/map.h"
#include "base/text.h"
#include "symbolize/code_walk.h"
#include "symbolize/index/extents.h"
#include "symbolize/index/symbol_table.h"
#include "symbolize/plt.h"

enum {
    NEIGHBOURHOOD_BYTES = 32 << 10, // where the callers of a local routine are looked for
    MOST_TWINS = 1000
};

struct hp_symbols {
    struct hp_elf_files *files;
    struct hp_symbol_table table;
    struct hp_map
        routines; // of the labels that are known: the range that each is part of, plus one
    struct hp_unwind_ranges *unwind_ranges; // made on first use
    struct hp_memo *extents;
    struct hp_range found; // by the last lookup there
    bool damaged;
};

static const char *name_of(const struct hp_symbols *symbols, const struct hp_symbol_entry *entry)
{
    return hp_symbol_table_name(&symbols->table, entry);
}

static const char *name_at(const struct hp_symbols *symbols, const struct hp_range *range)
{
    return name_of(symbols, &symbols->table.entries.items[range->value]);
}

static const struct hp_range *unwind_range_at(struct hp_symbols *symbols, uint64_t elf_vaddr)
{
    if (!symbols->unwind_ranges) {
        symbols->unwind_ranges = hp_unwind_ranges_create(symbols->files->main);
        if (!hp_binary_unchanged(symbols->files->binary)) {
            hp_unwind_ranges_destroy(symbols->unwind_ranges);
            symbols->unwind_ranges = hp_unwind_ranges_create(NULL);
        }
    }
    return hp_extent_at(&symbols->extents, symbols->files->binary, symbols->unwind_ranges,
                        elf_vaddr, &symbols->found)
               ? &symbols->found
               : NULL;
}

// The vDSO exports some functions as a single jump to a body that has no symbol.
static void name_vdso_bodies(struct hp_symbols *symbols)
{
    enum {
        JUMP = 0xe9,
        JUMP_BYTES = 5,
        LONGEST_THUNK = 9
    };
    HP_AUTO_VEC hp_ranges bodies = {0};
    HP_EACH (range, symbols->table.ranges) {
        uint8_t code[JUMP_BYTES];
        hp_binary_read_code(symbols->files->binary, range->end - JUMP_BYTES, code, sizeof(code));
        struct hp_cursor jump = hp_cursor_over(code, sizeof(code));
        if (range->end - range->start > LONGEST_THUNK || hp_take_u8(&jump) != JUMP)
            continue;
        const struct hp_range *body =
            unwind_range_at(symbols, range->end + (int32_t)hp_take_u32(&jump));
        if (body && !hp_ranges_find(&symbols->table.ranges, body->start))
            HP_PUSH(bodies, {body->start, body->end, range->value});
    }
    hp_symbol_table_extend(&symbols->table, &bodies);
}

struct hp_symbols *hp_symbols_create(struct hp_elf_files *files)
{
    struct hp_symbols *symbols = HP_NEW(struct hp_symbols);
    symbols->files = files;
    GElf_Ehdr header;
    GElf_Shdr text;
    symbols->damaged = !gelf_getehdr(files->main, &header) ||
                       (header.e_shoff && !hp_elf_section(files->main, ".text", &text));

    hp_symbol_table_init(&symbols->table, files);
    if (hp_equal(files->binary->path, "[vdso]"))
        name_vdso_bodies(symbols);
    return symbols;
}

void hp_symbols_destroy(struct hp_symbols *symbols)
{
    if (!symbols)
        return;
    hp_symbol_table_deinit(&symbols->table);
    hp_map_deinit(&symbols->routines);
    hp_memo_destroy(symbols->extents);
    hp_unwind_ranges_destroy(symbols->unwind_ranges);
    free(symbols);
}

static bool find_stub(struct hp_symbols *symbols, uint64_t elf_vaddr, struct hp_symbol *out)
{
    struct hp_plt_stub stub;
    if (!hp_plt_find(symbols->files, elf_vaddr, &stub))
        return false;
    uint64_t resolver;
    const char *name = hp_plt_target(symbols->files, &stub, &resolver);
    const struct hp_range *ifunc =
        resolver ? hp_ranges_find(&symbols->table.ranges, resolver) : NULL;
    if (ifunc)
        name = name_at(symbols, ifunc);
    *out = (struct hp_symbol){stub.start, hp_binary_unchanged(symbols->files->binary) ? name : NULL,
                              true, stub.end};
    return true;
}

static const struct hp_symbol_entry *entry_of(const struct hp_symbols *symbols, size_t range)
{
    return &symbols->table.entries.items[symbols->table.ranges.items[range].value];
}

static bool is_label(const struct hp_symbol_entry *entry)
{
    return !entry->sized && entry->type == STT_NOTYPE && entry->binding == STB_LOCAL;
}

// NASM spells a local label `routine.label`. Other assemblers leave nothing to tell a label from a
// local routine, except that the code before it leads there and nothing calls it.
static bool is_part_of(const struct hp_symbols *symbols, size_t label, size_t routine)
{
    const struct hp_binary *binary = symbols->files->binary;
    struct hp_range code = symbols->table.ranges.items[routine];
    uint64_t at = symbols->table.ranges.items[label].start, caller;
    if (at >= code.end)
        return false;
    if (strchr(name_of(symbols, entry_of(symbols, label)), '.'))
        return true;
    struct hp_range around = {at - HP_MIN(at, NEIGHBOURHOOD_BYTES), at + NEIGHBOURHOOD_BYTES, 0};
    HP_EACH (segment, binary->code)
        if (segment->start + segment->value <= at)
            around.start = HP_MAX(around.start, segment->start + segment->value);
    struct hp_unwind_rule unused;
    return hp_walk_from_start(binary, code, at, &unused) &&
           !hp_binary_find_calls(binary, around, at, &caller);
}

static const struct hp_range *routine_of(struct hp_symbols *symbols, const struct hp_range *range)
{
    size_t wanted = range - symbols->table.ranges.items, known = wanted;
    while (known && is_label(entry_of(symbols, known)) && !hp_map_get(&symbols->routines, known, 0))
        known--;
    size_t routine = hp_map_get(&symbols->routines, known, 0);
    routine = routine ? routine - 1 : known;
    for (size_t label = known + 1; label <= wanted; label++) {
        routine = is_part_of(symbols, label, routine) ? routine : label;
        hp_map_put(&symbols->routines, label, 0, routine + 1);
    }
    return &symbols->table.ranges.items[routine];
}

bool hp_symbols_find(struct hp_symbols *symbols, uint64_t elf_vaddr, struct hp_symbol *out)
{
    const struct hp_range *range = hp_ranges_find(&symbols->table.ranges, elf_vaddr);
    if (!range || !symbols->table.entries.items[range->value].sized) {
        const struct hp_range *extent = unwind_range_at(symbols, elf_vaddr);
        // A signal trampoline's unwind range starts a byte early.
        if (!range || (extent && extent->start > range->start)) {
            *out = (struct hp_symbol){.start = extent ? extent->start : 0,
                                      .end = extent ? extent->end : 0};
            return find_stub(symbols, elf_vaddr, out) || extent;
        }
    }
    range = routine_of(symbols, range);
    *out = (struct hp_symbol){
        .start = range->start, .end = range->end, .name = name_at(symbols, range)};
    return true;
}

static bool is_mangled(const char *name)
{
    return hp_starts_with(name, "_Z") || hp_starts_with(name, "_R");
}

// A C library gives a function further names that are weak, versioned or reserved.
static bool is_alias(const struct hp_symbol_entry *entry, const char *name)
{
    return !is_mangled(name) && (entry->binding == STB_WEAK || *name == '_' || strchr(name, '@'));
}

hp_symbol_names hp_symbols_twins(const struct hp_symbols *symbols, const struct hp_symbol *symbol)
{
    hp_symbol_names names = {0};
    const struct hp_range *range = hp_ranges_find(&symbols->table.ranges, symbol->start);
    if (!range || symbol->is_stub || !symbols->table.entries.items[range->value].next_alias)
        return names;
    for (size_t next = range->value + 1; next && names.count < MOST_TWINS;) {
        const struct hp_symbol_entry *entry = &symbols->table.entries.items[next - 1];
        next = entry->next_alias;
        if (entry->type != STT_FUNC || !entry->sized)
            continue;
        if (is_alias(entry, name_of(symbols, entry))) {
            names.count = 0;
            break;
        }
        HP_PUSH(names, name_of(symbols, entry));
    }
    return names;
}

bool hp_symbols_damaged(const struct hp_symbols *symbols)
{
    return symbols->damaged || symbols->table.damaged;
}
