#include "symbolize/index/symbol_table.h"

#include "base/text.h"

enum {
    FEWEST_CACHED = 2000
};

// The cache's entry is this, then the ranges, then the entries.
struct counts {
    uint64_t ranges, entries;
};

const char *hp_symbol_table_name(const struct hp_symbol_table *table,
                                 const struct hp_symbol_entry *entry)
{
    const Elf_Data *names = table->sources[entry->source != 0].names;
    return names && entry->name < names->d_size ? (const char *)names->d_buf + entry->name : "";
}

static bool add_source(struct hp_symbol_table *table, const struct hp_elf_files *files, Elf *elf,
                       const char *section_name)
{
    GElf_Shdr header;
    Elf_Scn *section = hp_elf_section(elf, section_name, &header);
    Elf_Data *symbols = elf_getdata(section, NULL);
    Elf_Data *names = symbols ? elf_getdata(elf_getscn(elf, header.sh_link), NULL) : NULL;
    if (!names || !names->d_buf || !names->d_size ||
        ((const char *)names->d_buf)[names->d_size - 1]) {
        table->damaged |= section != NULL;
        return false;
    }
    table->sources[table->source_count++] = (struct hp_symbol_source){
        elf, symbols, names, .is_complete = header.sh_type == SHT_SYMTAB && elf != files->mini};
    return true;
}

static void add_symbol(struct hp_symbol_table *table, const struct hp_binary *binary, size_t from,
                       const GElf_Sym *symbol)
{
    const struct hp_symbol_source *source = &table->sources[from];
    int type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
        symbol->st_shndx == SHN_UNDEF || !symbol->st_name ||
        symbol->st_name >= source->names->d_size ||
        !hp_binary_has_code_at(binary, symbol->st_value))
        return;
    uint64_t end = symbol->st_value + symbol->st_size;
    if (!symbol->st_size) {
        GElf_Shdr section;
        if (!source->is_complete ||
            !gelf_getshdr(elf_getscn(source->elf, symbol->st_shndx), &section) ||
            !(section.sh_flags & SHF_EXECINSTR))
            return;
        end = section.sh_addr + section.sh_size;
    }
    size_t index = HP_PUSH(table->entries, {symbol->st_name, .source = from,
                                            .binding = GELF_ST_BIND(symbol->st_info), .type = type,
                                            .sized = symbol->st_size != 0});
    HP_PUSH(table->ranges, {symbol->st_value, end, index});
}

// Of several names for one address, the one a programmer would write: `malloc`, not
// `__libc_malloc`.
static bool is_better_alias(const struct hp_symbol_table *table, const struct hp_symbol_entry *a,
                            const struct hp_symbol_entry *b)
{
    const char *a_name = hp_symbol_table_name(table, a), *b_name = hp_symbol_table_name(table, b);
    if (a->sized != b->sized)
        return a->sized;
    // Without its prefix, a vDSO function would look like libc's wrapper calling itself.
    if (hp_starts_with(a_name, "__vdso_") != hp_starts_with(b_name, "__vdso_"))
        return hp_starts_with(a_name, "__vdso_");
    if ((a->binding == STB_LOCAL) != (b->binding == STB_LOCAL))
        return b->binding == STB_LOCAL;
    if ((a->type == STT_NOTYPE) != (b->type == STT_NOTYPE))
        return b->type == STT_NOTYPE;
    size_t a_underscores = strspn(a_name, "_"), b_underscores = strspn(b_name, "_");
    if (a_underscores != b_underscores)
        return a_underscores < b_underscores;
    return strlen(a_name) < strlen(b_name);
}

static void index_by_address(struct hp_symbol_table *table)
{
    hp_ranges_sort(&table->ranges);
    size_t kept = 0;
    HP_EACH (range, table->ranges) {
        struct hp_range *last = kept ? &table->ranges.items[kept - 1] : NULL;
        struct hp_symbol_entry *entry = &table->entries.items[range->value];
        if (last && last->start == range->start) {
            struct hp_symbol_entry *best = &table->entries.items[last->value];
            if (is_better_alias(table, entry, best)) {
                entry->next_alias = last->value + 1;
                *last = *range;
            } else if (entry != best) {
                entry->next_alias = best->next_alias;
                best->next_alias = range->value + 1;
            }
        } else if (entry->sized || !last || !table->entries.items[last->value].sized ||
                   range->start >= last->end) {
            table->ranges.items[kept++] = *range;
        }
    }
    table->ranges.count = kept;
}

static size_t most_symbols(const struct hp_symbol_table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < table->source_count; i++)
        count += table->sources[i].symbols->d_size / sizeof(Elf32_Sym);
    return count;
}

static void read_sources(struct hp_symbol_table *table, const struct hp_binary *binary)
{
    HP_RESERVE(table->ranges, most_symbols(table));
    HP_RESERVE(table->entries, most_symbols(table));
    GElf_Sym symbol;
    for (size_t from = 0; from < table->source_count; from++)
        for (int i = 0; gelf_getsym(table->sources[from].symbols, i, &symbol); i++)
            add_symbol(table, binary, from, &symbol);
    index_by_address(table);
}

static bool load(struct hp_symbol_table *table)
{
    struct hp_cursor bytes = hp_cache_entry_load(&table->cached);
    const struct counts *counts = hp_take(&bytes, sizeof(*counts));
    if (!counts)
        return false;
    const void *ranges = hp_take_array(&bytes, counts->ranges, sizeof(*table->ranges.items));
    const void *entries = hp_take_array(&bytes, counts->entries, sizeof(*table->entries.items));
    if (bytes.overrun)
        return false;
    table->ranges = (hp_ranges){(void *)ranges, .count = counts->ranges};
    table->entries.items = (void *)entries;
    table->entries.count = counts->entries;
    return table->is_mapped = true;
}

static void save(const struct hp_symbol_table *table)
{
    struct counts counts = {table->ranges.count, table->entries.count};
    const struct iovec parts[] = {
        {&counts, sizeof(counts)},
        {table->ranges.items, counts.ranges * sizeof(*table->ranges.items)},
        {table->entries.items, counts.entries * sizeof(*table->entries.items)}};
    hp_cache_entry_save(&table->cached, parts, HP_COUNT(parts));
}

void hp_symbol_table_init(struct hp_symbol_table *table, struct hp_elf_files *files)
{
    *table = (struct hp_symbol_table){0};
    if (!add_source(table, files, files->main, ".symtab") &&
        !add_source(table, files, hp_elf_files_debug(files), ".symtab")) {
        add_source(table, files, files->main, ".dynsym");
        add_source(table, files, hp_elf_files_mini(files), ".symtab");
    }
    if (!hp_binary_unchanged(files->binary))
        return;
    if (most_symbols(table) >= FEWEST_CACHED && !table->damaged) {
        hp_cache_entry_init(&table->cached, files->binary, "symbols");
        hp_cache_entry_depend(&table->cached, hp_elf_files_fd(files, table->sources[0].elf),
                              hp_elf_files_status(files, table->sources[0].elf));
    }
    if (load(table))
        return;
    read_sources(table, files->binary);
    save(table);
}

void hp_symbol_table_extend(struct hp_symbol_table *table, const hp_ranges *more)
{
    if (most_symbols(table) >= FEWEST_CACHED)
        return;
    HP_EACH (range, *more)
        HP_PUSH(table->ranges, *range);
    index_by_address(table);
}

void hp_symbol_table_deinit(struct hp_symbol_table *table)
{
    if (!table->is_mapped) {
        free(table->ranges.items);
        free(table->entries.items);
    }
    hp_cache_entry_deinit(&table->cached);
}
