#include "symbolize/dwarf/entries.h"

#include <dwarf.h>

#include "base/arena.h"
#include "base/cursor.h"

enum {
    VARIES = -1,
    MOST_ATTRIBUTES = 256,
    HIGHEST_CODE = 1 << 20,
};

// An attribute that is wanted or has no fixed size, and the bytes of the others before it.
struct step {
    uint16_t skipped, form;
    int8_t size;
    uint8_t field; // HP_FIELD_COUNT if it is not wanted
    int64_t constant;
};

// An abbreviation.
struct hp_shape {
    uint32_t tag, fields;
    bool has_children;
    int size;        // of all attributes, or VARIES
    int sibling_at;  // the place of a four-byte DW_AT_sibling, or VARIES
    size_t trailing; // bytes after the last step
    size_t step_count;
    struct step steps[];
};

struct hp_unit {
    struct hp_units *units;
    Dwarf_Die die;
    const uint8_t *start, *end; // with the header
    Dwarf_Half version;
    uint8_t address_size, offset_size;
    HP_VEC(const struct hp_shape *) shapes; // by code; NULL until it is met
    struct hp_arena arena;
    HP_VEC(hp_ranges) families; // the children of an entry, each from its start on
    struct hp_map family_index;
};

struct value {
    Dwarf_Attribute attribute;
    uint64_t number; // of a constant, or of a reference within the unit
};

static void unit_destroy(struct hp_unit *unit)
{
    if (!unit)
        return;
    HP_EACH (family, unit->families)
        free(family->items);
    free(unit->families.items);
    hp_map_deinit(&unit->family_index);
    free(unit->shapes.items);
    hp_arena_deinit(&unit->arena);
    free(unit);
}

void hp_units_deinit(struct hp_units *units)
{
    HP_EACH (unit, units->all)
        unit_destroy(*unit);
    free(units->all.items);
    hp_map_deinit(&units->by_handle);
}

void hp_units_forget(struct hp_units *units, Dwarf_Die *die)
{
    uint64_t known = hp_map_get(&units->by_handle, (uintptr_t)die->cu, 0);
    if (known)
        unit_destroy(HP_MOVE(units->all.items[known - 1]));
}

// A unit that claims to reach beyond its section is left empty.
static struct hp_unit *unit_create(struct hp_units *units, Dwarf_CU *handle)
{
    struct hp_unit *unit = HP_NEW(struct hp_unit);
    unit->units = units;
    if (!dwarf_cu_die(handle, &unit->die, &unit->version, NULL, &unit->address_size,
                      &unit->offset_size, NULL, NULL))
        return unit;
    size_t header_size = dwarf_cuoffset(&unit->die);
    const uint8_t *start = (const uint8_t *)unit->die.addr - header_size;
    struct hp_cursor header = hp_cursor_over(start, header_size);
    uint64_t length = hp_take_u32(&header);
    length = length == UINT32_MAX ? hp_take_u64(&header) : length;
    Dwarf_Die last;
    if (length && length <= UINT32_MAX &&
        dwarf_die_addr_die(dwarf_cu_getdwarf(handle), (void *)(header.next + length - 1), &last) &&
        last.cu == handle) {
        unit->start = start;
        unit->end = header.next + length;
    }
    return unit;
}

static enum hp_field field_of(unsigned name)
{
    switch (name) {
    case DW_AT_name:
        return HP_FIELD_NAME;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return HP_FIELD_LINKAGE_NAME;
    case DW_AT_declaration:
        return HP_FIELD_DECLARATION;
    case DW_AT_decl_file:
        return HP_FIELD_DECL_FILE;
    case DW_AT_decl_line:
        return HP_FIELD_DECL_LINE;
    case DW_AT_call_file:
        return HP_FIELD_CALL_FILE;
    case DW_AT_call_line:
        return HP_FIELD_CALL_LINE;
    case DW_AT_abstract_origin:
        return HP_FIELD_ABSTRACT_ORIGIN;
    case DW_AT_specification:
        return HP_FIELD_SPECIFICATION;
    case DW_AT_call_origin:
        return HP_FIELD_CALL_ORIGIN;
    case DW_AT_call_return_pc:
        return HP_FIELD_RETURN_PC;
    case DW_AT_low_pc:
        return HP_FIELD_LOW_PC;
    case DW_AT_high_pc:
        return HP_FIELD_HIGH_PC;
    case DW_AT_ranges:
        return HP_FIELD_RANGES;
    case DW_AT_sibling:
        return HP_FIELD_SIBLING;
    default:
        return HP_FIELD_COUNT;
    }
}

