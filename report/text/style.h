// Small pieces of text output. Whatever goes through these is made printable.
#ifndef HP_REPORT_TEXT_STYLE_H
#define HP_REPORT_TEXT_STYLE_H

#include "report/view.h"

enum hp_ink {
    HP_INK_PLAIN,
    HP_INK_BOLD,
    HP_INK_DIM,
    HP_INK_RED,
    HP_INK_YELLOW,
    HP_INK_GREEN
};

// Only line ends at the start and the end of `format` stay line ends.
HP_PRINTF(2) void hp_print(struct hp_view *view, const char *format, ...);
HP_PRINTF(3) void hp_ink_print(struct hp_view *view, enum hp_ink ink, const char *format, ...);

// The same for a phrase (base/phrase.h).
HP_PRINTF(3) void hp_advise(struct hp_view *view, enum hp_ink ink, const char *format, ...);

// Wraps a paragraph to the view's width. Later lines are indented as far as `prefix` reaches.
HP_PRINTF(3)
void hp_write_wrapped(struct hp_view *view, const char *prefix, const char *format, ...);

// A function name within `width` columns: template arguments go first, the innermost before the
// outer. The caller frees it.
HP_NEVER_NULL char *hp_short_name(const char *name, int width);

// "file:line", or `otherwise` if `line` is 0. The caller frees it.
HP_NEVER_NULL char *hp_place_of(const char *file, uint32_t line, const char *otherwise);

// The colour for a share of time.
enum hp_ink hp_heat_ink(double pct);

#endif
