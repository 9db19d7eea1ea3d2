#include "symbolize/binary_names.h"

#include <inttypes.h>

#include "base/files.h"
#include "base/system_files.h"
#include "base/text.h"
#include "symbolize/dwarf/debuginfod.h"
#include "symbolize/index/demangled.h"
#include "symbolize/index/dwarf_index.h"
#include "symbolize/runtimes/go/go.h"
#include "symbolize/symbols.h"

enum key_kind {
    KEY_SYMBOL,
    KEY_DWARF,
    KEY_CALLEE
};

struct binary_names {
    struct hp_name_source source;
    struct hp_binary *binary;
    struct hp_elf_files *files;
    struct hp_symbols *symbols;
    struct hp_debug_info info;
    struct hp_dwarf_index *index;
    struct hp_map paths;     // from a record to a string's id, plus one
    struct hp_map functions; // to an index in the names, plus one
    struct hp_memo *demangled;
    struct hp_go_table *go;
    struct hp_map go_functions;
};

// Stripped Rust is known by what its panic handler prints.
static enum hp_runtime language_of(const struct hp_elf_files *files, bool has_symbols)
{
    static const char mark[] = "RUST_BACKTRACE";
    GElf_Shdr header;
    if (hp_elf_is_go(files->main))
        return HP_RUNTIME_GO;
    if (has_symbols || hp_is_system_file(files->binary->path))
        return HP_RUNTIME_NATIVE;
    Elf_Data *constants = elf_rawdata(hp_elf_section(files->main, ".rodata", &header), NULL);
    return constants && constants->d_buf &&
                   memmem(constants->d_buf, constants->d_size, mark, strlen(mark))
               ? HP_RUNTIME_RUST
               : HP_RUNTIME_NATIVE;
}