static int size_of_form(const struct hp_unit *unit, uint64_t form)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_flag:
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return unit->address_size == 4 ? 4 : 8;
    case DW_FORM_ref_addr:
        return (unit->version == 2 ? unit->address_size : unit->offset_size) == 4 ? 4 : 8;
    case DW_FORM_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return unit->offset_size == 4 ? 4 : 8;
    default:
        return VARIES;
    }
}

static inline uint64_t take_fixed(struct hp_cursor *bytes, size_t size)
{
    if (size == sizeof(uint32_t))
        return hp_take_u32(bytes);
    const uint8_t *fixed = hp_take(bytes, size);
    uint64_t number = 0;
    while (fixed && size--)
        number = number << 8 | fixed[size];
    return number;
}

// Returns the value if that is an integer.
static uint64_t take_value(const struct hp_unit *unit, uint64_t form, struct hp_cursor *bytes)
{
    switch (form) {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return hp_take_varint(bytes);
    case DW_FORM_sdata:
        return hp_take_signed_varint(bytes);
    case DW_FORM_string:
        hp_take_string(bytes);
        return 0;
    case DW_FORM_block:
    case DW_FORM_exprloc:
        hp_take(bytes, hp_take_varint(bytes));
        return 0;
    case DW_FORM_block1:
        hp_take(bytes, hp_take_u8(bytes));
        return 0;
    case DW_FORM_block2:
        hp_take(bytes, hp_take_u16(bytes));
        return 0;
    case DW_FORM_block4:
        hp_take(bytes, hp_take_u32(bytes));
        return 0;
    default:
        break;
    }
    int size = size_of_form(unit, form);
    return take_fixed(bytes, size == VARIES ? SIZE_MAX : (size_t)size);
}

static uint64_t take_form(const struct step *step, struct hp_cursor *bytes)
{
    return step->form == DW_FORM_indirect ? hp_take_varint(bytes) : step->form;
}

static const struct hp_shape *read_shape(struct hp_unit *unit, const uint8_t *start)
{
    Dwarf_Die die = {.addr = (void *)start, .cu = unit->die.cu};
    struct hp_shape shape = {.tag = dwarf_tag(&die), .sibling_at = VARIES};
    if (shape.tag == DW_TAG_invalid)
        return NULL;
    shape.has_children = dwarf_haschildren(&die) > 0;
    struct step steps[MOST_ATTRIBUTES];
    unsigned name, form;
    Dwarf_Sword constant;
    for (size_t i = 0; !dwarf_getabbrevattr_data(die.abbrev, i, &name, &form, &constant, NULL);
         i++) {
        if (i == MOST_ATTRIBUTES || form > UINT16_MAX)
            return NULL;
        enum hp_field field = field_of(name);
        int size = size_of_form(unit, form);
        if (field == HP_FIELD_SIBLING && form == DW_FORM_ref4)
            shape.sibling_at = shape.size;
        shape.size = shape.size == VARIES || size == VARIES ? VARIES : shape.size + size;
        if (field == HP_FIELD_COUNT && size != VARIES) {
            shape.trailing += size;
            continue;
        }
        steps[shape.step_count++] = (struct step){shape.trailing, form, size, field, constant};
        shape.trailing = 0;
        shape.fields |= 1U << field;
    }
    size_t steps_size = shape.step_count * sizeof(*steps);
    struct hp_shape *kept = hp_arena_alloc(&unit->arena, sizeof(shape) + steps_size);
    *kept = shape;
    memcpy(kept->steps, steps, steps_size);
    return kept;
}

static const struct hp_shape *learn_shape(struct hp_unit *unit, uint64_t code, const uint8_t *start)
{
    if (!code || code > HIGHEST_CODE)
        return NULL;
    HP_FILL_UP(unit->shapes, code + 1);
    return unit->shapes.items[code] = read_shape(unit, start);
}

