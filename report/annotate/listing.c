#include "report/annotate/listing.h"

#include <string.h>

#include "report/figures.h"
#include "report/scope.h"

enum {
    TEXT_HOT_ROWS = 8
};

void hp_listing_open_columns(struct hp_listing *listing)
{
    HP_EACH_REGISTERED (hp_annotate_columns, set) {
        void *state = (*set)->begin(listing->run, listing->selection.event);
        if (state)
            HP_PUSH(listing->columns, {*set, state});
    }
}

void hp_listing_deinit(struct hp_listing *listing)
{
    HP_EACH (open, listing->columns)
        if (open->set->end)
            open->set->end(open->state);
    free(listing->columns.items);
    hp_report_selection_deinit(&listing->selection);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct hp_spot *a = *(const struct hp_spot *const *)left,
                         *b = *(const struct hp_spot *const *)right;
    return a->total_weight != b->total_weight ? HP_ORDER(b->total_weight, a->total_weight)
                                              : HP_ORDER(a, b);
}

bool *hp_listing_choose_rows(const struct hp_listing *listing, const hp_spots *rows, size_t context)
{
    size_t most = hp_report_row_limit(listing->call, TEXT_HOT_ROWS);
    bool *chosen = hp_alloc(rows->count, sizeof(*chosen));
    memset(chosen, most == SIZE_MAX, rows->count);
    HP_AUTO_VEC HP_VEC(const struct hp_spot *) hot = {0};
    HP_EACH (row, *rows)
        if (row->total_weight > 0)
            HP_PUSH(hot, row);
    HP_SORT(hot, heaviest_first);
    for (size_t rank = 0; rank < HP_MIN(hot.count, most); rank++) {
        size_t index = hot.items[rank] - rows->items;
        for (size_t i = index - HP_MIN(index, context); i <= index + context && i < rows->count;
             i++)
            chosen[i] = true;
    }
    return chosen;
}

void hp_listing_add_figures(const struct hp_listing *listing, const struct hp_spot *spot,
                            cJSON *row)
{
    hp_add_ratio(row, "self_share_pct", spot->self_weight, listing->function_weight);
    hp_add_ratio(row, "share_pct", spot->total_weight, listing->function_weight);
    hp_add_share(row, "self_pct", "self_seconds", &listing->account, spot->self_weight);
    hp_add_share(row, "total_pct", "total_seconds", &listing->account, spot->total_weight);
    hp_json_add_number(row, "self_samples", spot->self_samples);
    if (spot->locations.count)
        HP_EACH (open, listing->columns)
            open->set->add(open->state, &spot->locations, row);
}

void hp_listing_warn(const struct hp_listing *listing, const char *lead, struct hp_error *error)
{
    HP_AUTO_FREE char *cause = hp_error_describe(error);
    hp_json_add_format(listing->warnings, NULL, "%s: %s", lead, cause);
    hp_error_destroy(error);
}
