// The listing as JSON, text and CSV.
#include <inttypes.h>

#include "report/annotate/listing.h"
#include "report/figures.h"
#include "report/findings/wording.h"
#include "report/memory/rates.h"
#include "report/run/function.h"
#include "report/text/csv.h"

enum {
    SCREENFUL_OF_HOT_ROWS = 8,
    CONTEXT_INSTRUCTIONS = 3,
    MOST_DRAWN_LOOPS = 3,
    FIGURES_WIDTH = 32,
    LEAST_TEXT_WIDTH = 48
};

typedef HP_VEC(const struct hp_listing_row *) chosen_rows;

static int heaviest_first(const void *left, const void *right)
{
    const struct hp_listing_row *a = *(const struct hp_listing_row *const *)left,
                                *b = *(const struct hp_listing_row *const *)right;
    return a->spot.total_weight != b->spot.total_weight
               ? HP_ORDER(b->spot.total_weight, a->spot.total_weight)
               : HP_ORDER(a, b);
}

// The hottest rows that the view wants and has room for, among their neighbours; or every row.
static chosen_rows choose_rows(const struct hp_listing *listing, const hp_listing_rows *rows,
                               struct hp_view *view)
{
    size_t context = rows == &listing->lines ? HP_CONTEXT_LINES : CONTEXT_INSTRUCTIONS;
    chosen_rows hot = {0};
    HP_EACH (row, *rows)
        if (row->spot.total_weight > 0)
            HP_PUSH(hot, row);
    HP_SORT(hot, heaviest_first);
    bool all = hp_view_wanted(view, SIZE_MAX, SCREENFUL_OF_HOT_ROWS) == SIZE_MAX &&
               (!view->most_rows || rows->count <= view->most_rows);
    HP_AUTO_FREE bool *flags = hp_alloc(rows->count, sizeof(*flags));
    size_t wanted = hp_view_wanted(view, hot.count, SCREENFUL_OF_HOT_ROWS), kept = wanted;
    if (view->most_rows && !all) // text has a row for each gap too
        kept = HP_MIN(wanted, HP_MAX(view->most_rows / (2 * context + 2), 1));
    if (kept < wanted)
        HP_PUSH(view->cuts,
                {rows == &listing->lines ? "hottest lines" : "hottest instructions", kept, wanted});
    for (size_t rank = 0; rank < kept && rank < hot.count; rank++) {
        size_t index = hot.items[rank] - rows->items,
               reach = view->most_rows && view->most_rows <= 2 * context ? 0 : context;
        for (size_t i = index - HP_MIN(index, reach); i <= index + reach && i < rows->count; i++)
            flags[i] = true;
    }
    hot.count = 0;
    HP_EACH (row, *rows)
        if (all || flags[row - rows->items])
            HP_PUSH(hot, row);
    return hot;
}

static const char *module_of(const struct hp_listing *listing, const struct hp_listing_row *row)
{
    return listing->focus.selection.profile->modules.items[row->spot.module].name;
}

static void add_figures(const struct hp_listing *listing, const struct hp_spot *spot, cJSON *row)
{
    hp_add_ratio(row, "self_share_pct", spot->self_weight, listing->calls.total_weight);
    hp_add_ratio(row, "share_pct", spot->total_weight, listing->calls.total_weight);
    hp_add_share(row, "self_pct", "self_seconds", &listing->focus.selection.account,
                 spot->self_weight);
    hp_add_share(row, "total_pct", "total_seconds", &listing->focus.selection.account,
                 spot->total_weight);
    hp_json_add_number(row, "self_samples", spot->self_samples);
    struct hp_memory_counts counts = hp_memory_at(&listing->memory, &spot->locations);
    if (spot->locations.count && listing->memory.table)
        hp_memory_add_rates(&counts, &listing->memory.whole, row);
}

static bool is_at(const struct hp_shown_finding *shown, const struct hp_listing_row *line)
{
    return shown->frame && shown->frame->file == line->spot.file &&
           shown->frame->line == line->spot.line;
}

