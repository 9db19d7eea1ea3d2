// Small pieces of text output. Strings given to these must be printable, as a text view's are.
#ifndef HP_REPORT_TEXT_STYLE_H
#define HP_REPORT_TEXT_STYLE_H

#include "report/answer.h"

enum hp_ink {
    HP_INK_PLAIN,
    HP_INK_BOLD,
    HP_INK_DIM,
    HP_INK_RED,
    HP_INK_YELLOW,
    HP_INK_GREEN
};

// Prints in colour where the view has it.
HP_PRINTF(4)
void hp_ink_printf(const struct hp_view *view, FILE *out, enum hp_ink ink, const char *format, ...);

// Wraps a paragraph to the view's width. Later lines are indented as far as `prefix` reaches.
void hp_write_wrapped(const struct hp_view *view, FILE *out, const char *prefix, const char *text);

// Prints each string of `warnings`, which may be NULL, as a bullet.
void hp_write_warnings(const struct hp_view *view, FILE *out, const cJSON *warnings);

// A function name within `width` columns: template arguments go first, the innermost before the
// outer. The caller frees it.
HP_NEVER_NULL char *hp_short_name(const char *name, int width);

// "file:line" of a row with those keys, or else its "module". The caller frees it.
HP_NEVER_NULL char *hp_place_of(const cJSON *row);

// The colour for a share of time.
enum hp_ink hp_heat_ink(double pct);

struct hp_figure {
    char text[32];
};

// Three significant digits with a unit, or "-" for NaN: `hp_seconds(t).text`.
struct hp_figure hp_seconds(double seconds);

#endif
