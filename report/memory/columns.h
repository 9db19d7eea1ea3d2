// The figures that the tables of `report` and `annotate` show.
#ifndef HP_REPORT_MEMORY_COLUMNS_H
#define HP_REPORT_MEMORY_COLUMNS_H

#include "report/annotate/columns.h"

// Ends with a NULL key.
extern const struct hp_annotate_column hp_memory_columns[];

// Adds "served_by", the farthest place that served loads of a described row, with its share.
void hp_memory_add_served_by(cJSON *row);

// For people: "L1", "remote DRAM". `key` is a member of "sources".
const char *hp_memory_source_title(const char *key);

#endif