void hp_listing_add_json(const void *self, struct hp_view *view, cJSON *json)
{
    const struct hp_listing *listing = self;
    hp_json_add_string(json, "run_id", listing->focus.selection.run->id);
    hp_json_add_string(json, "event", listing->focus.selection.event->name);
    hp_focus_add_json(&listing->focus, json);
    hp_function_add_json(&listing->focus, &listing->calls, hp_json_add_object(json, "function"));
    hp_attribution_add_json(&listing->focus.selection, json);
    hp_findings_add_json(&listing->findings, &listing->focus.selection, view, json);
    cJSON *rows = hp_json_add_array(json, "files");
    HP_EACH (file, listing->files) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "path", file->path);
        hp_json_add_string(row, "state", file->state);
    }
    HP_AUTO_VEC chosen_rows lines = choose_rows(listing, &listing->lines, view),
                            instructions = choose_rows(listing, &listing->instructions, view);
    rows = hp_json_add_array(json, "lines");
    HP_EACH (line, lines) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_add_place(row, (*line)->spot.file, (*line)->spot.line);
        hp_json_add_string(row, "text", (*line)->text);
        add_figures(listing, &(*line)->spot, row);
        hp_slot_map_add_locations(listing->slots, &(*line)->spot.locations, row);
        cJSON *kinds = NULL;
        HP_EACH (shown, listing->findings) {
            if (!is_at(shown, *line))
                continue;
            kinds = kinds ? kinds : hp_json_add_array(row, "findings");
            hp_json_add_string(kinds, NULL, hp_finding_names[shown->finding->kind]);
        }
    }
    rows = hp_json_add_array(json, "instructions");
    HP_EACH (each, instructions) {
        const struct hp_instruction *instruction = &(*each)->instruction;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "module", module_of(listing, *each));
        hp_json_add_format(row, "address", "0x%" PRIx64, instruction->address);
        hp_json_add_number(row, "length", instruction->length);
        hp_json_add_string(row, "text", instruction->text);
        hp_json_add_string(row, "target", instruction->target);
        hp_json_add_bool(row, "jump_target", instruction->is_jump_target);
        hp_json_add_number(row, "loop_depth", instruction->loop_depth);
        hp_add_place(row, instruction->file, instruction->line);
        add_figures(listing, &(*each)->spot, row);
    }
}

static void add_figure_cells(const struct hp_listing *listing, const struct hp_spot *spot,
                             struct hp_table *table)
{
    const double weights[] = {spot->self_weight, spot->total_weight};
    for (size_t i = 0; i < HP_COUNT(weights); i++) {
        double pct = hp_ratio_pct(weights[i], listing->calls.total_weight);
        if (pct > 0)
            hp_table_add(table, hp_heat_ink(pct), "%.1f%%", pct);
        else
            hp_table_add(table, HP_INK_DIM, "%s", "");
    }
    struct hp_memory_counts counts = hp_memory_at(&listing->memory, &spot->locations);
    hp_memory_add_cells(spot->locations.count ? &counts : NULL, &listing->memory.whole, table);
}

static void add_line_cells(const struct hp_listing *listing, const struct hp_listing_row *row,
                           int width, struct hp_table *table)
{
    // Code reads better wrapped than cut, unless it was generated.
    HP_AUTO_FREE char *text = hp_text_elide(row->text ? row->text : "", 3 * width);
    enum hp_ink ink = HP_INK_PLAIN;
    HP_EACH (shown, listing->findings) {
        if (!is_at(shown, row))
            continue;
        hp_append(&text, "%s%s", ink ? ", " : "  ← ", hp_finding_title(shown->finding->kind));
        ink = HP_INK_BOLD;
    }
    hp_table_add(table, HP_INK_DIM, "%u", row->spot.line);
    hp_table_add(table, ink, "%s", text);
}

// A column for each depth of loop in the listing, and one for the targets of jumps.
static char *margin_of(const struct hp_instruction *instruction, unsigned deepest)
{
    char *margin = NULL;
    unsigned depth = instruction->loop_depth;
    for (unsigned level = 1; level <= deepest; level++)
        hp_append(&margin, "%s",
                  level > depth                                ? " "
                  : level + instruction->loops_started > depth ? "┌"
                  : level + instruction->loops_ended > depth   ? "└"
                                                               : "│");
    hp_append(&margin, instruction->is_jump_target ? "> " : "  ");
    return margin;
}

