#include "base/error.h"

#include <errno.h>
#include <string.h>

struct hp_error *hp_error_create(enum hp_error_code code, const char *format, ...)
{
    struct hp_error *error = HP_NEW(struct hp_error);
    error->code = code;
    error->message = HP_WITH_ARGUMENTS(hp_vphrase, format);
    return error;
}

static enum hp_error_code code_of_errno(int errnum)
{
    if (errnum == ENOENT || errnum == ESRCH)
        return HP_ERROR_NOT_FOUND;
    return errnum == EACCES || errnum == EPERM ? HP_ERROR_DENIED : HP_ERROR_FAILED;
}

struct hp_error *hp_error_from_errno(int errnum, const char *format, ...)
{
    HP_AUTO_FREE char *what = HP_WITH_ARGUMENTS(hp_vphrase, format);
    struct hp_error *error =
        hp_error_create(code_of_errno(errnum), "%s: %s", what, strerror(errnum));
    error->errnum = errnum;
    return error;
}

struct hp_error *hp_error_hint(struct hp_error *error, const char *format, ...)
{
    char *hint = HP_WITH_ARGUMENTS(hp_vphrase, format);
    free(error->hint);
    error->hint = hint;
    return error;
}

struct hp_error *hp_error_context(struct hp_error *error, const char *format, ...)
{
    if (!error)
        return NULL;
    HP_AUTO_FREE char *context = HP_WITH_ARGUMENTS(hp_vphrase, format);
    HP_AUTO_FREE char *cause = error->message;
    error->message = hp_format("%s: %s", context, cause);
    return error;
}

char *hp_error_describe(const struct hp_error *error, const struct hp_wording *wording)
{
    char *text = hp_word(wording, error->message);
    HP_AUTO_FREE char *hint = hp_word(wording, error->hint);
    hp_append(&text, "%s%s%s", *hint ? ". Fix: " : "", hint,
              *hint && hint[strlen(hint) - 1] == '?' ? "" : ".");
    return text;
}

void hp_error_destroy(struct hp_error *error)
{
    if (!error)
        return;
    free(error->message);
    free(error->hint);
    free(error);
}