static void load(struct binary_names *self, struct hp_names *names)
{
    self->files = hp_elf_files_create(self->binary);
    self->files->may_fetch = true;
    self->symbols = hp_symbols_create(self->files);
    hp_debug_info_init(&self->info, self->files);
    GElf_Shdr header;
    bool has_symbols = hp_elf_section(self->files->main, ".symtab", &header) ||
                       hp_elf_section(self->files->debug.elf, ".symtab", &header);
    names->evidence.runtime = language_of(self->files, has_symbols);
    names->evidence.traits = (has_symbols ? HP_TRAIT_SYMBOLS : 0) |
                             (hp_debuginfod_is_wanted() ? HP_TRAIT_DEBUGINFOD : 0);
    self->go = hp_go_table_create(self->files->main);
    bool unchanged = hp_binary_unchanged(self->binary);
    if (!unchanged)
        hp_go_table_destroy(HP_MOVE(self->go));
    if (self->info.elf && unchanged)
        self->index = hp_dwarf_index_create(&self->info);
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

static struct hp_demangled demangle(struct binary_names *self, struct hp_names *names,
                                    const char *symbol)
{
    return hp_demangle_once(&self->demangled, self->binary, &names->strings, symbol);
}

static const char *string_of(const struct binary_names *self, hp_record record)
{
    return hp_record_string(hp_dwarf_index_records(self->index), record);
}

// It leaves `function` 0.
static struct hp_frame frame_at(struct binary_names *self, struct hp_names *names,
                                struct hp_source_line source)
{
    if (!source.file)
        return (struct hp_frame){.file = "", .line = source.line};
    uint64_t known = hp_map_get(&self->paths, source.file, 0);
    if (!known) {
        known = hp_string_id(hp_intern(&names->strings, string_of(self, source.file))) + 1;
        hp_map_put(&self->paths, source.file, 0, known);
    }
    return (struct hp_frame){.file = names->strings.by_id.items[known - 1], .line = source.line};
}

static struct hp_source_function source_of(const struct binary_names *self, hp_record function)
{
    return hp_record_function(hp_dwarf_index_records(self->index), function);
}

// Where the function is defined, and its names if it has any.
static struct hp_function describe(struct binary_names *self, struct hp_names *names,
                                   struct hp_source_function source)
{
    struct hp_frame start = frame_at(self, names, source.start);
    struct hp_function function = {.file = start.file, .line = start.line};
    if (source.name && source.is_symbol) {
        struct hp_demangled demangled = demangle(self, names, string_of(self, source.name));
        function.name = demangled.name;
        function.signature = demangled.signature;
    } else if (source.name) {
        function.name = hp_intern(&names->strings, string_of(self, source.name));
    }
    return function;
}

static uint32_t dwarf_function(struct binary_names *self, struct hp_names *names, hp_record record)
{
    uint64_t known = hp_map_get(&self->functions, KEY_DWARF, record);
    if (known)
        return known - 1;
    struct hp_function function = describe(self, names, source_of(self, record));
    function.unnamed = !function.name;
    function.name = function.name ? function.name : "[unnamed function]";
    return remember(self, names, KEY_DWARF, record, function);
}

// Names folded code after the function that its DWARF describes, and lists them all.
static void describe_twins(struct binary_names *self, struct hp_names *names,
                           const struct hp_symbol *symbol, hp_record record,
                           struct hp_function *function)
{
    HP_AUTO_VEC hp_symbol_names twins = hp_symbols_twins(self->symbols, symbol);
    if (twins.count < 2)
        return;
    struct hp_function described =
        record ? describe(self, names, source_of(self, record)) : (struct hp_function){0};
    HP_SCOPED(hp_map_deinit) struct hp_map seen = {0};
    HP_AUTO_FREE char *list = NULL;
    HP_EACH (twin, twins) {
        struct hp_demangled demangled = demangle(self, names, *twin);
        if (hp_map_get(&seen, hp_string_id(demangled.signature), 0))
            continue;
        hp_map_put(&seen, hp_string_id(demangled.signature), 0, 1);
        hp_append(&list, "%s%s", list ? "\n" : "", demangled.signature);
        if (described.signature ? described.signature == demangled.signature
                                : described.name == demangled.name) {
            function->name = demangled.name;
            function->signature = demangled.signature;
        }
    }
    if (seen.entries.count < 2)
        return;
    HP_AUTO_FREE char *marked = hp_format("%s" HP_FOLDED_SUFFIX, function->name);
    function->name = hp_intern(&names->strings, marked);
    function->folded = hp_intern(&names->strings, list);
}

// `record` may be none.
static uint32_t symbol_function(struct binary_names *self, struct hp_names *names,
                                const struct hp_symbol *symbol, hp_record record)
{
    uint64_t known = hp_map_get(&self->functions, KEY_SYMBOL, symbol->start);
    if (known)
        return known - 1;
    struct hp_function function = {0};
    if (record)
        function = describe(self, names,
                            (struct hp_source_function){.start = source_of(self, record).start});
    struct hp_demangled demangled =
        symbol->name ? demangle(self, names, symbol->name) : (struct hp_demangled){0};
    if (symbol->name && !symbol->is_stub) {
        function.name = demangled.name;
        function.signature = demangled.signature;
        describe_twins(self, names, symbol, record, &function);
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

// Go's DWARF gives no file to assembly, and the file tells a library's code from the user's.
static void give_go_files(struct hp_names *names, size_t first_frame)
{
    for (size_t i = first_frame; i < names->frames.count; i++) {
        struct hp_function *function = &names->functions.items[names->frames.items[i].function];
        if (!function->file || !*function->file)
            function->file = names->frames.items[i].file;
    }
}

// Folded code has a line from each of its functions. This gives the one that is in `function`.
static struct hp_frame line_in(struct binary_names *self, struct hp_names *names,
                               const hp_source_lines *lines, uint32_t index)
{
    const struct hp_function *function = &names->functions.items[index];
    struct hp_frame best = {function->file, function->line, index};
    uint32_t nearest = UINT32_MAX;
    HP_EACH (row, *lines)
        if (row->line >= function->line && row->line < nearest &&
            frame_at(self, names, *row).file == function->file)
            best.line = nearest = row->line;
    return best;
}

static void add_callee(struct binary_names *self, struct hp_names *names, uint64_t address,
                       hp_record record)
{
    struct hp_source_function source = source_of(self, record);
    bool is_symbol = source.name && source.is_symbol;
    source.is_symbol = false;
    size_t index = HP_FIND_OR_PUSH(&self->functions, KEY_CALLEE, record, names->callees,
                                   {describe(self, names, source), is_symbol});
    hp_map_put(&names->callee_at, address, 0, index + 1);
}

// Returns the frame that is left for the function that they are all inlined into.
static struct hp_frame add_inlined_frames(struct binary_names *self, struct hp_names *names,
                                          const struct hp_dwarf_position *position)
{
    const hp_source_lines *lines = &position->lines;
    struct hp_frame frame = frame_at(
        self, names, lines->count ? lines->items[lines->count - 1] : (struct hp_source_line){0});
    HP_EACH (call, position->calls) {
        frame.function = dwarf_function(self, names, call->function);
        const struct hp_function *function = &names->functions.items[frame.function];
        // gcc splits a function in two and inlines one part back: a call from its own first line.
        if (call->has_callers_declaration && call->site.line == function->line)
            continue;
        // One whose name is in a file that is missing counts as its caller.
        if (!function->unnamed)
            HP_PUSH(names->frames, frame);
        frame = frame_at(self, names, call->site);
    }
    return frame;
}

static void add_frames(struct binary_names *self, uint64_t address, struct hp_names *names)
{
    static const struct hp_dwarf_position nowhere = {0};
    size_t first = names->frames.count;
    struct hp_symbol symbol;
    bool has_symbol = hp_symbols_find(self->symbols, address, &symbol);
    const struct hp_dwarf_position *position = self->index && !(has_symbol && symbol.is_stub)
                                                   ? hp_dwarf_index_find(self->index, address)
                                                   : NULL;
    if (!position && hp_go_add_frames(self->go, address, &self->go_functions, names))
        return;
    position = position ? position : &nowhere;
    struct hp_frame frame = add_inlined_frames(self, names, position);
    // The symbol table has the public name, where DWARF often has an internal alias.
    if (position->function && !(has_symbol && symbol.name))
        frame.function = dwarf_function(self, names, position->function);
    else if (has_symbol)
        frame.function = symbol_function(self, names, &symbol, position->function);
    else
        return;
    const struct hp_function *function = &names->functions.items[frame.function];
    if (function->folded && function->line && names->frames.count == first)
        frame = line_in(self, names, &position->lines, frame.function);
    HP_PUSH(names->frames, frame);
    if (self->go)
        give_go_files(names, first);
    if (position->callee)
        add_callee(self, names, address, position->callee);
}

static void name(struct hp_name_source *source, uint64_t address, struct hp_names *names)
{
    struct binary_names *self = (struct binary_names *)source;
    if (!self->files)
        load(self, names);
    add_frames(self, address, names);
    struct hp_module_evidence *evidence = &names->evidence;
    if (self->info.gap && !evidence->debug_gap) {
        evidence->debug_gap = self->info.gap;
        evidence->debug_role = self->info.gap_role;
        evidence->debug_path = hp_intern(&names->strings, self->info.gap_path);
    }
}

static bool work_ahead(struct hp_name_source *source)
{
    struct binary_names *self = (struct binary_names *)source;
    return self->index && hp_dwarf_index_complete_some(self->index);
}

static void destroy(struct hp_name_source *source)
{
    struct binary_names *self = (struct binary_names *)source;
    hp_memo_destroy(self->demangled);
    hp_go_table_destroy(self->go);
    hp_map_deinit(&self->go_functions);
    hp_dwarf_index_destroy(self->index);
    hp_debug_info_deinit(&self->info);
    hp_symbols_destroy(self->symbols);
    hp_elf_files_destroy(self->files);
    hp_binary_destroy(self->binary);
    hp_map_deinit(&self->paths);
    hp_map_deinit(&self->functions);
    free(self);
}

struct hp_name_source *hp_binary_names_create(struct hp_binary *binary)
{
    struct binary_names *self = HP_NEW(struct binary_names);
    self->source = (struct hp_name_source){name, destroy, work_ahead};
    self->binary = hp_binary_share(binary);
    return &self->source;
}
