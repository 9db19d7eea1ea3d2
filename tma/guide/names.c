#include "tma/guide/names.h"

#include <ctype.h>

#include "base/text.h"

// Bytes outside ASCII are kept, so that a name with them matches nothing by accident.
static bool counts(unsigned char c)
{
    return isalnum(c) || c > 0x7f;
}

char *hp_name_fold(const char *name)
{
    char *folded = hp_alloc(strlen(name) + 1, 1), *out = folded;
    bool may_be_prefix = true;
    for (const char *c = name; *c; c++) {
        if (counts(*c)) {
            *out++ = tolower((unsigned char)*c);
        } else if (may_be_prefix && out > folded) {
            may_be_prefix = false;
            out = hp_equal(folded, "tma") ? folded : out;
        }
    }
    *out = '\0';
    return folded;
}

bool hp_name_ends_path(const char *folded, const char *path)
{
    for (const char *tail = path; tail; tail = strchr(tail + 1, '.')) {
        HP_AUTO_FREE char *candidate = hp_name_fold(tail);
        if (!*candidate)
            break;
        if (hp_equal(candidate, folded))
            return true;
    }
    return false;
}

const char *hp_name_leaf(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}
