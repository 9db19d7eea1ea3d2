#include "symbolize/symbols.h"

#include "base/cursor.h"
#include "base/text.h"
#include "symbolize/code_walk.h"
#include "symbolize/plt.h"
#include "symbolize/unwind_ranges.h"

enum {
    NEIGHBOURHOOD_BYTES = 32 << 10, // where the callers of a local routine are looked for
    MOST_TWINS = 1000
};

struct entry {
    const char *name;
    uint32_t next_alias; // another name for the same address, plus one
    uint32_t routine;    // of a label, once known: the range that it is part of, plus one
    uint8_t binding, type;
    bool sized; // assembly labels have no size, and reach to the next symbol
};

struct hp_symbols {
    struct hp_elf_files *files;
    hp_ranges ranges; // the value indexes `entries`
    HP_VEC(struct entry) entries;
    struct hp_unwind_ranges *unwind_ranges; // made on first use
    struct hp_cfi_program found;            // by the last lookup there
    bool damaged;
};

static void add_symbol(struct hp_symbols *symbols, Elf *elf, const GElf_Sym *symbol,
                       const char *name, bool table_is_complete)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
        symbol->st_shndx == SHN_UNDEF || !symbol->st_name ||
        !hp_binary_has_code_at(symbols->files->binary, symbol->st_value))
        return;
    uint64_t end = symbol->st_value + symbol->st_size;
    if (!symbol->st_size) {
        GElf_Shdr section;
        if (!table_is_complete || !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
            !(section.sh_flags & SHF_EXECINSTR))
            return;
        end = section.sh_addr + section.sh_size;
    }
    size_t index = HP_PUSH(symbols->entries, {name, .binding = GELF_ST_BIND(symbol->st_info),
                                              .type = type, .sized = symbol->st_size});
    HP_PUSH(symbols->ranges, {symbol->st_value, end, index});
}

static bool add_table(struct hp_symbols *symbols, Elf *elf, const char *section_name)
{
    GElf_Shdr header;
    Elf_Scn *section = hp_elf_section(elf, section_name, &header);
    Elf_Data *table = elf_getdata(section, NULL);
    Elf_Data *names = table ? elf_getdata(elf_getscn(elf, header.sh_link), NULL) : NULL;
    if (!names || !names->d_buf || !names->d_size ||
        ((const char *)names->d_buf)[names->d_size - 1]) {
        symbols->damaged |= section != NULL;
        return false;
    }
    bool is_complete = header.sh_type == SHT_SYMTAB && elf != symbols->files->mini;
    size_t room = symbols->ranges.count + table->d_size / sizeof(Elf32_Sym);
    HP_RESERVE(symbols->ranges, room);
    HP_RESERVE(symbols->entries, room);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++)
        if (symbol.st_name < names->d_size)
            add_symbol(symbols, elf, &symbol, (const char *)names->d_buf + symbol.st_name,
                       is_complete);
    return true;
}

// Of several names for one address, the one a programmer would write: `malloc`, not
// `__libc_malloc`.
static bool is_better_alias(const struct entry *a, const struct entry *b)
{
    if (a->sized != b->sized)
        return a->sized;
    // Without its prefix, a vDSO function would look like libc's wrapper calling itself.
    if (hp_starts_with(a->name, "__vdso_") != hp_starts_with(b->name, "__vdso_"))
        return hp_starts_with(a->name, "__vdso_");
    if ((a->binding == STB_LOCAL) != (b->binding == STB_LOCAL))
        return b->binding == STB_LOCAL;
    if ((a->type == STT_NOTYPE) != (b->type == STT_NOTYPE))
        return b->type == STT_NOTYPE;
    size_t a_underscores = strspn(a->name, "_"), b_underscores = strspn(b->name, "_");
    if (a_underscores != b_underscores)
        return a_underscores < b_underscores;
    return strlen(a->name) < strlen(b->name);
}

static void index_by_address(struct hp_symbols *symbols)
{
    hp_ranges_sort(&symbols->ranges);
    size_t kept = 0;
    HP_EACH (range, symbols->ranges) {
        struct hp_range *last = kept ? &symbols->ranges.items[kept - 1] : NULL;
        struct entry *entry = &symbols->entries.items[range->value];
        if (last && last->start == range->start) {
            struct entry *best = &symbols->entries.items[last->value];
            if (is_better_alias(entry, best)) {
                entry->next_alias = last->value + 1;
                *last = *range;
            } else if (entry != best) {
                entry->next_alias = best->next_alias;
                best->next_alias = range->value + 1;
            }
        } else if (entry->sized || !last || !symbols->entries.items[last->value].sized ||
                   range->start >= last->end) {
            symbols->ranges.items[kept++] = *range;
        }
    }
    symbols->ranges.count = kept;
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
    return hp_unwind_ranges_find(symbols->unwind_ranges, elf_vaddr, &symbols->found)
               ? &symbols->found.extent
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
    HP_EACH (range, symbols->ranges) {
        uint8_t code[JUMP_BYTES];
        hp_binary_read_code(symbols->files->binary, range->end - JUMP_BYTES, code, sizeof(code));
        struct hp_cursor jump = hp_cursor_over(code, sizeof(code));
        if (range->end - range->start > LONGEST_THUNK || hp_take_u8(&jump) != JUMP)
            continue;
        const struct hp_range *body =
            unwind_range_at(symbols, range->end + (int32_t)hp_take_u32(&jump));
        if (body && !hp_ranges_find(&symbols->ranges, body->start))
            HP_PUSH(bodies, {body->start, body->end, range->value});
    }
    HP_EACH (body, bodies)
        HP_PUSH(symbols->ranges, *body);
    index_by_address(symbols);
}

