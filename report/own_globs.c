#include "report/own_globs.h"

#include <sqlite3.h>

#include "base/text.h"
#include "profile/own_code.h"

static bool matches_an_end(const char *glob, const char *path)
{
    for (const char *end = *path ? path : NULL; end; end = strchr(end + 1, '/'))
        if (sqlite3_strglob(glob, end) == 0 || (*end == '/' && sqlite3_strglob(glob, end + 1) == 0))
            return true;
    return false;
}

// Returns whether it matched any. A module does not bring the standard templates inlined in it.
static bool mark(const char *glob, bool is_own, struct hp_profile *profile)
{
    HP_AUTO_FREE bool *modules = hp_alloc(profile->modules.count, sizeof(*modules));
    HP_EACH (module, profile->modules)
        modules[module - profile->modules.items] =
            matches_an_end(glob, module->name) || matches_an_end(glob, module->path);
    bool any = false;
    HP_EACH (function, profile->functions) {
        bool by_source = matches_an_end(glob, function->file);
        any |= by_source || modules[function->module];
        if (by_source || (modules[function->module] && hp_function_could_be_own(function)))
            function->is_own = is_own;
    }
    return any;
}

struct hp_error *hp_own_globs_apply(const char *globs, struct hp_profile *profile)
{
    HP_AUTO_FREE char *copy = hp_strdup(globs);
    HP_AUTO_VEC HP_VEC(const char *) list = {0};
    bool replaces = false;
    for (char *rest = copy, *part; (part = strsep(&rest, ","));) {
        part = hp_trim(part);
        replaces |= *part && *part != '!';
        if (*part)
            HP_PUSH(list, part);
    }
    hp_profile_mark_own(profile);
    HP_EACH (function, profile->functions)
        function->is_own &= !replaces;
    for (int takes_away = 0; takes_away < 2; takes_away++)
        HP_EACH (glob, list)
            if ((**glob == '!') == takes_away && !mark(*glob + takes_away, !takes_away, profile))
                return hp_error_hint(
                    hp_error_create(HP_ERROR_NOT_FOUND,
                                    "no sampled source file or module matches '%s'",
                                    *glob + takes_away),
                    "{by=file} and {by=module} list them");
    return NULL;
}
