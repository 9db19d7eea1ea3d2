#include "symbolize/dwarf_names.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbolize/demangle.h"

enum {
    LONGEST_REFERENCE_CHAIN = 8,
    DEEPEST_QUALIFICATION = 16
};

// Drops `.` and `dir/..`, so that every unit spells a header alike.
static void normalise_path(char *path)
{
    char *floor = path + (*path == '/'), *out = floor;
    for (const char *part = floor; *part;) {
        size_t length = strcspn(part, "/"), whole = length + (part[length] == '/');
        bool is_parent = length == 2 && hp_starts_with(part, "..");
        if (is_parent && out > floor) {
            for (out--; out > floor && out[-1] != '/';)
                out--;
        } else if (length && !(length == 1 && *part == '.')) {
            out = (char *)memmove(out, part, whole) + whole;
            floor = is_parent ? out : floor;
        }
        part += whole;
    }
    *out = '\0';
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *full_path(struct hp_dwarf_names *names, Dwarf_Die *unit, const char *file)
{
    if (!file)
        return "";
    uint64_t known = hp_map_get(&names->paths, (uintptr_t)file, 0);
    if (known)
        return names->strings->by_id.items[known - 1];
    const char *directory = string_attribute(unit, DW_AT_comp_dir);
    HP_AUTO_FREE char *path = *file == '/' || !directory || hp_starts_with(file, directory)
                                  ? hp_strdup(file)
                                  : hp_format("%s/%s", directory, file);
    normalise_path(path);
    const char *interned = hp_intern(names->strings, path);
    hp_map_put(&names->paths, (uintptr_t)file, 0, hp_string_id(interned) + 1);
    return interned;
}

// It moves at the next call. The units that dwz makes may share a table.
static struct hp_line_table *table_of(struct hp_dwarf_names *names, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset = 0;
    bool has_offset = dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) == 0;
    uintptr_t owner = has_offset ? (uintptr_t)dwarf_cu_getdwarf(unit->cu) : (uintptr_t)unit->cu;
    size_t index = HP_FIND_OR_PUSH(&names->table_index, owner, offset, names->tables,
                                   hp_line_table_read(unit, names->cache));
    return &names->tables.items[index];
}

void hp_dwarf_names_deinit(struct hp_dwarf_names *names)
{
    HP_EACH (table, names->tables)
        hp_line_table_deinit(table);
    free(names->tables.items);
    hp_map_deinit(&names->table_index);
    hp_map_deinit(&names->paths);
}

// A file number indexes the table of the unit that holds the attribute. dwarf_decl_file() in
// libdw 0.188 refuses number 0, which clang uses.
static struct hp_frame position_of(struct hp_dwarf_names *names, Dwarf_Die *unit, Dwarf_Die *die,
                                   unsigned file_attribute, unsigned line_attribute)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line, number;
    Dwarf_Die owner;
    if (dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &line) != 0 ||
        dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &owner, NULL, NULL, NULL, NULL, NULL, NULL))
        return (struct hp_frame){.file = ""};
    const char *file = full_path(names, unit, hp_line_table_file(table_of(names, &owner), number));
    return (struct hp_frame){.file = file, .line = *file ? line : 0};
}

struct hp_frame hp_dwarf_call_site(struct hp_dwarf_names *names, Dwarf_Die *unit,
                                   Dwarf_Die *inlined)
{
    return position_of(names, unit, inlined, DW_AT_call_file, DW_AT_call_line);
}

struct hp_frame hp_dwarf_line_at(struct hp_dwarf_names *names, Dwarf_Die *unit, uint64_t elf_vaddr)
{
    struct hp_line_table *table = table_of(names, unit);
    const struct hp_line_row *row = hp_line_table_find(table, elf_vaddr);
    if (!row)
        return (struct hp_frame){.file = ""};
    return (struct hp_frame){.file = full_path(names, unit, hp_line_table_file(table, row->file)),
                             .line = row->line};
}

