// Top-down levels 1 and 2 of functions and lines, for their own code without what they call.
// docs/topdown.md has the JSON. All of it does nothing for NULL, which a run without them has.
#ifndef HP_REPORT_TOPDOWN_SLOT_MAP_H
#define HP_REPORT_TOPDOWN_SLOT_MAP_H

#include "profile/hotspots.h"
#include "report/text/table.h"
#include "tma/sampled.h"

struct hp_slot_map;

// Of the selection's threads. The selection must outlive the result.
struct hp_slot_map *hp_slot_map_create(const struct hp_selection *selection, hp_notes *notes);
void hp_slot_map_destroy(struct hp_slot_map *slots);

// `rows` are those of the first of `functions`, in order.
void hp_slot_map_add_functions(const struct hp_slot_map *slots, const hp_hotspots *functions,
                               cJSON *rows);

// On the first kind of core that has any. The caller frees `items`.
hp_tma_estimates hp_slot_map_of_function(const struct hp_slot_map *slots, uint32_t function);

// Of these innermost locations together.
void hp_slot_map_add_locations(const struct hp_slot_map *slots, const hp_index_vec *locations,
                               cJSON *row);

// A table of the hottest, after a blank line.
void hp_slot_map_write(const struct hp_slot_map *slots, const hp_hotspots *functions,
                       struct hp_view *view);

// These two add the same number of cells, which is what the first returns.
size_t hp_slot_map_add_titles(const struct hp_slot_map *slots, struct hp_table *table);
void hp_slot_map_add_cells(const struct hp_slot_map *slots, const hp_index_vec *locations,
                           struct hp_table *table);

#endif
