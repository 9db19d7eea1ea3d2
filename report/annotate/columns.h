// Further figures that `annotate` shows beside each line and instruction, from one of the run's
// sections. Declare a set with HP_REGISTER(hp_annotate_columns, ...).
#ifndef HP_REPORT_ANNOTATE_COLUMNS_H
#define HP_REPORT_ANNOTATE_COLUMNS_H

#include "base/registry.h"
#include "profile/run.h"

struct hp_annotate_column {
    const char *key;   // of a number or a string that add() puts in a row
    const char *title; // short
    int decimals;
    const char *unit; // follows a number; may be NULL
};

struct hp_annotate_columns {
    // For text and CSV, ending with a NULL key. A column that no row has is left out.
    const struct hp_annotate_column *columns;
    // Returns what add() needs, or NULL if the run has nothing for these columns.
    void *(*begin)(const struct hp_run *run, uint32_t event);
    // Adds members to the JSON row of a line or an instruction. `locations` are the distinct
    // innermost locations, in the run's profile, of the samples that fell on it; at least one.
    void (*add)(void *state, const hp_index_vec *locations, cJSON *row);
    void (*end)(void *state);
};

HP_DECLARE_REGISTRY(hp_annotate_columns)

#endif
