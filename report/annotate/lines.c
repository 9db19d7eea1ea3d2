// A function's sampled source lines, among their neighbours.
#include "base/text.h"
#include "report/annotate/listing.h"
#include "report/annotate/source.h"
#include "report/figures.h"

enum {
    CONTEXT_LINES = 2
};

static int by_place(const void *left, const void *right)
{
    const struct hp_spot *a = left, *b = right;
    return a->file != b->file ? strcmp(a->file, b->file) : HP_ORDER(a->line, b->line);
}

// Why the file may no longer be what was compiled, or NULL.
static const char *change_of(const struct hp_listing *listing, const struct hp_source *source,
                             const struct hp_spot *spot)
{
    const struct hp_module *module = &listing->selection.profile->modules.items[spot->module];
    // The dates of a copy say nothing about its contents.
    if (!hp_equal(source->path, spot->file))
        return NULL;
    if (source->modified_ns > listing->run->started_ns)
        return "has changed since the run";
    if (module->mtime_ns && source->modified_ns > module->mtime_ns)
        return "has changed since the program was built";
    if (source->replaced_ns > listing->run->started_ns)
        return "was replaced or may have changed since the run";
    return NULL;
}

// Reads the file of `spot`, and says so if it is missing or stale.
static void open_source(const struct hp_listing *listing, const struct hp_spot *spot,
                        struct hp_source *source, cJSON *file)
{
    struct hp_error *error =
        hp_source_read(spot->file, hp_json_string(listing->call->args, "source_dir"), source);
    const char *change = error ? NULL : change_of(listing, source, spot);
    // A relative path is looked for in the working directory, where it may name another file.
    bool is_original = *spot->file == '/' && hp_equal(source->path, spot->file);
    hp_json_add_string(file, "path", spot->file);
    hp_json_add_string(file, "state",
                       error         ? "missing"
                       : change      ? "changed"
                       : is_original ? "unchanged"
                                     : "unverified");
    if (error)
        hp_listing_warn(listing, "No source text", error);
    else if (change)
        hp_json_add_format(listing->warnings, NULL,
                           "The source '%s' %s, so the text may not be that of the sampled lines. "
                           "Fix: rebuild and record again.",
                           spot->file, change);
}

// `spots` are sorted. The rows share their locations with them.
static hp_spots with_neighbours(const hp_spots *spots)
{
    hp_spots rows = {0};
    for (size_t i = 0; i < spots->count; i++) {
        const struct hp_spot *spot = &spots->items[i];
        const struct hp_spot *previous = rows.count ? &rows.items[rows.count - 1] : NULL;
        uint64_t first = spot->line - HP_MIN(spot->line - 1, CONTEXT_LINES);
        uint64_t last = (uint64_t)spot->line + CONTEXT_LINES;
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
static void drop_unplaced(const struct hp_listing *listing, hp_spots *spots)
{
    size_t kept = 0;
    double weight = 0;
    HP_EACH (spot, *spots) {
        if (spot->line) {
            spots->items[kept++] = *spot;
        } else {
            weight += spot->total_weight;
            free(spot->locations.items);
        }
    }
    spots->count = kept;
    if (!kept)
        hp_json_add_string(listing->warnings, NULL,
                           "No source lines: the function has no line information. Fix: build with "
                           "-g, or install the debug package, and record again.");
    else if (weight >= listing->function_weight / 100)
        hp_json_add_format(listing->warnings, NULL,
                           "%.0f%% of the function is in code that the compiler gave no line.",
                           100 * weight / listing->function_weight);
}

void hp_listing_add_lines(const struct hp_listing *listing, cJSON *answer)
{
    cJSON *files = hp_json_add_array(answer, "files"), *lines = hp_json_add_array(answer, "lines");
    HP_SCOPED(hp_spots_deinit)
    hp_spots spots = hp_spots_by_line(&listing->selection, listing->functions);
    drop_unplaced(listing, &spots);
    HP_SORT(spots, by_place);
    HP_AUTO_VEC hp_spots rows = with_neighbours(&spots);
    HP_AUTO_FREE bool *chosen = hp_listing_choose_rows(listing, &rows, CONTEXT_LINES);

    HP_SCOPED(hp_source_deinit) struct hp_source source = {0};
    const char *file = NULL;
    HP_EACH (spot, rows) {
        if (!chosen[spot - rows.items])
            continue;
        if (spot->file != file) {
            file = spot->file;
            hp_source_deinit(&source);
            open_source(listing, spot, &source, hp_json_add_object(files, NULL));
        }
        HP_AUTO_FREE char *text = hp_source_line(&source, spot->line);
        if (!text && !spot->total_weight)
            continue;
        cJSON *row = hp_json_add_object(lines, NULL);
        hp_add_place(row, spot->file, spot->line);
        hp_json_add_string(row, "text", text);
        hp_listing_add_figures(listing, spot, row);
    }
}
