// Where output may go, and what its name asks for.
#include <errno.h>
#include <fcntl.h>
#include <strings.h>

#include "base/files.h"
#include "base/output_file.h"
#include "base/text.h"

struct hp_error *hp_make_parents(const char *path, mode_t mode)
{
    HP_AUTO_FREE char *parent = hp_strdup(path);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(parent, mode) < 0 && errno != EEXIST)
            return hp_error_from_errno(errno, "cannot create the directory '%s'", parent);
    }
    return NULL;
}

// NULL with errno set if its directory cannot be reached.
static char *absolute_path(const char *path)
{
    const char *name = hp_basename(path);
    HP_AUTO_FREE char *directory = hp_format("%.*s.", (int)(name - path), path),
                      *resolved = realpath(directory, NULL);
    return resolved ? hp_format("%s/%s", hp_equal(resolved, "/") ? "" : resolved, name) : NULL;
}

// What the file is, if it is of a kind that no result ever is.
static const char *precious_kind(const char *path)
{
    static const char *const kinds[][2] = {{"SQLite format 3", "a database"},
                                           {"\177ELF", "a program"},
                                           {"PERFILE2", "a recording"},
                                           {"\x89HPRUN", "a saved run"}};
    struct stat status;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    HP_AUTO_FD int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    char start[17] = "";
    for (size_t i = pread(fd, start, sizeof(start) - 1, 0) > 0 ? HP_COUNT(kinds) : 0; i--;)
        if (hp_starts_with(start, kinds[i][0]))
            return kinds[i][1];
    return NULL;
}

static struct hp_error *refuse(const char *path, const char *what)
{
    return hp_error_hint(
        hp_error_create(HP_ERROR_USAGE, "will not write over '%s': it is %s", path, what),
        "choose another name");
}

static struct hp_error *spare_precious(const char *path)
{
    const char *kind = precious_kind(path), *dash = strrchr(path, '-');
    if (kind)
        return refuse(path, kind);
    if (!dash || !(hp_equal(dash, "-journal") || hp_equal(dash, "-wal") || hp_equal(dash, "-shm")))
        return NULL;
    HP_AUTO_FREE char *database = hp_strndup(path, dash - path);
    return precious_kind(database) ? refuse(path, "part of a database") : NULL;
}

struct hp_error *hp_output_file_check(const char *path, char **absolute)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int errnum = exists                     ? (S_ISDIR(status.st_mode) ? EISDIR : 0)
                 : errno == ENOENT && *path ? 0
                                            : errno;
    HP_AUTO_FREE char *resolved = absolute_path(path);
    HP_AUTO_FREE char *directory =
        resolved ? hp_strndup(resolved, hp_basename(resolved) - resolved) : NULL;
    if (!errnum && (!directory || access(exists ? path : directory, W_OK) < 0))
        errnum = errno;
    if (errnum)
        return hp_error_hint(hp_error_from_errno(errnum, "cannot write '%s'", path),
                             "choose another place");
    HP_TRY(spare_precious(path));
    if (absolute)
        *absolute = HP_MOVE(resolved);
    return NULL;
}

struct hp_error *hp_output_file_spare(const char *path, const char *other, const char *role)
{
    struct stat ours, theirs;
    if (stat(path, &ours) == 0)
        return S_ISREG(ours.st_mode) && stat(other, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
                       ours.st_ino == theirs.st_ino
                   ? refuse(path, role)
                   : NULL;
    HP_AUTO_FREE char *a = absolute_path(path), *b = absolute_path(other);
    return a && b && hp_equal(a, b) ? refuse(path, role) : NULL;
}

const char *hp_output_file_format(const char *path)
{
    static const char *const aliases[][2] = {{"txt", "text"},         {"htm", "html"},
                                             {"collapsed", "folded"}, {"pb", "pprof"},
                                             {"prof", "pprof"},       {"md", "markdown"}};
    static const char *const names[] = {
        "json",     "csv",        "folded",     "pprof",     "html",
        "markdown", "speedscope", "svg",        "png",       "jpg",
        "jpeg",     "gif",        "pdf",        "dot",       "xml",
        "yaml",     "yml",        "toml",       "tsv",       "xls",
        "xlsx",     "jsonl",      "zip",        "tar",       "tgz",
        "zst",      "xz",         "bz2",        "lz4",       "7z",
        "jfr",      "db",         "sqlite",     "parquet",   "hprun",
        "pftrace",  "ndjson",     "cpuprofile", "callgrind", "perfetto-trace",
        "firefox"};
    HP_AUTO_FREE char *name = hp_strdup(hp_basename(path));
    char *dot = strrchr(name, '.');
    if (dot && strcasecmp(dot, ".gz") == 0) {
        *dot = '\0';
        dot = strrchr(name, '.');
    }
    // NAME.speedscope.json is that viewer's own habit.
    static const char *const viewers[][2] = {{".speedscope.json", "speedscope"},
                                             {".firefox.json", "firefox"}};
    for (size_t i = 0; i < HP_COUNT(viewers); i++)
        if (hp_ends_with(name, viewers[i][0]))
            return viewers[i][1];
    for (size_t i = 0; dot && i < HP_COUNT(aliases); i++)
        if (strcasecmp(dot + 1, aliases[i][0]) == 0)
            return aliases[i][1];
    for (size_t i = 0; dot && i < HP_COUNT(names); i++)
        if (strcasecmp(dot + 1, names[i]) == 0)
            return names[i];
    return NULL;
}
