// Text that came from users and targets. Every `char *` result is the caller's to free.
#ifndef HP_BASE_TEXT_H
#define HP_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

static inline bool hp_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool hp_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool hp_ends_with(const char *text, const char *suffix);

// Its place among `count` names, or `count`.
size_t hp_text_index(const char *text, const char *const *names, size_t count);

// With `by` in place of each of `characters`. A `%c` in it stands for the character.
HP_NEVER_NULL char *hp_text_escape(const char *text, const char *characters, const char *by);

// Cuts white space from both ends, in place.
char *hp_trim(char *text);

// Replaces each byte that is not valid UTF-8 with U+FFFD.
HP_NEVER_NULL char *hp_text_valid(const char *text);

// Also spells out control characters (`\x1b`), so the text is one line and safe on a terminal.
HP_NEVER_NULL char *hp_text_printable(const char *text);

// Columns that printable text takes.
int hp_text_width(const char *text);

// The text made printable and cut to `width` columns, with an ellipsis in the middle.
HP_NEVER_NULL char *hp_text_elide(const char *raw, int width);

// Up to and with the first full stop that ends a sentence.
static inline int hp_first_sentence_length(const char *text)
{
    const char *stop = strstr(text, ". ");
    return stop ? stop + 1 - text : (int)strlen(text);
}

static inline const char *hp_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

HP_NEVER_NULL char *hp_text_hex(const uint8_t *bytes, size_t size);

// The command as one would type it in a shell.
HP_NEVER_NULL char *hp_text_command(char *const *argv);

// Edits that turn one word into the other, ignoring ASCII case; for "did you mean".
size_t hp_text_distance(const char *a, const char *b);

struct hp_figure {
    char text[32];
};

// Three significant digits with a unit, or "-" for NaN: `hp_seconds(t).text`.
struct hp_figure hp_seconds(double seconds);

#endif
