// A function's sampled source lines, among their neighbours.
#include "report/annotate/listing.h"
#include "report/annotate/source.h"
#include "report/figures.h"

static int by_place(const void *left, const void *right)
{
    const struct hp_spot *a = left, *b = right;
    return a->file != b->file ? strcmp(a->file, b->file) : HP_ORDER(a->line, b->line);
}

// Reads the file of `spot`, and says so if it is missing or stale.
static void open_source(struct hp_listing *listing, const struct hp_spot *spot,
                        const char *directory, struct hp_source *source)
{
    HP_AUTO(hp_error) struct hp_error *error = hp_source_read(spot->file, directory, source);
    const char *change =
        error ? NULL
              : hp_source_change(source, spot->file, listing->focus.selection.run, spot->module);
    // A relative path is looked for in the working directory, where it may name another file.
    bool is_original = *spot->file == '/' && hp_equal(source->path, spot->file);
    HP_PUSH(listing->files, {spot->file, error         ? "missing"
                                         : change      ? "changed"
                                         : is_original ? "unchanged"
                                                       : "unverified"});
    if (error)
        hp_warn_of_error(&listing->answer.notes, HP_NOTE_NO_SOURCE, "No source text", error);
    else if (change)
        hp_fix(hp_warn(&listing->answer.notes, HP_NOTE_SOURCE_CHANGED,
                       "The source '%s' %s, so the text may not be that of the sampled lines.",
                       spot->file, change),
               "rebuild and record again");
}

// `spots` are sorted. The rows share their locations with them.
static hp_spots with_neighbours(const hp_spots *spots)
{
    hp_spots rows = {0};
    for (size_t i = 0; i < spots->count; i++) {
        const struct hp_spot *spot = &spots->items[i];
        const struct hp_spot *previous = rows.count ? &rows.items[rows.count - 1] : NULL;
        uint64_t first = spot->line - HP_MIN(spot->line - 1, HP_CONTEXT_LINES);
        uint64_t last = (uint64_t)spot->line + HP_CONTEXT_LINES;
        if (previous && previous->file == spot->file)
            first = HP_MAX(first, previous->line + 1ULL);
        if (i + 1 < spots->count && spot[1].file == spot->file)
            last = HP_MIN(last, spot[1].line - 1);
        for (uint64_t line = first; line <= HP_MIN(last, UINT32_MAX); line++)
            HP_PUSH(rows, line == spot->line ? *spot
                                             : (struct hp_spot){.file = spot->file,
                                                                .line = line,
                                                                .module = spot->module});
    }
    return rows;
}

// Removes the spots that have no line, and says how much they held.
static void drop_unplaced(struct hp_listing *listing, hp_spots *spots)
{
    double weight = 0;
    HP_EACH (spot, *spots) {
        weight += spot->line ? 0 : spot->total_weight;
        free(spot->line ? NULL : spot->locations.items);
    }
    HP_KEEP(spot, *spots, spot->line);
    double pct = hp_ratio_pct(weight, listing->calls.total_weight);
    if (!spots->count)
        hp_fix(hp_warn(&listing->answer.notes, HP_NOTE_NO_LINES,
                       "No source lines: the function has no line information."),
               "build with -g, or install the debug package, and record again");
    else if (pct >= 1)
        hp_warn(&listing->answer.notes, HP_NOTE_NO_LINES,
                "%.0f%% of the function is in code that the compiler gave no line.", pct);
}

void hp_listing_add_lines(struct hp_listing *listing, const char *source_directory)
{
    HP_AUTO_VEC hp_spots spots =
        hp_spots_by_line(&listing->focus.selection, listing->focus.functions);
    drop_unplaced(listing, &spots);
    HP_SORT(spots, by_place);
    HP_AUTO_VEC hp_spots rows = with_neighbours(&spots);
    HP_SCOPED(hp_source_deinit) struct hp_source source = {0};
    HP_EACH (spot, rows) {
        if (spot == rows.items || spot->file != spot[-1].file) {
            hp_source_deinit(&source);
            open_source(listing, spot, source_directory, &source);
        }
        char *text = hp_source_line(&source, spot->line);
        if (text || spot->total_weight || spot->locations.items)
            HP_PUSH(listing->lines, {*spot, .text = text});
    }
}
