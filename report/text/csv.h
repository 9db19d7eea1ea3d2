// CSV (RFC 4180) that is safe to open in a spreadsheet.
#ifndef HP_REPORT_TEXT_CSV_H
#define HP_REPORT_TEXT_CSV_H

#include "base/json.h"

// The cell for raw bytes, which the caller frees. Control characters are spelled out, and text that
// a spreadsheet would run as a formula gets a leading apostrophe.
HP_NEVER_NULL char *hp_csv_cell(const char *text, bool always_quoted);

// A title row of `keys`, which are separated by commas, then those members of each of `rows`.
void hp_csv_write_rows(FILE *out, const char *keys, const cJSON *rows);

#endif
