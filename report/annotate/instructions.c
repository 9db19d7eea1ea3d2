// A function's instructions, wherever it was compiled or inlined.
#include <inttypes.h>

#include "report/annotate/listing.h"
#include "report/figures.h"
#include "symbolize/disassembly.h"

enum {
    CONTEXT_INSTRUCTIONS = 3
};

// Two arrays of one length: the instructions, and what was sampled on each.
struct code {
    hp_instructions instructions;
    hp_spots figures;
    HP_VEC(struct hp_disassembly *) modules; // these own the instructions' strings
};

static void code_deinit(struct code *code)
{
    free(code->instructions.items);
    hp_spots_deinit(&code->figures);
    HP_EACH (module, code->modules)
        hp_disassembly_destroy(*module);
    free(code->modules.items);
}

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
static const struct hp_spot *add_symbol(const struct hp_listing *listing,
                                        struct hp_disassembly *disassembly,
                                        const struct hp_spot *spot, const struct hp_spot *end,
                                        struct code *code)
{
    const struct hp_spot *first = spot;
    HP_AUTO_VEC hp_instructions all = {0};
    hp_disassembly_read(disassembly, spot->address, spot->self_samples, listing->name, &all);
    HP_EACH (instruction, all) {
        uint64_t next = instruction->address + instruction->length;
        if (!instruction->file && !(spot < end && spot->address < next))
            continue;
        struct hp_spot sum = {.module = first->module};
        for (; spot < end && spot->address < next; spot++)
            add_spot(&sum, spot);
        HP_PUSH(code->instructions, *instruction);
        HP_PUSH(code->figures, sum);
    }
    return HP_MAX(spot, first + 1);
}

static void add_module(const struct hp_listing *listing, const struct hp_spot *spot,
                       const struct hp_spot *end, struct code *code)
{
    struct hp_disassembly *disassembly = NULL;
    struct hp_error *error = hp_disassembly_create(
        &listing->selection.profile->modules.items[spot->module], &disassembly);
    if (error) {
        hp_listing_warn(listing, "No instructions", error);
        return;
    }
    HP_PUSH(code->modules, disassembly);
    while (spot < end)
        spot = add_symbol(listing, disassembly, spot, end, code);
}

void hp_listing_add_instructions(const struct hp_listing *listing, cJSON *answer)
{
    HP_SCOPED(hp_spots_deinit)
    hp_spots spots = hp_spots_by_address(&listing->selection, listing->functions);
    HP_SORT(spots, by_address);
    HP_SCOPED(code_deinit) struct code code = {0};
    for (size_t first = 0, end = 0; first < spots.count; first = end) {
        while (end < spots.count && spots.items[end].module == spots.items[first].module)
            end++;
        add_module(listing, &spots.items[first], spots.items + end, &code);
    }

    cJSON *rows = hp_json_add_array(answer, "instructions");
    HP_AUTO_FREE bool *chosen =
        hp_listing_choose_rows(listing, &code.figures, CONTEXT_INSTRUCTIONS);
    for (size_t i = 0; i < code.instructions.count; i++) {
        if (!chosen[i])
            continue;
        const struct hp_instruction *instruction = &code.instructions.items[i];
        const struct hp_spot *figures = &code.figures.items[i];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "module",
                           listing->selection.profile->modules.items[figures->module].name);
        hp_json_add_format(row, "address", "0x%" PRIx64, instruction->address);
        hp_json_add_number(row, "length", instruction->length);
        hp_json_add_string(row, "text", instruction->text);
        hp_json_add_string(row, "target", instruction->target);
        hp_add_place(row, instruction->file, instruction->line);
        hp_listing_add_figures(listing, figures, row);
    }
}
