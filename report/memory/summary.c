#include "report/memory/summary.h"

#include <inttypes.h>

#include "report/figures.h"
#include "report/memory/rates.h"

enum {
    SCREENFUL = 6,
    // Only for ranking: roughly what a misprediction costs, so that it weighs against loads.
    MISPREDICT_CYCLES = 15,
    FIGURES_WIDTH = 80,
    LEAST_NAME_WIDTH = 20,
};

static void add_to_group(hp_memory_groups *groups, struct hp_map *index, uint64_t key_a,
                         uint64_t key_b, const struct hp_memory_row *row)
{
    uint64_t group = HP_FIND_OR_PUSH(index, key_a, key_b, *groups, {.location = row->location});
    hp_memory_counts_add(&groups->items[group].counts, &row->counts);
}

static uint64_t cost(const struct hp_memory_group *group)
{
    const uint64_t *of = group->counts.of;
    return of[HP_LOAD_CYCLES] + of[HP_FETCH_CYCLES] + MISPREDICT_CYCLES * of[HP_MISPREDICTS];
}

static int costliest_first(const void *left, const void *right)
{
    const struct hp_memory_group *a = left, *b = right;
    if (cost(a) != cost(b))
        return HP_ORDER(cost(b), cost(a));
    return a->counts.of[HP_OPS] != b->counts.of[HP_OPS]
               ? HP_ORDER(b->counts.of[HP_OPS], a->counts.of[HP_OPS])
               : HP_ORDER(a->location, b->location);
}

// Code that was inlined into a chosen function is part of it.
static bool is_within(const struct hp_profile *profile, const struct hp_location *location,
                      const bool *functions)
{
    for (uint32_t i = 0; functions && i < location->frame_count; i++)
        if (functions[profile->frames.items[location->first_frame + i].function])
            return true;
    return !functions;
}

static const struct hp_frame *frame_of(const struct hp_profile *profile, uint32_t location)
{
    return &profile->frames.items[profile->locations.items[location].first_frame];
}

// Code without line numbers is told apart by address.
struct hp_memory_summary hp_memory_summarise(const struct hp_focus *focus)
{
    const struct hp_profile *profile = focus->selection.profile;
    struct hp_memory_summary summary = {
        profile,
        .table = hp_memory_table_of(&focus->selection.run->memory, focus->selection.choice.event)};
    if (!summary.table)
        return summary;
    HP_SCOPED(hp_map_deinit) struct hp_map tids = {0}, functions = {0}, lines = {0};
    for (size_t i = 0; focus->threads && i < profile->threads.count; i++)
        if (focus->threads[i])
            hp_map_put(&tids, profile->threads.items[i].tid, 0, true);
    HP_EACH (row, summary.table->rows) {
        const struct hp_location *location = &profile->locations.items[row->location];
        hp_memory_counts_add(&summary.whole, &row->counts);
        if ((focus->threads && !hp_map_get(&tids, row->tid, 0)) ||
            !is_within(profile, location, focus->functions))
            continue;
        const struct hp_frame *frame = frame_of(profile, row->location);
        hp_memory_counts_add(&summary.selected, &row->counts);
        add_to_group(&summary.functions, &functions, frame->function, 0, row);
        add_to_group(&summary.lines, &lines, hp_pair(frame->function, frame->line),
                     frame->line ? hp_string_id(frame->file) : location->address, row);
        add_to_group(&summary.locations, &summary.by_location, row->location, 0, row);
    }
    HP_SORT(summary.functions, costliest_first);
    HP_SORT(summary.lines, costliest_first);
    return summary;
}

void hp_memory_summary_deinit(struct hp_memory_summary *summary)
{
    free(summary->functions.items);
    free(summary->lines.items);
    free(summary->locations.items);
    hp_map_deinit(&summary->by_location);
}

struct hp_memory_counts hp_memory_at(const struct hp_memory_summary *summary,
                                     const hp_index_vec *locations)
{
    struct hp_memory_counts sum = {0};
    HP_EACH (location, *locations) {
        uint64_t known = hp_map_get(&summary->by_location, *location, 0);
        if (known)
            hp_memory_counts_add(&sum, &summary->locations.items[known - 1].counts);
    }
    return sum;
}

