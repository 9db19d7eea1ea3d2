// Loads, stores, branches and fetches of a selection, by function and by line.
#ifndef HP_REPORT_MEMORY_SUMMARY_H
#define HP_REPORT_MEMORY_SUMMARY_H

#include "report/scope.h"

struct hp_memory_group {
    uint32_t location; // the first that fell in it
    struct hp_memory_counts counts;
};

typedef HP_VEC(struct hp_memory_group) hp_memory_groups;

struct hp_memory_summary {
    const struct hp_profile *profile;
    const struct hp_memory_table *table; // NULL if the event says nothing of memory
    struct hp_memory_counts whole, selected;
    hp_memory_groups functions, lines, locations; // the first two costliest first
    struct hp_map by_location;                    // its place in `locations`, plus one
};

struct hp_memory_summary hp_memory_summarise(const struct hp_focus *focus);
void hp_memory_summary_deinit(struct hp_memory_summary *summary);

// Of these innermost locations together.
struct hp_memory_counts hp_memory_at(const struct hp_memory_summary *summary,
                                     const hp_index_vec *locations);

// These two do nothing without a table. The first adds "memory".
void hp_memory_add_json(const struct hp_memory_summary *summary, struct hp_view *view,
                        cJSON *report);
void hp_memory_write(const struct hp_memory_summary *summary, bool by_line, struct hp_view *view);

#endif