struct hp_symbols *hp_symbols_create(struct hp_elf_files *files)
{
    struct hp_symbols *symbols = HP_NEW(struct hp_symbols);
    symbols->files = files;
    GElf_Ehdr header;
    GElf_Shdr text;
    symbols->damaged = !gelf_getehdr(files->main, &header) ||
                       (header.e_shoff && !hp_elf_section(files->main, ".text", &text));

    if (!add_table(symbols, files->main, ".symtab") &&
        !add_table(symbols, hp_elf_files_debug(files), ".symtab")) {
        add_table(symbols, files->main, ".dynsym");
        add_table(symbols, hp_elf_files_mini(files), ".symtab");
    }
    if (!hp_binary_unchanged(files->binary))
        symbols->ranges.count = 0;
    index_by_address(symbols);
    if (hp_equal(files->binary->path, "[vdso]"))
        name_vdso_bodies(symbols);
    return symbols;
}

void hp_symbols_destroy(struct hp_symbols *symbols)
{
    if (!symbols)
        return;
    free(symbols->ranges.items);
    free(symbols->entries.items);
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
    const struct hp_range *ifunc = resolver ? hp_ranges_find(&symbols->ranges, resolver) : NULL;
    if (ifunc)
        name = symbols->entries.items[ifunc->value].name;
    *out = (struct hp_symbol){stub.start, hp_binary_unchanged(symbols->files->binary) ? name : NULL,
                              true, stub.end};
    return true;
}

static struct entry *entry_of(const struct hp_symbols *symbols, size_t range)
{
    return &symbols->entries.items[symbols->ranges.items[range].value];
}

static bool is_label(const struct entry *entry)
{
    return !entry->sized && entry->type == STT_NOTYPE && entry->binding == STB_LOCAL;
}

// NASM spells a local label `routine.label`. Other assemblers leave nothing to tell a label from a
// local routine, except that the code before it leads there and nothing calls it.
static bool is_part_of(const struct hp_symbols *symbols, size_t label, size_t routine)
{
    const struct hp_binary *binary = symbols->files->binary;
    struct hp_range code = symbols->ranges.items[routine];
    uint64_t at = symbols->ranges.items[label].start, caller;
    if (at >= code.end)
        return false;
    if (strchr(entry_of(symbols, label)->name, '.'))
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
    size_t wanted = range - symbols->ranges.items, known = wanted;
    while (known && is_label(entry_of(symbols, known)) && !entry_of(symbols, known)->routine)
        known--;
    size_t routine =
        entry_of(symbols, known)->routine ? entry_of(symbols, known)->routine - 1 : known;
    for (size_t label = known + 1; label <= wanted; label++) {
        routine = is_part_of(symbols, label, routine) ? routine : label;
        entry_of(symbols, label)->routine = routine + 1;
    }
    return &symbols->ranges.items[routine];
}

bool hp_symbols_find(struct hp_symbols *symbols, uint64_t elf_vaddr, struct hp_symbol *out)
{
    const struct hp_range *range = hp_ranges_find(&symbols->ranges, elf_vaddr);
    if (!range || !symbols->entries.items[range->value].sized) {
        const struct hp_range *extent = unwind_range_at(symbols, elf_vaddr);
        // A signal trampoline's unwind range starts a byte early.
        if (!range || (extent && extent->start > range->start)) {
            *out = (struct hp_symbol){.start = extent ? extent->start : 0,
                                      .end = extent ? extent->end : 0};
            return find_stub(symbols, elf_vaddr, out) || extent;
        }
    }
    range = routine_of(symbols, range);
    *out = (struct hp_symbol){.start = range->start,
                              .end = range->end,
                              .name = symbols->entries.items[range->value].name};
    return true;
}

static bool is_mangled(const char *name)
{
    return hp_starts_with(name, "_Z") || hp_starts_with(name, "_R");
}

// A C library gives a function further names that are weak, versioned or reserved.
static bool is_alias(const struct entry *entry)
{
    return !is_mangled(entry->name) &&
           (entry->binding == STB_WEAK || *entry->name == '_' || strchr(entry->name, '@'));
}

hp_symbol_names hp_symbols_twins(const struct hp_symbols *symbols, const struct hp_symbol *symbol)
{
    hp_symbol_names names = {0};
    const struct hp_range *range = hp_ranges_find(&symbols->ranges, symbol->start);
    if (!range || symbol->is_stub || !symbols->entries.items[range->value].next_alias)
        return names;
    for (size_t next = range->value + 1; next && names.count < MOST_TWINS;) {
        const struct entry *entry = &symbols->entries.items[next - 1];
        next = entry->next_alias;
        if (entry->type != STT_FUNC || !entry->sized)
            continue;
        if (is_alias(entry)) {
            names.count = 0;
            break;
        }
        HP_PUSH(names, entry->name);
    }
    return names;
}

bool hp_symbols_damaged(const struct hp_symbols *symbols)
{
    return symbols->damaged;
}