static struct hp_cursor rest_of(const struct hp_unit *unit, const uint8_t *place)
{
    return hp_cursor_over(place, unit->end - place);
}

static inline bool read_entry(struct hp_unit *unit, const uint8_t *start, struct hp_entry *out)
{
    struct hp_cursor bytes = rest_of(unit, start);
    uint64_t code = hp_take_varint(&bytes);
    const struct hp_shape *shape = code < unit->shapes.count ? unit->shapes.items[code] : NULL;
    if (bytes.overrun || (!shape && !(shape = learn_shape(unit, code, start))))
        return false;
    *out = (struct hp_entry){unit, start, bytes.next, shape, shape->tag, shape->fields};
    return true;
}

bool hp_entry_of(struct hp_units *units, Dwarf_Die *die, struct hp_entry *out)
{
    size_t index = HP_FIND_OR_PUSH(&units->by_handle, (uintptr_t)die->cu, 0, units->all, NULL);
    if (!units->all.items[index])
        units->all.items[index] = unit_create(units, die->cu);
    struct hp_unit *unit = units->all.items[index];
    const uint8_t *start = die->addr;
    return unit->end && start >= unit->start && start < unit->end && read_entry(unit, start, out);
}

Dwarf_Die *hp_entry_unit(const struct hp_entry *entry)
{
    return &entry->unit->die;
}

uint64_t hp_entry_offset(const struct hp_entry *entry)
{
    return dwarf_dieoffset(&(Dwarf_Die){.addr = (void *)entry->start, .cu = entry->unit->die.cu});
}

// The bytes from a field on, or from the entry's end on for HP_FIELD_COUNT.
static inline struct hp_cursor seek(const struct hp_entry *entry, enum hp_field field,
                                    const struct step **found)
{
    const struct hp_shape *shape = entry->shape;
    struct hp_cursor bytes = rest_of(entry->unit, entry->attributes);
    for (const struct step *step = shape->steps; step < shape->steps + shape->step_count; step++) {
        hp_take(&bytes, step->skipped);
        if (step->field == field && found) {
            *found = step;
            return bytes;
        }
        if (step->size == VARIES)
            take_value(entry->unit, take_form(step, &bytes), &bytes);
        else
            hp_take(&bytes, step->size);
    }
    hp_take(&bytes, shape->trailing);
    return bytes;
}

static bool read_value(const struct hp_entry *entry, enum hp_field field, struct value *out)
{
    if (!hp_entry_has(entry, field))
        return false;
    const struct step *step = NULL;
    struct hp_cursor bytes = seek(entry, field, &step);
    if (!step)
        return false;
    uint64_t form = take_form(step, &bytes);
    out->attribute = (Dwarf_Attribute){0, form, (void *)bytes.next, entry->unit->die.cu};
    out->number = step->size > 0                   ? take_fixed(&bytes, step->size)
                  : form == DW_FORM_implicit_const ? (uint64_t)step->constant
                                                   : take_value(entry->unit, form, &bytes);
    return !bytes.overrun && form <= UINT16_MAX;
}

static bool is_constant(unsigned form)
{
    return form == DW_FORM_data1 || form == DW_FORM_data2 || form == DW_FORM_data4 ||
           form == DW_FORM_data8 || form == DW_FORM_udata || form == DW_FORM_sdata ||
           form == DW_FORM_implicit_const;
}

static bool is_local_reference(unsigned form)
{
    return form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata;
}

bool hp_entry_number(const struct hp_entry *entry, enum hp_field field, uint64_t *out)
{
    struct value value;
    if (!read_value(entry, field, &value) || !is_constant(value.attribute.form))
        return false;
    *out = value.number;
    return true;
}

bool hp_entry_address(const struct hp_entry *entry, enum hp_field field, uint64_t *out)
{
    struct value value;
    return read_value(entry, field, &value) && dwarf_formaddr(&value.attribute, out) == 0;
}

const char *hp_entry_string(const struct hp_entry *entry, enum hp_field field)
{
    struct value value;
    return read_value(entry, field, &value) ? dwarf_formstring(&value.attribute) : NULL;
}

