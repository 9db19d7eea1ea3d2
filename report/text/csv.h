// CSV (RFC 4180) that is safe to open in a spreadsheet.
#ifndef HP_REPORT_TEXT_CSV_H
#define HP_REPORT_TEXT_CSV_H

#include "base/json.h"

// Start with `{.out = out}`.
struct hp_csv {
    FILE *out;
    bool in_row;
};

// Takes raw bytes, or NULL for an empty cell. Control characters are spelled out, and text that a
// spreadsheet would run as a formula gets a leading apostrophe.
void hp_csv_text(struct hp_csv *csv, const char *text);

// NaN gives an empty cell.
void hp_csv_number(struct hp_csv *csv, double value);

// A cell for a string, a number or a boolean; an array or object as its JSON; else an empty one.
void hp_csv_value(struct hp_csv *csv, const cJSON *value);

void hp_csv_end_row(struct hp_csv *csv);

// A title row of `keys`, which are separated by commas, then those members of each of `rows`.
void hp_csv_write_rows(FILE *out, const char *keys, const cJSON *rows);

#endif
