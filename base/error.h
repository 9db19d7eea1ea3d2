// Errors as returned objects; NULL is success. Whoever stops passing one up destroys it.
// Their formats and texts are phrases (base/phrase.h).
#ifndef HP_BASE_ERROR_H
#define HP_BASE_ERROR_H

#include <stdbool.h>

#include "base/phrase.h"

enum hp_error_code {
    HP_ERROR_FAILED,
    HP_ERROR_USAGE, // the caller's arguments are wrong
    HP_ERROR_NOT_FOUND,
    HP_ERROR_UNKNOWN_RUN,     // no stored run has that id
    HP_ERROR_NO_MATCHING_RUN, // nor those properties
    HP_ERROR_UNKNOWN_METRIC,
    HP_ERROR_DENIED,
    HP_ERROR_UNSUPPORTED, // this machine or this version cannot do it
    HP_ERROR_CORRUPT,
    HP_ERROR_PROGRAM_NOT_FOUND,
    HP_ERROR_PROGRAM_NOT_RUNNABLE,
};

struct hp_error {
    enum hp_error_code code;
    int errnum;    // 0 unless a system call failed
    char *message; // what failed and why
    char *hint;    // what the user can do, or NULL
};

HP_NEVER_NULL HP_PRINTF(2) struct hp_error *hp_error_create(enum hp_error_code code,
                                                            const char *format, ...);

// Appends the text of `errnum` to the message.
HP_NEVER_NULL HP_PRINTF(2) struct hp_error *hp_error_from_errno(int errnum, const char *format,
                                                                ...);

// Sets the hint and returns `error`.
HP_NEVER_NULL HP_PRINTF(2) struct hp_error *hp_error_hint(struct hp_error *error,
                                                          const char *format, ...);

// Puts "<context>: " before the message and returns `error`, which may be NULL.
HP_MUST_USE HP_PRINTF(2) struct hp_error *hp_error_context(struct hp_error *error,
                                                           const char *format, ...);

// Message and hint as one sentence, which the caller frees.
HP_NEVER_NULL char *hp_error_describe(const struct hp_error *error,
                                      const struct hp_wording *wording);

static inline bool hp_error_is_absence(const struct hp_error *error)
{
    return error->code >= HP_ERROR_NOT_FOUND && error->code <= HP_ERROR_UNKNOWN_METRIC;
}

void hp_error_destroy(struct hp_error *error);
HP_DEFINE_CLEANUP(hp_error, hp_error_destroy)

#define HP_TRY(call)                                                                               \
    do {                                                                                           \
        struct hp_error *tried_ = (call);                                                          \
        if (tried_)                                                                                \
            return tried_;                                                                         \
    } while (0)

#endif
