#include "report/memory/report.h"

#include <inttypes.h>
#include <math.h>

#include "profile/memory.h"
#include "report/memory/columns.h"
#include "report/run/report.h"

enum {
    TEXT_ROWS = 6,
    // Only for ranking: roughly what a misprediction costs, so that it weighs against loads.
    MISPREDICT_CYCLES = 15,
};

struct group {
    uint32_t location; // the first that fell in it
    struct hp_memory_counts counts;
};

struct grouping {
    HP_VEC(struct group) groups;
    struct hp_map index;
};

static void grouping_deinit(struct grouping *grouping)
{
    free(grouping->groups.items);
    hp_map_deinit(&grouping->index);
}

static void add_to_group(struct grouping *grouping, uint64_t key_a, uint64_t key_b,
                         const struct hp_memory_row *row)
{
    uint64_t known = hp_map_get(&grouping->index, key_a, key_b);
    if (!known) {
        known = HP_PUSH(grouping->groups, {.location = row->location}) + 1;
        hp_map_put(&grouping->index, key_a, key_b, known);
    }
    hp_memory_counts_add(&grouping->groups.items[known - 1].counts, &row->counts);
}

static uint64_t cost(const struct group *group)
{
    const uint64_t *of = group->counts.of;
    return of[HP_LOAD_CYCLES] + of[HP_FETCH_CYCLES] + MISPREDICT_CYCLES * of[HP_MISPREDICTS];
}

static int costliest_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (cost(a) != cost(b))
        return HP_ORDER(cost(b), cost(a));
    return a->counts.of[HP_OPS] != b->counts.of[HP_OPS]
               ? HP_ORDER(b->counts.of[HP_OPS], a->counts.of[HP_OPS])
               : HP_ORDER(a->location, b->location);
}

struct summary {
    const struct hp_profile *profile;
    const struct hp_memory_counts *whole;
    struct hp_memory_counts selected;
    struct grouping functions, lines;
};

static void summary_deinit(struct summary *summary)
{
    grouping_deinit(&summary->functions);
    grouping_deinit(&summary->lines);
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

// Code without line numbers is told apart by address.
static void summarise(struct summary *summary, const struct hp_memory_table *table,
                      const bool *threads, const bool *functions)
{
    const struct hp_profile *profile = summary->profile;
    HP_SCOPED(hp_map_deinit) struct hp_map tids = {0};
    for (size_t i = 0; threads && i < profile->threads.count; i++)
        if (threads[i])
            hp_map_put(&tids, profile->threads.items[i].tid, 0, true);
    HP_EACH (row, table->rows) {
        const struct hp_location *location = &profile->locations.items[row->location];
        if ((threads && !hp_map_get(&tids, row->tid, 0)) ||
            !is_within(profile, location, functions))
            continue;
        const struct hp_frame *frame = &profile->frames.items[location->first_frame];
        hp_memory_counts_add(&summary->selected, &row->counts);
        add_to_group(&summary->functions, frame->function, 0, row);
        add_to_group(&summary->lines, hp_pair(frame->function, frame->line),
                     frame->line ? hp_string_id(frame->file) : location->address, row);
    }
}

static void add_rows(const struct summary *summary, struct grouping *grouping, size_t most,
                     bool with_line, cJSON *rows)
{
    const struct hp_profile *profile = summary->profile;
    HP_SORT(grouping->groups, costliest_first);
    for (size_t i = 0; i < HP_MIN(grouping->groups.count, most); i++) {
        const struct group *group = &grouping->groups.items[i];
        const struct hp_location *location = &profile->locations.items[group->location];
        const struct hp_frame *frame = &profile->frames.items[location->first_frame];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", profile->functions.items[frame->function].name);
        hp_json_add_string(row, "module", profile->modules.items[location->module].name);
        if (with_line) {
            hp_json_add_string(row, "file", frame->line ? frame->file : NULL);
            hp_json_add_number(row, "line", frame->line ? frame->line : NAN);
            hp_json_add_format(row, "address", "0x%" PRIx64, location->address);
        }
        hp_json_add_number(row, "samples", group->counts.of[HP_OPS]);
        hp_memory_counts_describe(&group->counts, summary->whole, row);
        hp_memory_add_served_by(row);
    }
}

static void add_json(const struct hp_call *call, const struct hp_run *run, cJSON *report)
{
    if (!hp_memory_is_measured(run))
        return;
    // The report itself has refused a selection that fails.
    HP_SCOPED(hp_report_selection_deinit) struct hp_selection selection = {0};
    HP_AUTO_FREE bool *functions = NULL;
    HP_AUTO(hp_error) struct hp_error *error = hp_report_select(call, run, &selection);
    if (!error)
        error = hp_report_choose_functions(call, &selection, &functions);
    if (error)
        return;
    HP_SCOPED(hp_memory_table_deinit)
    struct hp_memory_table table = hp_memory_table_read(run, selection.event);
    if (!table.rows.count)
        return;
    HP_SCOPED(summary_deinit)
    struct summary summary = {.profile = run->profile, .whole = &table.whole};
    summarise(&summary, &table, selection.threads, functions);

    cJSON *memory = hp_json_add_object(report, "memory");
    hp_json_add_bool(memory, "filtered", table.filtered);
    hp_json_add_string(memory, "latency_of", table.times_misses_only ? "l1_misses" : "loads");
    hp_json_add_number(memory, "samples", summary.selected.of[HP_OPS]);
    hp_memory_counts_describe(&summary.selected, &table.whole, memory);
    size_t most = hp_report_row_limit(call, TEXT_ROWS);
    add_rows(&summary, &summary.functions, most, false, hp_json_add_array(memory, "functions"));
    add_rows(&summary, &summary.lines, most, true, hp_json_add_array(memory, "lines"));
}

static const struct hp_report_section memory_section = {
    .order = 20, .add_json = add_json, .write_text = hp_memory_write_text};
HP_REGISTER(hp_report_section, memory_section)

static const struct hp_function_section memory_of_function = {hp_memory_write_text};
HP_REGISTER(hp_function_section, memory_of_function)
