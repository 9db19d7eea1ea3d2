// The figures that follow from memory counts, as the rows of reports and listings show them. A kind
// of instruction that `whole` has none of is left out, since the event cannot see it.
#ifndef HP_REPORT_MEMORY_RATES_H
#define HP_REPORT_MEMORY_RATES_H

#include "profile/memory.h"
#include "report/text/table.h"

// A rate of nothing is null.
void hp_memory_add_rates(const struct hp_memory_counts *counts,
                         const struct hp_memory_counts *whole, cJSON *row);

// These two add the same number of cells, which is what the first returns. Without `counts` they
// are empty.
size_t hp_memory_add_titles(const struct hp_memory_counts *whole, struct hp_table *table);
void hp_memory_add_cells(const struct hp_memory_counts *counts,
                         const struct hp_memory_counts *whole, struct hp_table *table);

// Appends ",key" for each of those columns that one of `rows` has.
void hp_memory_append_keys(const cJSON *rows, char **keys);

// For people: "L1", "remote DRAM".
const char *hp_memory_source_title(enum hp_memory_counter source);

#endif
