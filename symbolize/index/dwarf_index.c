#include "symbolize/index/dwarf_index.h"

#include <dwarf.h>

#include "symbolize/index/entry.h"
#include "symbolize/index/functions.h"

enum {
    LEAST_CACHED_BYTES = 64 << 10, // of DWARF
    COMPLETED_AT_ONCE = 256 << 10,
    QUICKLY_INFLATED_BYTES = 32 << 20,
    USUAL_SHRINKING = 4, // an index is smaller than its DWARF by at least this factor
};

// The cache's entry is this, then the directory, then the records.
struct roots {
    // Where units have code. The value is the offset of the unit's entry.
    hp_record listed; // according to .debug_aranges
    hp_record stated; // according to the units
    uint64_t directory_count;
};

struct unit {
    hp_record functions, lines;
    uint64_t offset;
    uint64_t has_bodies; // else `functions` has offsets for the directory
};

struct hp_dwarf_index {
    struct hp_debug_info *info;
    const struct hp_binary *binary;
    struct hp_cache_entry entry;
    struct roots roots;
    hp_ranges directory;       // from the offset of a unit or a function to its record
    struct hp_map split_units; // likewise; what they have depends on files that the key leaves out
    bool has_grown;
    bool is_open, is_to_be_completed;
    uint64_t dwarf_size;
    hp_ranges to_complete; // each starts at the offset of a unit
    size_t completed;
    struct hp_records records;
    struct hp_describer describer;
    HP_VEC(struct hp_body) bodies;
    struct hp_map body_index;
    struct hp_dwarf_position position;
};

static void load(struct hp_dwarf_index *index)
{
    struct hp_cursor bytes = hp_cache_entry_load(&index->entry);
    const struct roots *roots = hp_take(&bytes, sizeof(*roots));
    const struct hp_range *directory =
        roots ? hp_take_array(&bytes, roots->directory_count, sizeof(*directory)) : NULL;
    if (!directory)
        return;
    index->roots = *roots;
    HP_RESERVE(index->directory, roots->directory_count);
    index->directory.count = roots->directory_count;
    memcpy(index->directory.items, directory, roots->directory_count * sizeof(*directory));
    index->records.loaded = bytes;
}

struct hp_dwarf_index *hp_dwarf_index_create(struct hp_debug_info *info)
{
    struct hp_dwarf_index *index = HP_NEW(struct hp_dwarf_index);
    index->info = info;
    index->binary = info->files->binary;
    index->describer.records = &index->records;
    index->dwarf_size = hp_debug_info_size(info);
    if (index->dwarf_size >= LEAST_CACHED_BYTES) {
        hp_cache_entry_init(&index->entry, index->binary, "dwarf");
        hp_cache_entry_depend(&index->entry, info->fd, hp_elf_files_status(info->files, info->elf));
        if (info->shared.file.elf)
            hp_cache_entry_depend(&index->entry, info->shared.file.fd, &info->shared.file.status);
        load(index);
    }
    return index;
}

static Dwarf *open_dwarf(struct hp_dwarf_index *index)
{
    Dwarf *dwarf = hp_debug_info_open(index->info);
    if (!index->is_open)
        index->is_to_be_completed =
            hp_debug_info_was_inflated(index->info) && hp_debug_info_is_whole(index->info) &&
            hp_cache_entry_fits(&index->entry, index->dwarf_size / USUAL_SHRINKING);
    index->is_open = true;
    return dwarf;
}

static hp_ranges listed_units(struct hp_dwarf_index *index)
{
    if (index->roots.listed)
        return hp_record_ranges(&index->records, index->roots.listed);
    HP_AUTO_VEC hp_ranges units = {0};
    Dwarf_Aranges *table;
    size_t count;
    if (dwarf_getaranges(open_dwarf(index), &table, &count) != 0)
        count = 0;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr start;
        Dwarf_Word size;
        Dwarf_Off offset;
        if (dwarf_getarangeinfo(dwarf_onearange(table, i), &start, &size, &offset) == 0 &&
            hp_is_linked_code(index->binary, start, start + size))
            HP_PUSH(units, {start, start + size, offset});
    }
    hp_ranges_sort(&units);
    index->roots.listed = hp_records_add_ranges(&index->records, &units);
    index->has_grown = true;
    return hp_record_ranges(&index->records, index->roots.listed);
}

