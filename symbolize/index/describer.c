#include "symbolize/index/describer.h"

#include <dwarf.h>

#include "base/text.h"

enum {
    LONGEST_REFERENCE_CHAIN = 8,
    DEEPEST_QUALIFICATION = 16,
    // An entry with none of these only points at the one that describes it.
    DESCRIBING_FIELDS = 1 << HP_FIELD_NAME | 1 << HP_FIELD_LINKAGE_NAME | 1 << HP_FIELD_DECL_FILE |
                        1 << HP_FIELD_DECL_LINE,
};

// An entry, and those that it takes attributes from. The last is the declaration.
struct chain {
    struct hp_entry links[LONGEST_REFERENCE_CHAIN + 1];
    size_t count;
};

struct hp_source_function hp_record_function(const struct hp_records *records, hp_record record)
{
    struct hp_record_numbers kept = hp_record_numbers(records, record);
    return (struct hp_source_function){kept.what, kept.flag, {kept.file, kept.line}};
}

struct hp_inlined_call hp_record_call(const struct hp_records *records, hp_record record)
{
    struct hp_record_numbers kept = hp_record_numbers(records, record);
    return (struct hp_inlined_call){kept.what, {kept.file, kept.line}, kept.flag};
}

static void forget_unit(struct hp_describer *describer)
{
    describer->functions.count = 0;
    hp_map_deinit(&describer->function_index);
    hp_map_deinit(&describer->paths);
}

void hp_describer_deinit(struct hp_describer *describer)
{
    forget_unit(describer);
    free(describer->functions.items);
    HP_EACH (table, describer->tables)
        hp_line_table_deinit(table);
    free(describer->tables.items);
    hp_map_deinit(&describer->table_index);
    hp_units_deinit(&describer->units);
}

void hp_describer_begin_unit(struct hp_describer *describer, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    if (describer->unit == unit->cu)
        return;
    forget_unit(describer);
    describer->unit = unit->cu;
    describer->directory = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
}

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

// It moves at the next call. The units that dwz makes may share a table.
static struct hp_line_table *table_of(struct hp_describer *describer, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset = 0;
    bool has_offset = dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) == 0;
    uintptr_t owner = has_offset ? (uintptr_t)dwarf_cu_getdwarf(unit->cu) : (uintptr_t)unit->cu;
    size_t index = HP_FIND_OR_PUSH(&describer->table_index, owner, offset, describer->tables,
                                   hp_line_table_read(unit, HP_LINES_FILES));
    return &describer->tables.items[index];
}

static hp_record full_path(struct hp_describer *describer, const char *file)
{
    if (!file)
        return 0;
    const char *directory = describer->directory;
    HP_AUTO_FREE char *path = *file == '/' || !directory || hp_starts_with(file, directory)
                                  ? hp_strdup(file)
                                  : hp_format("%s/%s", directory, file);
    normalise_path(path);
    return hp_records_share_string(describer->records, path);
}

hp_record hp_describe_file(struct hp_describer *describer, Dwarf_Die *unit, uint64_t number)
{
    uint64_t known = hp_map_get(&describer->paths, (uintptr_t)unit->cu, number);
    if (!known) {
        known = full_path(describer, hp_line_table_file(table_of(describer, unit), number)) + 1;
        hp_map_put(&describer->paths, (uintptr_t)unit->cu, number, known);
    }
    return known - 1;
}

// A file number indexes the table of the unit that holds the attribute. Either entry may be NULL.
static struct hp_source_line line_of(struct hp_describer *describer,
                                     const struct hp_entry *with_file, enum hp_field file_field,
                                     const struct hp_entry *with_line, enum hp_field line_field)
{
    uint64_t number, line;
    if (!with_file || !with_line || !hp_entry_number(with_file, file_field, &number) ||
        !hp_entry_number(with_line, line_field, &line))
        return (struct hp_source_line){0};
    hp_record file = hp_describe_file(describer, hp_entry_unit(with_file), number);
    return (struct hp_source_line){file, file ? line : 0};
}

static bool follow_origin(const struct hp_entry *entry, struct hp_entry *out)
{
    return hp_entry_follow(entry, HP_FIELD_ABSTRACT_ORIGIN, out) ||
           hp_entry_follow(entry, HP_FIELD_SPECIFICATION, out);
}

