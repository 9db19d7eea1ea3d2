#include "symbolize/binary_names.h"

#include <inttypes.h>

#include "base/files.h"
#include "symbolize/demangle.h"
#include "symbolize/dwarf/sections.h"
#include "symbolize/dwarf_index.h"
#include "symbolize/dwarf_names.h"
#include "symbolize/symbols.h"

enum key_kind {
    KEY_SYMBOL,
    KEY_DWARF
};

struct binary_names {
    struct hp_name_source source;
    const struct hp_binary *binary;
    struct hp_elf_files *files;
    struct hp_symbols *symbols;
    struct hp_dwarf_sections sections;
    Dwarf *dwarf;
    struct hp_dwarf_index *index;
    struct hp_dwarf_names dwarf_names;
    struct hp_map functions; // to an index in the names, plus one
};

static void load(struct binary_names *self, struct hp_names *names)
{
    self->files = hp_elf_files_create(self->binary);
    self->symbols = hp_symbols_create(self->files);
    self->dwarf_names.strings = &names->strings;
    Elf *elf = hp_elf_files_with_dwarf(self->files, "info");
    self->sections = hp_dwarf_sections_prepare(elf);
    self->dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    bool unchanged = hp_binary_unchanged(self->binary);
    if (self->dwarf && unchanged)
        self->index = hp_dwarf_index_create(self->dwarf, self->binary);
    names->gap = !unchanged                          ? HP_GAP_FILE_GONE
                 : hp_symbols_damaged(self->symbols) ? HP_GAP_FILE_CORRUPT
                                                     : HP_GAP_STRIPPED;
}

static uint32_t remember(struct binary_names *self, struct hp_names *names, enum key_kind kind,
                         uint64_t key, struct hp_function function)
{
    uint32_t index = HP_PUSH(names->functions, function);
    hp_map_put(&self->functions, kind, key, index + 1);
    return index;
}

static uint32_t dwarf_function(struct binary_names *self, struct hp_names *names, Dwarf_Die *unit,
                               Dwarf_Die *die)
{
    uint64_t key = hp_dwarf_function_key(die), known = hp_map_get(&self->functions, KEY_DWARF, key);
    if (known)
        return known - 1;
    struct hp_function function = hp_dwarf_function(&self->dwarf_names, unit, die, true);
    function.unnamed = !function.name;
    function.name = function.name ? function.name : "[unnamed function]";
    return remember(self, names, KEY_DWARF, key, function);
}

// `die` may be NULL.
static uint32_t symbol_function(struct binary_names *self, struct hp_names *names,
                                const struct hp_symbol *symbol, Dwarf_Die *unit, Dwarf_Die *die)
{
    uint64_t known = hp_map_get(&self->functions, KEY_SYMBOL, symbol->start);
    if (known)
        return known - 1;
    struct hp_function function =
        die ? hp_dwarf_function(&self->dwarf_names, unit, die, false) : (struct hp_function){0};
    struct hp_demangled demangled =
        symbol->name ? hp_demangle(&names->strings, symbol->name) : (struct hp_demangled){0};
    if (symbol->name && !symbol->is_stub) {
        function.name = demangled.name;
        function.signature = demangled.signature;
    } else {
        HP_AUTO_FREE char *name =
            symbol->name
                ? hp_format("%s@plt", demangled.name)
                : hp_format("%s+0x%" PRIx64, hp_basename(self->binary->path), symbol->start);
        function.name = hp_intern(&names->strings, name);
        function.unnamed = !symbol->name;
    }
    return remember(self, names, KEY_SYMBOL, symbol->start, function);
}

static void name(struct hp_name_source *source, uint64_t address, struct hp_names *names)
{
    struct binary_names *self = (struct binary_names *)source;
    if (!self->files)
        load(self, names);
    struct hp_symbol symbol;
    bool has_symbol = hp_symbols_find(self->symbols, address, &symbol);
    struct hp_dwarf_position *position = self->index && !(has_symbol && symbol.is_stub)
                                             ? hp_dwarf_index_find(self->index, address)
                                             : NULL;
    Dwarf_Die *unit = position ? &position->unit : NULL, *outermost = NULL;
    struct hp_frame frame = position ? hp_dwarf_line_at(&self->dwarf_names, unit, address)
                                     : (struct hp_frame){.file = ""};

    for (size_t i = 0; position && i < position->scopes.count; i++) {
        outermost = &position->scopes.items[i];
        if (i + 1 == position->scopes.count)
            break;
        frame.function = dwarf_function(self, names, unit, outermost);
        struct hp_frame call = hp_dwarf_call_site(&self->dwarf_names, unit, outermost);
        // gcc splits a function in two and inlines one part back: a call from its own first line.
        if (call.line == names->functions.items[frame.function].line &&
            hp_dwarf_function_key(outermost) == hp_dwarf_function_key(outermost + 1))
            continue;
        HP_PUSH(names->frames, frame);
        frame = call;
    }
    // The symbol table has the public name, where DWARF often has an internal alias.
    if (outermost && !(has_symbol && symbol.name))
        frame.function = dwarf_function(self, names, unit, outermost);
    else if (has_symbol)
        frame.function = symbol_function(self, names, &symbol, unit, outermost);
    else
        return;
    HP_PUSH(names->frames, frame);
}

static void destroy(struct hp_name_source *source)
{
    struct binary_names *self = (struct binary_names *)source;
    hp_dwarf_index_destroy(self->index);
    dwarf_end(self->dwarf);
    hp_symbols_destroy(self->symbols);
    hp_elf_files_destroy(self->files);
    hp_dwarf_sections_deinit(&self->sections);
    hp_map_deinit(&self->dwarf_names.paths);
    hp_map_deinit(&self->functions);
    free(self);
}

struct hp_name_source *hp_binary_names_create(const struct hp_binary *binary)
{
    struct binary_names *self = HP_NEW(struct binary_names);
    self->source = (struct hp_name_source){name, destroy};
    self->binary = binary;
    return &self->source;
}
