// Text for users that refers to operations and parameters by identity, so that each front can name
// them in its own terms.
//
// In a format, `{record}` or `{frequency}` is a reference and `{frequency=9999}` one with a value.
// `{|}` parts alternatives, of which a front leaves out those that it cannot offer. Braces in the
// arguments stay text, and phrases among them stay phrases. Names are stored with runs, so they
// never change. Every `char *` result is the caller's to free.
#ifndef HP_BASE_PHRASE_H
#define HP_BASE_PHRASE_H

#include "base/memory.h"

HP_NEVER_NULL HP_PRINTF(1) char *hp_phrase(const char *format, ...);
HP_NEVER_NULL char *hp_vphrase(const char *format, va_list arguments);

// For text of our own that is no format.
HP_NEVER_NULL char *hp_phrase_literal(const char *text);

// For advice that names flags outright: a benchmark program's, or that of a run in store format 1.
HP_NEVER_NULL char *hp_phrase_from_flags(const char *text);

struct hp_wording {
    // NULL if the front has nothing of that name. `value` may be NULL.
    char *(*word)(const void *context, const char *name, const char *value);
    const void *context;
};

// "" if the front can offer none of the alternatives, or for NULL. A NULL wording offers nothing.
HP_NEVER_NULL char *hp_word(const struct hp_wording *wording, const char *phrase);

// Words hp_phrase_literal() of the text.
HP_NEVER_NULL char *hp_word_literal(const struct hp_wording *wording, const char *text);

#endif
