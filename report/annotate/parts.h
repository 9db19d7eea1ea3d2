// The parts of a listing, and its formats.
#ifndef HP_REPORT_ANNOTATE_PARTS_H
#define HP_REPORT_ANNOTATE_PARTS_H

#include "report/annotate/listing.h"

enum {
    HP_CONTEXT_LINES = 2
};

void hp_listing_add_lines(struct hp_listing *listing, const char *source_directory);
void hp_listing_add_instructions(struct hp_listing *listing);

void hp_listing_add_json(const void *self, struct hp_view *view, cJSON *json);
void hp_listing_write_text(const void *self, struct hp_view *view);
void hp_listing_write_csv(const cJSON *json, FILE *out);

#endif