struct hp_frame hp_dwarf_line_in(struct hp_dwarf_names *names, Dwarf_Die *unit, uint64_t elf_vaddr,
                                 const struct hp_function *function)
{
    struct hp_frame best = {.file = function->file, .line = function->line};
    struct hp_line_table *table = table_of(names, unit);
    const struct hp_line_row *last = hp_line_table_find(table, elf_vaddr);
    uint32_t nearest = UINT32_MAX;
    for (size_t i = last ? last - table->rows.items + 1 : 0;
         i-- && table->rows.items[i].address == last->address;) {
        const struct hp_line_row *row = &table->rows.items[i];
        if (row->line >= function->line && row->line < nearest &&
            full_path(names, unit, hp_line_table_file(table, row->file)) == function->file)
            best.line = nearest = row->line;
    }
    return best;
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    for (int i = 0; i < LONGEST_REFERENCE_CHAIN; i++, die = origin)
        if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &origin) &&
            !dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &attribute), &origin))
            break;
    return die;
}

uint64_t hp_dwarf_function_key(Dwarf_Die *die)
{
    return (uintptr_t)declaration_of(*die).addr;
}

// Entries have no link to their parent, but a subtree is a contiguous run of bytes.
static bool child_towards(Dwarf_Die *scope, const Dwarf_Die *target)
{
    Dwarf_Die next;
    if (dwarf_child(scope, scope) != 0)
        return false;
    while (scope->addr != target->addr && dwarf_siblingof(scope, &next) == 0 &&
           next.addr <= target->addr)
        *scope = next;
    return scope->addr != target->addr;
}

// gcc gives no linkage name to a C++ function with internal linkage.
static char *qualified_name(Dwarf_Die *die, const char *name)
{
    Dwarf_Die declaration = declaration_of(*die), scope;
    if (!dwarf_diecu(&declaration, &scope, NULL, NULL))
        return hp_strdup(name);
    int language = dwarf_srclang(&scope);
    if (language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
        language == DW_LANG_C11 || language == DW_LANG_Go)
        return hp_strdup(name);

    HP_AUTO_FREE char *prefix = hp_strdup("");
    for (int depth = 0; depth < DEEPEST_QUALIFICATION && child_towards(&scope, &declaration);
         depth++) {
        int tag = dwarf_tag(&scope);
        const char *part = string_attribute(&scope, DW_AT_name);
        if (tag == DW_TAG_lexical_block)
            continue;
        HP_AUTO_FREE char *outer = prefix;
        prefix = hp_format("%s%s::", outer,
                           part                                 ? part
                           : tag == DW_TAG_namespace            ? "(anonymous namespace)"
                           : hp_starts_with(name, "operator()") ? "{lambda}"
                                                                : "{unnamed type}");
    }
    return hp_format("%s%s", prefix, name);
}

struct hp_function hp_dwarf_function(struct hp_dwarf_names *names, Dwarf_Die *unit, Dwarf_Die *die,
                                     bool with_names)
{
    struct hp_frame position = position_of(names, unit, die, DW_AT_decl_file, DW_AT_decl_line);
    struct hp_function function = {.file = position.file, .line = position.line};
    if (!with_names)
        return function;

    const char *linkage = string_attribute(die, DW_AT_linkage_name),
               *name = string_attribute(die, DW_AT_name);
    linkage = linkage ? linkage : string_attribute(die, DW_AT_MIPS_linkage_name);
    if (linkage && (hp_starts_with(linkage, "_Z") || hp_starts_with(linkage, "_R") || !name)) {
        struct hp_demangled demangled = hp_demangle(names->strings, linkage);
        function.name = demangled.name;
        function.signature = demangled.signature;
    } else if (name) {
        HP_AUTO_FREE char *qualified = qualified_name(die, name);
        function.name = hp_intern(names->strings, qualified);
    }
    return function;
}
