// A body is its function, then its inlined calls and its other calls, and a zero. An inlined call
// comes after the one around it, as its depth plus one, its record, and a count of ranges. Another
// call is CALL, its return address and its callee. Each address is a difference from the last.
#include "symbolize/index/functions.h"

#include <dwarf.h>

enum {
    DEEPEST_NESTING = 256,
    CALL = 1
};

struct writer {
    struct hp_describer *describer;
    const struct hp_binary *binary;
    bool with_bodies;
    hp_bytes body;
    uint64_t last_vaddr;
    hp_ranges code;
    // What encloses the present entry, by its depth.
    struct level {
        struct hp_described_function function;
        unsigned inlines;
    } levels[DEEPEST_NESTING + 1];
};

static bool read_code(struct writer *writer, const struct hp_entry *entry)
{
    hp_entry_ranges(entry, &writer->code);
    HP_KEEP(range, writer->code, hp_is_linked_code(writer->binary, range->start, range->end));
    return writer->code.count;
}

static void put_address(struct writer *writer, uint64_t elf_vaddr)
{
    hp_put_varint(&writer->body, hp_zigzag(elf_vaddr - writer->last_vaddr));
    writer->last_vaddr = elf_vaddr;
}

static void put_call(struct writer *writer, const struct hp_entry *call, enum hp_field return_field)
{
    uint64_t return_vaddr;
    struct hp_entry callee;
    if (!hp_entry_address(call, return_field, &return_vaddr) ||
        (!hp_entry_follow(call, HP_FIELD_CALL_ORIGIN, &callee) &&
         !hp_entry_follow(call, HP_FIELD_ABSTRACT_ORIGIN, &callee)))
        return;
    hp_put_varint(&writer->body, CALL);
    put_address(writer, return_vaddr);
    hp_put_varint(&writer->body, hp_describe_function(writer->describer, &callee).record);
}

static struct level put_inline(struct writer *writer, const struct hp_entry *entry,
                               struct level outer)
{
    struct level inner = {hp_describe_function(writer->describer, entry), outer.inlines + 1};
    hp_put_varint(&writer->body, CALL + inner.inlines);
    hp_put_varint(&writer->body,
                  hp_describe_inlined(writer->describer, entry, inner.function, outer.function));
    hp_put_varint(&writer->body, writer->code.count);
    HP_EACH (range, writer->code) {
        put_address(writer, range->start);
        hp_put_varint(&writer->body, range->end - range->start);
    }
    return inner;
}

static hp_record write_body(struct writer *writer, const struct hp_entry *function)
{
    writer->levels[0] = (struct level){hp_describe_function(writer->describer, function), 0};
    writer->body.count = writer->last_vaddr = 0;
    hp_put_varint(&writer->body, writer->levels[0].function.record);
    for (struct hp_descent descent = hp_descend(function); hp_descent_next(&descent);) {
        const struct hp_entry *entry = &descent.entry;
        struct level level = writer->levels[descent.depth - 1];
        if (entry->tag == DW_TAG_call_site)
            put_call(writer, entry, HP_FIELD_RETURN_PC);
        else if (entry->tag == DW_TAG_GNU_call_site)
            put_call(writer, entry, HP_FIELD_LOW_PC);
        if (entry->tag == DW_TAG_inlined_subroutine && read_code(writer, entry))
            level = put_inline(writer, entry, level);
        else if (entry->tag != DW_TAG_lexical_block)
            continue;
        if (descent.depth <= DEEPEST_NESTING) {
            writer->levels[descent.depth] = level;
            hp_descent_enter(&descent);
        }
    }
    hp_put_varint(&writer->body, 0);
    return hp_records_add(writer->describer->records, writer->body.items, writer->body.count);
}

static void add_function(struct writer *writer, const struct hp_entry *entry, hp_ranges *functions)
{
    if (!read_code(writer, entry))
        return;
    size_t first = functions->count;
    HP_EACH (range, writer->code)
        HP_PUSH(*functions, *range);
    uint64_t value = writer->with_bodies ? write_body(writer, entry) : hp_entry_offset(entry);
    for (size_t i = first; i < functions->count; i++)
        functions->items[i].value = value;
}

// Functions are also defined inside namespaces, types and other functions.
static void add_functions(struct writer *writer, const struct hp_entry *unit, hp_ranges *functions)
{
    for (struct hp_descent descent = hp_descend(unit); hp_descent_next(&descent);) {
        switch (descent.entry.tag) {
        case DW_TAG_subprogram:
            if (hp_entry_has(&descent.entry, HP_FIELD_DECLARATION))
                break;
            add_function(writer, &descent.entry, functions);
            __attribute__((fallthrough));
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_lexical_block:
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
        case DW_TAG_enumeration_type:
            hp_descent_enter(&descent);
            break;
        default:
            break;
        }
    }
}

static void writer_deinit(struct writer *writer)
{
    free(writer->body.items);
    free(writer->code.items);
}

hp_record hp_body_write(struct hp_describer *describer, const struct hp_binary *binary,
                        Dwarf_Die *function)
{
    HP_SCOPED(writer_deinit) struct writer writer = {.describer = describer, .binary = binary};
    struct hp_entry entry;
    return hp_entry_of(&describer->units, function, &entry) ? write_body(&writer, &entry) : 0;
}

hp_record hp_functions_write(struct hp_describer *describer, const struct hp_binary *binary,
                             Dwarf_Die *unit, bool with_bodies)
{
    HP_SCOPED(writer_deinit)
    struct writer writer = {.describer = describer, .binary = binary, .with_bodies = with_bodies};
    HP_AUTO_VEC hp_ranges functions = {0};
    struct hp_entry root;
    if (hp_entry_of(&describer->units, unit, &root))
        add_functions(&writer, &root, &functions);
    if (with_bodies)
        hp_units_forget(&describer->units, unit);
    hp_ranges_sort(&functions);
    return hp_records_add_ranges(describer->records, &functions);
}

// An inner call comes after its outer one, and is painted over it.
struct hp_body hp_body_read(const struct hp_records *records, hp_record record)
{
    struct hp_cursor bytes = hp_record_bytes(records, record);
    struct hp_body body = {.function = hp_take_varint(&bytes)};
    uint32_t enclosing[DEEPEST_NESTING + 2] = {0};
    uint64_t elf_vaddr = 0;
    for (uint64_t kind; (kind = hp_take_varint(&bytes)) && kind - CALL < HP_COUNT(enclosing);) {
        if (kind == CALL) {
            elf_vaddr += hp_unzigzag(hp_take_varint(&bytes));
            HP_PUSH(body.callees, {elf_vaddr - 1, elf_vaddr, hp_take_varint(&bytes)});
            continue;
        }
        size_t index = HP_PUSH(body.inlines, {hp_take_varint(&bytes), enclosing[kind - CALL - 1]});
        enclosing[kind - CALL] = index + 1;
        for (uint64_t left = hp_take_varint(&bytes); left && bytes.left; left--) {
            elf_vaddr += hp_unzigzag(hp_take_varint(&bytes));
            hp_ranges_paint(
                &body.innermost,
                (struct hp_range){elf_vaddr, elf_vaddr + hp_take_varint(&bytes), index});
        }
    }
    hp_ranges_sort(&body.callees);
    return body;
}

void hp_body_deinit(struct hp_body *body)
{
    free(body->inlines.items);
    free(body->innermost.items);
    free(body->callees.items);
}
