#include "symbolize/dwarf_index.h"

#include <dwarf.h>

#include "base/map.h"

enum {
    DEEPEST_NESTING = 256,
    NO_SCOPE = UINT32_MAX
};

struct scope {
    Dwarf_Die die;
    uint32_t parent;
    bool indexed;
    hp_ranges inner; // of a unit, its functions; of a function, its innermost inlined calls
};

struct hp_dwarf_index {
    const struct hp_binary *binary;
    HP_VEC(struct scope) scopes; // units, functions and inlined calls; ranges index this
    struct hp_debug_info *info;
    Dwarf *dwarf;
    HP_VEC(Dwarf_Die) calls;
    struct hp_map call_by_return_address;
    hp_ranges units;
    bool has_units;
    hp_ranges listed_units; // from .debug_aranges; the value is the offset of the unit's entry
    struct hp_map listed_scopes;
    struct hp_dwarf_position position;
};

// Returns NO_SCOPE if the entry has no code. The linker leaves discarded code at address 0 or -1.
static uint32_t add_scope(struct hp_dwarf_index *index, Dwarf_Die *die, uint32_t parent,
                          hp_ranges *ranges)
{
    uint32_t scope = NO_SCOPE;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t offset = 0; (offset = dwarf_ranges(die, offset, &base, &start, &end)) > 0;) {
        if (start <= 1 || start >= end || !hp_binary_has_code_at(index->binary, start))
            continue;
        if (scope == NO_SCOPE)
            scope = HP_PUSH(index->scopes, {.die = *die, .parent = parent});
        if (parent == NO_SCOPE)
            HP_PUSH(*ranges, {start, end, scope});
        else
            hp_ranges_paint(ranges, (struct hp_range){start, end, scope});
    }
    return scope;
}

struct hp_dwarf_index *hp_dwarf_index_create(struct hp_debug_info *info,
                                             const struct hp_binary *binary)
{
    Dwarf *dwarf = info->dwarf;
    struct hp_dwarf_index *index = HP_NEW(struct hp_dwarf_index);
    index->binary = binary;
    index->info = info;
    index->dwarf = dwarf;
    Dwarf_Aranges *table;
    size_t count = 0;
    if (dwarf_getaranges(dwarf, &table, &count) != 0)
        return index;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr start;
        Dwarf_Word size;
        Dwarf_Off offset;
        if (dwarf_getarangeinfo(dwarf_onearange(table, i), &start, &size, &offset) == 0 && size &&
            start > 1 && hp_binary_has_code_at(binary, start))
            HP_PUSH(index->listed_units, {start, start + size, offset});
    }
    hp_ranges_sort(&index->listed_units);
    return index;
}

static void index_all_units(struct hp_dwarf_index *index)
{
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(index->dwarf, unit, &unit, NULL, &type, &die, NULL) == 0;)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_scope(index, &die, NO_SCOPE, &index->units);
    hp_ranges_sort(&index->units);
    index->has_units = true;
}

// The table of .debug_aranges spares reading every unit, but clang leaves its units out of it.
static uint32_t find_unit(struct hp_dwarf_index *index, uint64_t elf_vaddr)
{
    const struct hp_range *listed = hp_ranges_find(&index->listed_units, elf_vaddr);
    uint64_t known = listed ? hp_map_get(&index->listed_scopes, listed->value, 0) : 0;
    Dwarf_Die die;
    if (listed && !known && dwarf_offdie(index->dwarf, listed->value, &die)) {
        known = HP_PUSH(index->scopes, {.die = die, .parent = NO_SCOPE}) + 1;
        hp_map_put(&index->listed_scopes, listed->value, 0, known);
    }
    if (known)
        return known - 1;
    if (!index->has_units)
        index_all_units(index);
    const struct hp_range *unit = hp_ranges_find(&index->units, elf_vaddr);
    return unit ? unit->value : NO_SCOPE;
}

void hp_dwarf_index_destroy(struct hp_dwarf_index *index)
{
    if (!index)
        return;
    HP_EACH (scope, index->scopes)
        free(scope->inner.items);
    free(index->scopes.items);
    free(index->units.items);
    free(index->calls.items);
    hp_map_deinit(&index->call_by_return_address);
    free(index->listed_units.items);
    hp_map_deinit(&index->listed_scopes);
    free(index->position.scopes.items);
    free(index);
}