static void add_instruction_cells(const struct hp_instruction *instruction, unsigned deepest,
                                  int width, struct hp_table *table)
{
    HP_AUTO_FREE char *target =
        hp_short_name(instruction->target ? instruction->target : "", width / 2);
    HP_AUTO_FREE char *text = hp_format(*target ? "%s <%s>" : "%s%s", instruction->text, target),
                      *place = hp_place_of(instruction->file, instruction->line, ""),
                      *margin = margin_of(instruction, deepest);
    hp_table_add(table, HP_INK_DIM, "0x%" PRIx64, instruction->address);
    hp_table_add(table, HP_INK_PLAIN, "%s%-*s%s%s", margin, *place ? LEAST_TEXT_WIDTH : 0, text,
                 *place ? "  " : "", place);
}

static bool follows(const struct hp_listing_row *row, const struct hp_listing_row *last,
                    bool are_lines)
{
    return are_lines
               ? row->spot.line == last->spot.line + 1
               : row->instruction.address == last->instruction.address + last->instruction.length;
}

// Rows of one file, or of one module, go under its name.
static void write_rows(const struct hp_listing *listing, const hp_listing_rows *all,
                       struct hp_view *view)
{
    bool are_lines = all == &listing->lines;
    int width = HP_MAX(view->width - FIGURES_WIDTH, LEAST_TEXT_WIDTH);
    HP_AUTO_VEC chosen_rows rows = choose_rows(listing, all, view);
    unsigned deepest = 0;
    HP_EACH (row, rows)
        deepest = HP_MAX(deepest, HP_MIN((*row)->instruction.loop_depth, MOST_DRAWN_LOOPS));
    for (size_t i = 0; i < rows.count;) {
        const char *group =
            are_lines ? rows.items[i]->spot.file : module_of(listing, rows.items[i]);
        HP_SCOPED(hp_table_deinit) struct hp_table table = {0};
        hp_table_add(&table, HP_INK_DIM, "self|total");
        const struct hp_slot_map *slots = are_lines ? listing->slots : NULL;
        size_t columns = hp_memory_add_titles(&listing->memory.whole, &table);
        table.alignment =
            hp_table_right_then_left(columns + hp_slot_map_add_titles(slots, &table) + 3);
        hp_table_add(&table, HP_INK_DIM, are_lines ? "line" : "address");
        hp_table_add(&table, HP_INK_BOLD, "%s", group);
        for (size_t first = i;
             i < rows.count &&
             group == (are_lines ? rows.items[i]->spot.file : module_of(listing, rows.items[i]));
             i++) {
            if (i > first && !follows(rows.items[i], rows.items[i - 1], are_lines)) {
                add_figure_cells(listing, &(struct hp_spot){0}, &table);
                hp_slot_map_add_cells(slots, &(hp_index_vec){0}, &table);
                hp_table_add(&table, HP_INK_DIM, "…|");
            }
            add_figure_cells(listing, &rows.items[i]->spot, &table);
            hp_slot_map_add_cells(slots, &rows.items[i]->spot.locations, &table);
            if (are_lines)
                add_line_cells(listing, rows.items[i], width, &table);
            else
                add_instruction_cells(&rows.items[i]->instruction, deepest, width, &table);
        }
        hp_print(view, "\n");
        hp_table_write(&table, view);
    }
}

void hp_listing_write_text(const void *self, struct hp_view *view)
{
    const struct hp_listing *listing = self;
    const struct hp_selection *selection = &listing->focus.selection;
    hp_print(view, "%s in run %.8s; rows are shares of the function's total\n",
             selection->event->name, selection->run->id);
    hp_attribution_write(selection, view);
    hp_focus_write(&listing->focus, view);
    hp_function_write(&listing->focus, &listing->calls, view);
    hp_write_notes(view, &listing->answer.notes, HP_NOTE_CODE_COUNT);
    write_rows(listing, &listing->lines, view);
    hp_findings_write(&listing->findings, selection, view);
    write_rows(listing, &listing->instructions, view);
}

void hp_listing_write_csv(const cJSON *json, FILE *out)
{
    HP_AUTO(cJSON) cJSON *rows = hp_allocated(cJSON_Duplicate(hp_json_get(json, "lines"), true));
    HP_EACH_JSON (instruction, hp_json_get(json, "instructions"))
        hp_json_add(rows, NULL, cJSON_Duplicate(instruction, true));
    HP_AUTO_FREE char *keys = hp_strdup("file,line,address,text,self_share_pct,share_pct,self_pct,"
                                        "total_pct,self_seconds,total_seconds,self_samples");
    hp_memory_append_keys(rows, &keys);
    hp_csv_write_rows(out, keys, rows);
}