static hp_ranges stated_units(struct hp_dwarf_index *index)
{
    if (index->roots.stated)
        return hp_record_ranges(&index->records, index->roots.stated);
    HP_AUTO_VEC hp_ranges units = {0};
    Dwarf *dwarf = open_dwarf(index);
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL) == 0;) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        Dwarf_Addr base, start, end;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;)
            if (hp_is_linked_code(index->binary, start, end))
                HP_PUSH(units, {start, end, dwarf_dieoffset(&die)});
    }
    hp_ranges_sort(&units);
    index->roots.stated = hp_records_add_ranges(&index->records, &units);
    index->has_grown = true;
    return hp_record_ranges(&index->records, index->roots.stated);
}

static uint64_t lowest_code(const struct hp_binary *binary)
{
    uint64_t lowest = UINT64_MAX;
    HP_EACH (segment, binary->code)
        lowest = HP_MIN(lowest, segment->start + segment->value);
    return lowest;
}

static void enter(struct hp_dwarf_index *index, uint64_t offset, hp_record record)
{
    hp_ranges_paint(&index->directory, (struct hp_range){offset, offset + 1, record});
    index->has_grown = true;
}

static hp_record write_unit(struct hp_dwarf_index *index, Dwarf_Die *die, bool with_bodies)
{
    Dwarf_Die contents = hp_debug_info_contents(index->info, *die);
    struct hp_describer *describer = &index->describer;
    hp_describer_begin_unit(describer, die);
    struct unit unit = {.offset = dwarf_dieoffset(die), .has_bodies = with_bodies};
    unit.functions = hp_functions_write(describer, index->binary, &contents, with_bodies);
    unit.lines = hp_line_rows_write(describer, die, lowest_code(index->binary));
    return hp_records_add(&index->records, &unit, sizeof(unit));
}

static hp_record body_at(struct hp_dwarf_index *index, const struct unit *unit, uint64_t offset)
{
    const struct hp_range *known = hp_ranges_find(&index->directory, offset);
    if (known)
        return known->value;
    Dwarf *dwarf = open_dwarf(index);
    Dwarf_Die unit_die, function;
    if (!dwarf_offdie(dwarf, unit->offset, &unit_die) || !dwarf_offdie(dwarf, offset, &function))
        return 0;
    hp_describer_begin_unit(&index->describer, &unit_die);
    hp_record body = hp_body_write(&index->describer, index->binary, &function);
    enter(index, offset, body);
    return body;
}

