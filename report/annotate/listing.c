#include "report/annotate/listing.h"

#include "report/run/report.h"

static void rows_deinit(hp_listing_rows *rows)
{
    HP_EACH (row, *rows) {
        free(row->spot.locations.items);
        free(row->text);
    }
    free(rows->items);
}

static void deinit(void *self)
{
    struct hp_listing *listing = self;
    hp_focus_deinit(&listing->focus);
    hp_calls_deinit(&listing->calls);
    hp_memory_summary_deinit(&listing->memory);
    hp_slot_map_destroy(listing->slots);
    free(listing->findings.items);
    free(listing->files.items);
    rows_deinit(&listing->lines);
    rows_deinit(&listing->instructions);
    HP_EACH (module, listing->modules)
        hp_disassembly_destroy(*module);
    free(listing->modules.items);
}

static struct hp_error *focus_on_hottest(const struct hp_run *run, struct hp_listing *listing)
{
    HP_AUTO(hp_answer) struct hp_answer *answer = NULL;
    struct hp_focus *focus = &listing->focus;
    HP_TRY(hp_report(run, &(struct hp_report_options){.scope = focus->scope}, &answer));
    uint32_t function = ((const struct hp_report *)answer)->diagnosis.hottest;
    if (function == HP_NO_FUNCTION)
        return hp_error_create(HP_ERROR_NOT_FOUND, "no function has a sample");
    free(focus->functions);
    focus->functions = hp_alloc(run->profile->functions.count, sizeof(*focus->functions));
    focus->functions[function] = true;
    focus->scope.function = run->profile->functions.items[function].name;
    return NULL;
}

struct hp_error *hp_annotate(const struct hp_run *run, const struct hp_listing_options *options,
                             struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {.json = hp_listing_add_json,
                                               .warns = true,
                                               .text = hp_listing_write_text,
                                               .csv = hp_listing_write_csv,
                                               .deinit = deinit};
    struct hp_listing *listing = hp_answer_create(&kind, sizeof(*listing), out);
    HP_TRY(hp_focus_on(&options->scope, run, &listing->answer.notes, &listing->focus));
    HP_TRY(options->scope.function ? NULL : focus_on_hottest(run, listing));
    listing->calls = hp_calls_compute(&listing->focus.selection, listing->focus.functions);
    listing->memory = hp_memory_summarise(&listing->focus);
    listing->slots = hp_slot_map_create(&listing->focus.selection, &listing->answer.notes);
    if ((listing->memory.table || listing->slots) &&
        !hp_stretch_is_whole(listing->focus.selection.choice.stretch))
        hp_warn(&listing->answer.notes, HP_NOTE_NOT_BY_TIME,
                "Figures of memory and top-down have no times, and are of the whole run.");
    listing->findings = hp_findings_in(&listing->focus);
    hp_listing_add_lines(listing, options->source_directory);
    if (options->with_instructions)
        hp_listing_add_instructions(listing);
    return NULL;
}
