// What the listings of lines and of instructions share.
#ifndef HP_REPORT_ANNOTATE_LISTING_H
#define HP_REPORT_ANNOTATE_LISTING_H

#include "profile/spots.h"
#include "report/annotate/columns.h"
#include "report/answer.h"

struct hp_listing {
    const struct hp_call *call;
    const struct hp_run *run;
    struct hp_selection selection;
    const bool *functions; // a flag per function of the profile
    const char *name;      // theirs
    struct hp_account account;
    double function_weight;
    cJSON *warnings;
    HP_VEC(struct hp_open_columns {
        const struct hp_annotate_columns *set;
        void *state;
    }) columns;
};

void hp_listing_open_columns(struct hp_listing *listing);
void hp_listing_deinit(struct hp_listing *listing);

// A flag per row: the heaviest that "top" allows, and `context` rows on either side of each; or
// every row, if there is no limit. The caller frees it.
HP_NEVER_NULL bool *hp_listing_choose_rows(const struct hp_listing *listing, const hp_spots *rows,
                                           size_t context);

void hp_listing_add_figures(const struct hp_listing *listing, const struct hp_spot *spot,
                            cJSON *row);

// Takes `error`, and makes it a warning.
void hp_listing_warn(const struct hp_listing *listing, const char *lead, struct hp_error *error);

// These add "lines" and "files", and "instructions".
void hp_listing_add_lines(const struct hp_listing *listing, cJSON *answer);
void hp_listing_add_instructions(const struct hp_listing *listing, cJSON *answer);

// For a result with those.
hp_renderer hp_listing_write_text, hp_listing_write_csv;

#endif
