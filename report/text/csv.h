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

// A title row of `keys`, which are separated by commas, then those members of each of `rows`.
void hp_csv_write_rows(FILE *out, const char *keys, const cJSON *rows);

#endif