bool hp_entry_follow(const struct hp_entry *entry, enum hp_field field, struct hp_entry *out)
{
    struct hp_unit *unit = entry->unit;
    struct value value;
    Dwarf_Die die;
    if (!read_value(entry, field, &value))
        return false;
    if (is_local_reference(value.attribute.form))
        return value.number < (size_t)(unit->end - unit->start) &&
               read_entry(unit, unit->start + value.number, out);
    return dwarf_formref_die(&value.attribute, &die) && hp_entry_of(unit->units, &die, out);
}

void hp_entry_ranges(const struct hp_entry *entry, hp_ranges *out)
{
    Dwarf_Addr base, start, end;
    out->count = 0;
    if (hp_entry_has(entry, HP_FIELD_HIGH_PC) && hp_entry_address(entry, HP_FIELD_LOW_PC, &start)) {
        if (hp_entry_number(entry, HP_FIELD_HIGH_PC, &end))
            HP_PUSH(*out, {.start = start, .end = start + end});
        else if (hp_entry_address(entry, HP_FIELD_HIGH_PC, &end))
            HP_PUSH(*out, {.start = start, .end = end});
    } else if (hp_entry_has(entry, HP_FIELD_RANGES)) {
        Dwarf_Die die = {.addr = (void *)entry->start, .cu = entry->unit->die.cu};
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;)
            HP_PUSH(*out, {.start = start, .end = end});
    }
}

// These two return NULL for what is beyond the unit.
static inline const uint8_t *after_attributes(const struct hp_entry *entry)
{
    struct hp_cursor bytes = rest_of(entry->unit, entry->attributes);
    if (entry->shape->size == VARIES)
        bytes = seek(entry, HP_FIELD_COUNT, NULL);
    else
        hp_take(&bytes, entry->shape->size);
    return bytes.overrun ? NULL : bytes.next;
}

static inline const uint8_t *stated_sibling(const struct hp_entry *entry)
{
    const struct hp_unit *unit = entry->unit;
    struct value value = {0};
    if (entry->shape->sibling_at != VARIES) {
        struct hp_cursor bytes = rest_of(unit, entry->attributes);
        hp_take(&bytes, entry->shape->sibling_at);
        value.number = hp_take_u32(&bytes);
    } else if (!read_value(entry, HP_FIELD_SIBLING, &value) ||
               !is_local_reference(value.attribute.form)) {
        return NULL;
    }
    return value.number > (size_t)(entry->start - unit->start) &&
                   value.number < (size_t)(unit->end - unit->start)
               ? unit->start + value.number
               : NULL;
}

bool hp_descent_next(struct hp_descent *descent)
{
    struct hp_entry *entry = &descent->entry;
    unsigned deepest = descent->depth + descent->enters, depth = descent->depth;
    descent->enters = false;
    do {
        const uint8_t *next;
        if (depth >= deepest && hp_entry_has(entry, HP_FIELD_SIBLING)) {
            next = stated_sibling(entry);
        } else {
            next = after_attributes(entry);
            depth += entry->shape->has_children;
        }
        for (; next && next < entry->unit->end && !*next && depth; next++)
            depth--;
        if (!next || !depth || !read_entry(entry->unit, next, entry))
            return false;
    } while (depth > deepest);
    descent->depth = depth;
    return true;
}

static hp_ranges children_of(const struct hp_entry *parent)
{
    hp_ranges children = {0};
    for (struct hp_descent descent = hp_descend(parent); hp_descent_next(&descent);)
        HP_PUSH(children, {.start = descent.entry.start - parent->unit->start});
    return children;
}

// Entries have no link to their parent, but a subtree is a contiguous run of bytes.
bool hp_entry_step_towards(struct hp_entry *scope, const struct hp_entry *target)
{
    struct hp_unit *unit = scope->unit;
    size_t family = HP_FIND_OR_PUSH(&unit->family_index, (uintptr_t)scope->start, 0, unit->families,
                                    children_of(scope));
    const struct hp_range *child =
        hp_ranges_floor(&unit->families.items[family], target->start - unit->start);
    return child && read_entry(unit, unit->start + child->start, scope) &&
           scope->start != target->start;
}