static void add_rows(const struct hp_memory_summary *summary, bool by_line,
                     const struct hp_view *view, cJSON *rows)
{
    const struct hp_profile *profile = summary->profile;
    hp_memory_groups groups = by_line ? summary->lines : summary->functions;
    groups.count = hp_view_wanted(view, groups.count, SCREENFUL);
    HP_EACH (group, groups) {
        const struct hp_location *location = &profile->locations.items[group->location];
        const struct hp_frame *frame = frame_of(profile, group->location);
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", profile->functions.items[frame->function].name);
        hp_json_add_string(row, "module", profile->modules.items[location->module].name);
        if (by_line) {
            hp_add_place(row, frame->file, frame->line);
            hp_json_add_format(row, "address", "0x%" PRIx64, location->address);
        }
        hp_json_add_number(row, "samples", group->counts.of[HP_OPS]);
        hp_memory_add_rates(&group->counts, &summary->whole, row);
    }
}

void hp_memory_add_json(const struct hp_memory_summary *summary, struct hp_view *view,
                        cJSON *report)
{
    if (!summary->table)
        return;
    cJSON *memory = hp_json_add_object(report, "memory");
    hp_json_add_bool(memory, "filtered", summary->table->filtered);
    hp_json_add_string(memory, "latency_of",
                       summary->table->times_misses_only ? "l1_misses" : "loads");
    hp_json_add_number(memory, "samples", summary->selected.of[HP_OPS]);
    hp_memory_add_rates(&summary->selected, &summary->whole, memory);
    add_rows(summary, false, view, hp_json_add_array(memory, "functions"));
    add_rows(summary, true, view, hp_json_add_array(memory, "lines"));
}

static void write_totals(const struct hp_memory_summary *summary, struct hp_view *view)
{
    static const enum hp_memory_counter kinds[] = {HP_LOADS, HP_STORES, HP_BRANCHES, HP_FETCHES};
    const uint64_t *of = summary->selected.of;
    hp_ink_print(view, HP_INK_BOLD, "\nSampled instructions:");
    for (size_t i = 0, shown = 0; i < HP_COUNT(kinds); i++)
        if (summary->whole.of[kinds[i]])
            hp_print(view, "%s %" PRIu64 " %s", shown++ ? "," : "", of[kinds[i]],
                     hp_memory_counter_keys[kinds[i]]);
    hp_print(view, of[HP_BRANCHES] ? " (%.1f%% mispredicted)\n" : "\n",
             hp_ratio_pct(of[HP_MISPREDICTS], of[HP_BRANCHES]));
    HP_AUTO_FREE char *sources = NULL;
    for (int source = HP_FROM_L1; source <= HP_FROM_UNKNOWN; source++)
        if (of[source])
            hp_append(&sources, "%s%s %" PRIu64 " (%.0f%%)", sources ? ", " : "",
                      hp_memory_source_title(source), of[source],
                      hp_ratio_pct(of[source], of[HP_LOADS]));
    if (sources)
        hp_write_wrapped(view, "  Loads came from ", "%s", sources);
    if (of[HP_TIMED_LOADS])
        hp_print(view, "  Latency of %s: %.1f cycles on average, %" PRIu64 " at most\n",
                 summary->table->times_misses_only ? "L1 misses" : "loads",
                 (double)of[HP_LOAD_CYCLES] / of[HP_TIMED_LOADS], of[HP_MOST_LOAD_CYCLES]);
    if (summary->table->filtered)
        hp_print(view, "  The event samples only slow accesses, so these rates are among those.\n");
}

void hp_memory_write(const struct hp_memory_summary *summary, bool by_line, struct hp_view *view)
{
    if (!summary->table)
        return;
    write_totals(summary, view);
    HP_SCOPED(hp_table_deinit) struct hp_table table = {0};
    table.alignment = hp_table_right_then_left(hp_memory_add_titles(&summary->whole, &table));
    hp_table_add(&table, HP_INK_DIM, by_line ? "line" : "function");
    hp_memory_groups groups = by_line ? summary->lines : summary->functions;
    groups.count = hp_view_wanted(view, groups.count, SCREENFUL);
    HP_EACH (group, groups) {
        const struct hp_frame *frame = frame_of(summary->profile, group->location);
        HP_AUTO_FREE char *place =
            !by_line      ? hp_short_name(summary->profile->functions.items[frame->function].name,
                                          HP_MAX(LEAST_NAME_WIDTH, view->width - FIGURES_WIDTH))
            : frame->line ? hp_place_of(frame->file, frame->line, "")
                          : hp_format("0x%" PRIx64,
                                      summary->profile->locations.items[group->location].address);
        hp_memory_add_cells(&group->counts, &summary->whole, &table);
        hp_table_add(&table, HP_INK_PLAIN, "%s", place);
    }
    if (groups.count)
        hp_table_write(&table, view);
}