static hp_record unit_at(struct hp_dwarf_index *index, uint64_t offset, bool may_be_split)
{
    const struct hp_range *known = hp_ranges_find(&index->directory, offset);
    hp_record record = known ? known->value : hp_map_get(&index->split_units, offset, 0);
    Dwarf_Die unit;
    uint8_t type;
    if (record || !dwarf_offdie(open_dwarf(index), offset, &unit) ||
        dwarf_cu_info(unit.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0 ||
        (type == DW_UT_skeleton && !may_be_split))
        return record;
    record = write_unit(index, &unit, type == DW_UT_skeleton || index->is_to_be_completed);
    if (type == DW_UT_skeleton)
        hp_map_put(&index->split_units, offset, 0, record);
    else
        enter(index, offset, record);
    return record;
}

// The table of .debug_aranges spares reading every unit, but clang leaves its units out of it.
static hp_record find_unit(struct hp_dwarf_index *index, uint64_t elf_vaddr)
{
    hp_ranges units = listed_units(index);
    const struct hp_range *found = hp_ranges_find(&units, elf_vaddr);
    hp_record unit = found ? unit_at(index, found->value, true) : 0;
    if (unit)
        return unit;
    units = stated_units(index);
    found = hp_ranges_find(&units, elf_vaddr);
    return found ? unit_at(index, found->value, true) : 0;
}

// In the order of the file, which is quicker to read.
static void list_all_units(struct hp_dwarf_index *index)
{
    hp_ranges units = listed_units(index);
    HP_EACH (range, units)
        HP_PUSH(index->to_complete, {.start = range->value});
    units = stated_units(index);
    HP_EACH (range, units)
        HP_PUSH(index->to_complete, {.start = range->value});
    hp_ranges_sort(&index->to_complete);
}

static void save(struct hp_dwarf_index *index)
{
    if (!index->has_grown || !hp_debug_info_is_whole(index->info))
        return;
    index->has_grown = false;
    struct hp_records *records = &index->records;
    hp_records_align(records);
    index->roots.directory_count = index->directory.count;
    const struct iovec parts[] = {
        {&index->roots, sizeof(index->roots)},
        {index->directory.items, index->directory.count * sizeof(*index->directory.items)},
        {(void *)records->loaded.next, records->loaded.left},
        {records->added.items, records->added.count}};
    hp_cache_entry_save(&index->entry, parts, HP_COUNT(parts));
}

bool hp_dwarf_index_complete_some(struct hp_dwarf_index *index)
{
    if (!index->is_to_be_completed)
        return false;
    if (!index->to_complete.count)
        list_all_units(index);
    const hp_ranges *all = &index->to_complete;
    for (size_t first = index->completed; index->completed < all->count; index->completed++) {
        uint64_t offset = all->items[index->completed].start;
        if (offset - all->items[first].start > COMPLETED_AT_ONCE)
            return true;
        unit_at(index, offset, false);
    }
    save(index);
    return false;
}

void hp_dwarf_index_destroy(struct hp_dwarf_index *index)
{
    if (!index)
        return;
    while (index->dwarf_size > QUICKLY_INFLATED_BYTES && hp_dwarf_index_complete_some(index))
        continue;
    if (index->is_to_be_completed || !hp_debug_info_was_inflated(index->info))
        save(index);
    free(index->to_complete.items);
    HP_EACH (body, index->bodies)
        hp_body_deinit(body);
    free(index->bodies.items);
    hp_map_deinit(&index->body_index);
    hp_describer_deinit(&index->describer);
    hp_records_deinit(&index->records);
    hp_map_deinit(&index->split_units);
    free(index->directory.items);
    hp_cache_entry_deinit(&index->entry);
    free(index->position.lines.items);
    free(index->position.calls.items);
    free(index);
}

static void find_in_body(struct hp_dwarf_index *index, hp_record record, uint64_t elf_vaddr)
{
    size_t known = HP_FIND_OR_PUSH(&index->body_index, record, 0, index->bodies,
                                   hp_body_read(&index->records, record));
    const struct hp_body *body = &index->bodies.items[known];
    const struct hp_range *callee = hp_ranges_find(&body->callees, elf_vaddr);
    const struct hp_range *innermost = hp_ranges_find(&body->innermost, elf_vaddr);
    struct hp_dwarf_position *position = &index->position;
    position->function = body->function;
    position->callee = callee ? callee->value : 0;
    for (size_t next = innermost ? innermost->value + 1 : 0; next;) {
        const struct hp_inline *inlined = &body->inlines.items[next - 1];
        HP_PUSH(position->calls, hp_record_call(&index->records, inlined->call));
        next = inlined->parent;
    }
}

const struct hp_dwarf_position *hp_dwarf_index_find(struct hp_dwarf_index *index,
                                                    uint64_t elf_vaddr)
{
    struct unit unit;
    struct hp_cursor bytes = hp_record_bytes(&index->records, find_unit(index, elf_vaddr));
    if (bytes.left < sizeof(unit))
        return NULL;
    memcpy(&unit, bytes.next, sizeof(unit));
    struct hp_dwarf_position *position = &index->position;
    hp_line_rows_find(&index->records, unit.lines, elf_vaddr, &position->lines);
    position->calls.count = position->function = position->callee = 0;
    hp_ranges functions = hp_record_ranges(&index->records, unit.functions);
    const struct hp_range *found = hp_ranges_find(&functions, elf_vaddr);
    if (found)
        find_in_body(index, unit.has_bodies ? found->value : body_at(index, &unit, found->value),
                     elf_vaddr);
    return position;
}

const struct hp_records *hp_dwarf_index_records(const struct hp_dwarf_index *index)
{
    return &index->records;
}