// Functions are also defined inside namespaces, types and other functions.
static void collect_functions(struct hp_dwarf_index *index, Dwarf_Die *parent, hp_ranges *ranges,
                              int depth)
{
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        switch (dwarf_tag(&die)) {
        case DW_TAG_subprogram:
            if (dwarf_hasattr(&die, DW_AT_declaration))
                break;
            add_scope(index, &die, NO_SCOPE, ranges);
            __attribute__((fallthrough));
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_lexical_block:
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
        case DW_TAG_enumeration_type:
            collect_functions(index, &die, ranges, depth + 1);
            break;
        default:
            break;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

// In the cache, a range's value is the offset of its function's entry.
static hp_ranges recall_functions(struct hp_dwarf_index *index, struct hp_cursor cached)
{
    hp_ranges ranges = {0};
    HP_SCOPED(hp_map_deinit) struct hp_map scopes = {0};
    Dwarf_Die die;
    for (const struct hp_range *range; (range = hp_take(&cached, sizeof(*range)));) {
        if (!dwarf_offdie(index->dwarf, range->value, &die))
            continue;
        size_t scope = HP_FIND_OR_PUSH(&scopes, range->value, 0, index->scopes,
                                       {.die = die, .parent = NO_SCOPE});
        HP_PUSH(ranges, {range->start, range->end, scope});
    }
    return ranges;
}

// What a skeleton has depends on whether its split file is found, so that is never cached.
static hp_ranges functions_of(struct hp_dwarf_index *index, Dwarf_Die unit)
{
    uint8_t type = 0;
    dwarf_cu_info(unit.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
    struct hp_unit_cache *cache = type == DW_UT_compile ? &index->info->units : NULL;
    Dwarf_Off offset = dwarf_dieoffset(&unit);
    struct hp_cursor cached = hp_unit_cache_find(cache, &unit, HP_FACT_FUNCTIONS, offset);
    if (cached.next)
        return recall_functions(index, cached);

    hp_ranges ranges = {0};
    Dwarf_Die contents = hp_debug_info_contents(index->info, unit);
    collect_functions(index, &contents, &ranges, 0);
    hp_ranges_sort(&ranges);
    HP_AUTO_VEC hp_ranges entries = {0};
    HP_EACH (range, ranges)
        HP_PUSH(entries, {range->start, range->end,
                          dwarf_dieoffset(&index->scopes.items[range->value].die)});
    hp_unit_cache_add(cache, &unit, HP_FACT_FUNCTIONS, offset, entries.items,
                      entries.count * sizeof(*entries.items));
    return ranges;
}

static void add_call(struct hp_dwarf_index *index, Dwarf_Die *call, unsigned return_attribute)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    if (dwarf_formaddr(dwarf_attr(call, return_attribute, &attribute), &address) == 0)
        hp_map_put(&index->call_by_return_address, address, 0, HP_PUSH(index->calls, *call) + 1);
}

// An inner call comes after its outer one, and is painted over it.
static void collect_inlines(struct hp_dwarf_index *index, Dwarf_Die *parent, uint32_t caller,
                            hp_ranges *ranges, int depth)
{
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            add_call(index, &die, tag == DW_TAG_call_site ? DW_AT_call_return_pc : DW_AT_low_pc);
        uint32_t scope = tag == DW_TAG_inlined_subroutine ? add_scope(index, &die, caller, ranges)
                         : tag == DW_TAG_lexical_block    ? caller
                                                          : NO_SCOPE;
        if (scope != NO_SCOPE)
            collect_inlines(index, &die, scope, ranges, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static const struct hp_range *find_inner(struct hp_dwarf_index *index, uint32_t scope, bool is_unit,
                                         uint64_t elf_vaddr)
{
    if (!index->scopes.items[scope].indexed) {
        Dwarf_Die die = index->scopes.items[scope].die;
        hp_ranges inner = {0};
        if (is_unit) {
            inner = functions_of(index, die);
        } else {
            collect_inlines(index, &die, scope, &inner, 0);
        }
        index->scopes.items[scope].inner = inner;
        index->scopes.items[scope].indexed = true;
    }
    return hp_ranges_find(&index->scopes.items[scope].inner, elf_vaddr);
}

struct hp_dwarf_position *hp_dwarf_index_find(struct hp_dwarf_index *index, uint64_t elf_vaddr)
{
    uint32_t unit = find_unit(index, elf_vaddr);
    if (unit == NO_SCOPE)
        return NULL;
    struct hp_dwarf_position *position = &index->position;
    position->unit = index->scopes.items[unit].die;
    position->scopes.count = 0;

    const struct hp_range *function = find_inner(index, unit, true, elf_vaddr);
    const struct hp_range *call =
        function ? find_inner(index, function->value, false, elf_vaddr) : NULL;
    for (uint32_t scope = call       ? call->value
                          : function ? function->value
                                     : NO_SCOPE;
         scope != NO_SCOPE; scope = index->scopes.items[scope].parent)
        HP_PUSH(position->scopes, index->scopes.items[scope].die);
    return position;
}

bool hp_dwarf_index_callee(struct hp_dwarf_index *index, uint64_t return_vaddr, Dwarf_Die *out)
{
    uint64_t known = hp_map_get(&index->call_by_return_address, return_vaddr, 0);
    Dwarf_Die *call = known ? &index->calls.items[known - 1] : NULL;
    Dwarf_Attribute attribute;
    return call && (dwarf_formref_die(dwarf_attr(call, DW_AT_call_origin, &attribute), out) ||
                    dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), out));
}
