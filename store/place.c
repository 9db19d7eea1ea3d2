#include "store/place.h"

#include <pwd.h>
#include <strings.h>

#include "base/invocation.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static char *under_home(const char *relative)
{
    const char *home = variable("HOME");
    const struct passwd *user = home ? NULL : getpwuid(geteuid());
    home = user ? user->pw_dir : home;
    return home && *home ? hp_format("%s/%s", home, relative) : NULL;
}

char *hp_place_own_file(const char *name)
{
    const char *data_home = variable("XDG_DATA_HOME");
    if (data_home && *data_home == '/')
        return hp_format("%s/hotprof/%s", data_home, name);
    HP_AUTO_FREE char *relative = hp_format(".local/share/hotprof/%s", name);
    return under_home(relative);
}

// Takes `path`, which is NULL for lack of a home.
static struct hp_error *choose_file(char *path, struct hp_place *out)
{
    *out = (struct hp_place){&hp_sqlite_driver, path};
    return path ? NULL
                : hp_error_hint(hp_error_create(HP_ERROR_FAILED,
                                                "there is no database, because HOME is not set"),
                                "name one with {db}{|}set HOTPROF_DB");
}

static struct hp_error *choose_named(const char *given, struct hp_place *out)
{
    HP_AUTO_FREE char *copy = hp_strdup(given);
    const char *name = hp_trim(copy), *rest = strstr(name, "://");
    if (!*name)
        return hp_error_create(HP_ERROR_USAGE, "the name of the database is empty");
    if (!rest || strchr(name, '/') < rest)
        return choose_file(hp_starts_with(name, "~/") ? under_home(name + 2) : hp_strdup(name),
                           out);

    HP_AUTO_FREE char *scheme = hp_strndup(name, rest - name);
    if (strcasecmp(scheme, "postgresql") != 0 && strcasecmp(scheme, "postgres") != 0)
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "databases of the kind '%s' are not supported", scheme),
            "give the path of an SQLite file, or postgresql://HOST/NAME");
    *out = (struct hp_place){&hp_postgres_driver, hp_format("postgresql%s", rest)};
    return NULL;
}

// Leaves `*out` alone if topdown-profiler's variables select nothing.
static struct hp_error *choose_topdown(struct hp_place *out)
{
    const char *given = variable("TOPDOWN_BACKEND"), *path = variable("TOPDOWN_DB_PATH"),
               *dsn = variable("TOPDOWN_DSN");
    HP_AUTO_FREE char *copy = hp_strdup(given ? given : "sqlite");
    const char *backend = hp_trim(copy);
    if (strcasecmp(backend, "sqlite") == 0)
        return path ? choose_named(path, out) : NULL;
    if (strcasecmp(backend, "postgresql") != 0 && strcasecmp(backend, "postgres") != 0)
        return hp_error_create(HP_ERROR_FAILED,
                               "TOPDOWN_BACKEND must be sqlite or postgresql, not '%s'", backend);
    if (!dsn)
        return hp_error_create(HP_ERROR_FAILED,
                               "TOPDOWN_BACKEND is postgresql, but TOPDOWN_DSN is not set");
    if (strstr(dsn, "://"))
        return choose_named(dsn, out);
    *out = (struct hp_place){&hp_postgres_driver, hp_strdup(dsn)};
    return NULL;
}

struct hp_error *hp_place_choose(const char *given, struct hp_place *out)
{
    *out = (struct hp_place){0};
    if (given)
        return choose_named(given, out);

    // Under each name, the program looks at that name's variables first.
    bool as_topdown = hp_invoked_as() == HP_AS_TOPDOWN;
    const char *own = variable("HOTPROF_DB");
    if (as_topdown || !own)
        HP_TRY(choose_topdown(out));
    if (out->address)
        return NULL;
    if (own)
        return choose_named(own, out);
    return choose_file(as_topdown ? under_home(".topdown/data.db") : hp_place_own_file("runs.db"),
                       out);
}

struct hp_error *hp_place_choose_absolute(const char *given, struct hp_place *out)
{
    HP_TRY(hp_place_choose(given, out));
    if (out->driver != &hp_sqlite_driver || *out->address == '/')
        return NULL;
    HP_AUTO_FREE char *relative = HP_MOVE(out->address), *directory = getcwd(NULL, 0);
    if (!directory)
        return hp_error_from_errno(errno, "cannot find the directory of '%s'", relative);
    out->address = hp_format("%s/%s", directory, relative);
    return NULL;
}