static void read_chain(const struct hp_entry *entry, struct chain *out)
{
    out->links[0] = *entry;
    for (out->count = 1; out->count < HP_COUNT(out->links); out->count++)
        if (!follow_origin(&out->links[out->count - 1], &out->links[out->count]))
            break;
}

static const struct hp_entry *first_with(const struct chain *chain, enum hp_field field)
{
    for (size_t i = 0; i < chain->count; i++)
        if (hp_entry_has(&chain->links[i], field))
            return &chain->links[i];
    return NULL;
}

static const char *first_string(const struct chain *chain, enum hp_field field)
{
    const struct hp_entry *entry = first_with(chain, field);
    return entry ? hp_entry_string(entry, field) : NULL;
}

static bool has_scopes(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language != DW_LANG_C && language != DW_LANG_C89 && language != DW_LANG_C99 &&
           language != DW_LANG_C11 && language != DW_LANG_Go;
}

// gcc gives no linkage name to a C++ function with internal linkage.
static hp_record qualified_name(struct hp_describer *describer, const struct hp_entry *declaration,
                                const char *name)
{
    HP_AUTO_VEC hp_bytes text = {0};
    Dwarf_Die *unit = hp_entry_unit(declaration);
    struct hp_entry scope;
    if (!has_scopes(unit) || !hp_entry_of(&describer->units, unit, &scope))
        return hp_records_share_string(describer->records, name);
    for (int depth = 0; depth < DEEPEST_QUALIFICATION && hp_entry_step_towards(&scope, declaration);
         depth++) {
        if (scope.tag == DW_TAG_lexical_block)
            continue;
        struct chain chain;
        read_chain(&scope, &chain);
        const char *part = first_string(&chain, HP_FIELD_NAME);
        part = part                                 ? part
               : scope.tag == DW_TAG_namespace      ? "(anonymous namespace)"
               : hp_starts_with(name, "operator()") ? "{lambda}"
                                                    : "{unnamed type}";
        hp_put(&text, part, strlen(part));
        hp_put(&text, "::", 2);
    }
    hp_put(&text, name, strlen(name) + 1);
    return hp_records_share_string(describer->records, (const char *)text.items);
}

static struct hp_described_function describe_anew(struct hp_describer *describer,
                                                  const struct hp_entry *entry)
{
    struct chain chain;
    read_chain(entry, &chain);
    const struct hp_entry *declaration = &chain.links[chain.count - 1];
    struct hp_source_line start =
        line_of(describer, first_with(&chain, HP_FIELD_DECL_FILE), HP_FIELD_DECL_FILE,
                first_with(&chain, HP_FIELD_DECL_LINE), HP_FIELD_DECL_LINE);
    const char *linkage = first_string(&chain, HP_FIELD_LINKAGE_NAME);
    bool is_mangled = linkage && (hp_starts_with(linkage, "_Z") || hp_starts_with(linkage, "_R"));
    const char *plain = is_mangled ? NULL : first_string(&chain, HP_FIELD_NAME);
    hp_record name = plain     ? qualified_name(describer, declaration, plain)
                     : linkage ? hp_records_share_string(describer->records, linkage)
                               : 0;
    return (struct hp_described_function){
        hp_records_share_numbers(describer->records,
                                 (struct hp_record_numbers){name, start.file, start.line, !plain}),
        declaration->start};
}

struct hp_described_function hp_describe_function(struct hp_describer *describer,
                                                  const struct hp_entry *entry)
{
    struct hp_entry origin;
    if (!(entry->fields & DESCRIBING_FIELDS) && follow_origin(entry, &origin))
        entry = &origin;
    size_t index = HP_FIND_OR_PUSH(&describer->function_index, (uintptr_t)entry->start, 0,
                                   describer->functions, describe_anew(describer, entry));
    return describer->functions.items[index];
}

hp_record hp_describe_inlined(struct hp_describer *describer, const struct hp_entry *inlined,
                              struct hp_described_function function,
                              struct hp_described_function caller)
{
    struct hp_source_line site =
        line_of(describer, inlined, HP_FIELD_CALL_FILE, inlined, HP_FIELD_CALL_LINE);
    return hp_records_share_numbers(
        describer->records, (struct hp_record_numbers){function.record, site.file, site.line,
                                                       function.declaration == caller.declaration});
}
