// A function's instructions, wherever it was compiled or inlined.
#include "report/annotate/listing.h"
#include "report/run/function.h"

static int by_address(const void *left, const void *right)
{
    const struct hp_spot *a = left, *b = right;
    return a->module != b->module ? HP_ORDER(a->module, b->module)
                                  : HP_ORDER(a->address, b->address);
}

static void add_spot(struct hp_spot *sum, const struct hp_spot *spot)
{
    sum->self_samples += spot->self_samples;
    sum->self_weight += spot->self_weight;
    sum->total_weight += spot->total_weight;
    HP_EACH (location, spot->locations)
        HP_PUSH(sum->locations, *location);
}

// Adds the function's part of the symbol that holds `spot`, with the spots up to `end` that lie in
// it. Returns the first that does not.
static const struct hp_spot *add_symbol(struct hp_listing *listing,
                                        struct hp_disassembly *disassembly,
                                        const struct hp_spot *spot, const struct hp_spot *end)
{
    const struct hp_spot *first = spot;
    const char *name =
        hp_function_name(listing->focus.selection.profile, hp_focus_function(&listing->focus));
    HP_AUTO_VEC hp_instructions all = {0};
    hp_disassembly_read(disassembly, spot->address, spot->self_samples, name, &all);
    HP_EACH (instruction, all) {
        uint64_t next = instruction->address + instruction->length;
        if (!instruction->file && !(spot < end && spot->address < next))
            continue;
        struct hp_spot sum = {.module = first->module};
        for (; spot < end && spot->address < next; spot++)
            add_spot(&sum, spot);
        HP_PUSH(listing->instructions, {sum, .instruction = *instruction});
    }
    return HP_MAX(spot, first + 1);
}

static void add_module(struct hp_listing *listing, const struct hp_spot *spot,
                       const struct hp_spot *end)
{
    struct hp_disassembly *disassembly = NULL;
    HP_AUTO(hp_error)
    struct hp_error *error = hp_disassembly_create(
        &listing->focus.selection.profile->modules.items[spot->module], &disassembly);
    if (error) {
        hp_warn_of_error(&listing->answer.notes, HP_NOTE_NO_INSTRUCTIONS, "No instructions", error);
        return;
    }
    HP_PUSH(listing->modules, disassembly);
    while (spot < end)
        spot = add_symbol(listing, disassembly, spot, end);
}

void hp_listing_add_instructions(struct hp_listing *listing)
{
    HP_SCOPED(hp_spots_deinit)
    hp_spots spots = hp_spots_by_address(&listing->focus.selection, listing->focus.functions);
    HP_SORT(spots, by_address);
    const char *last_path = NULL;
    for (size_t first = 0, end = 0; first < spots.count; first = end) {
        while (end < spots.count && spots.items[end].module == spots.items[first].module)
            end++;
        // Each repeat has a module of its own for generated code, and one note does for all.
        const struct hp_module *module =
            &listing->focus.selection.profile->modules.items[spots.items[first].module];
        if (module->kind != HP_MODULE_JIT || module->path != last_path)
            add_module(listing, &spots.items[first], spots.items + end);
        last_path = module->path;
    }
}
