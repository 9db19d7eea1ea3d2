#include "symbolize/jit_map.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/string_table.h"
#include "base/text.h"
#include "symbolize/mapped_file.h"

// File times come from a coarse clock, and a start time from /proc is in ticks.
enum {
    CLOCK_SLACK_MS = 20,
    STAT_START_TIME_FIELD = 22
};

struct hp_jit_map {
    char *path;
    int root_fd;
    uid_t owner;
    int64_t oldest_ns; // a file last written before this is another process's
    FILE *file;
    struct hp_string_table names;
    hp_ranges ranges; // the value is a name's id
};

// The last number on the NSpid line.
static uint32_t pid_in_own_namespace(uint32_t pid)
{
    HP_AUTO_FREE char *status = hp_read_file(NULL, "/proc/%u/status", pid);
    char *line = status ? strstr(status, "\nNSpid:\t") : NULL;
    if (!line)
        return pid;
    *strchrnul(line + 1, '\n') = '\0';
    return strtoul(strrchr(line, '\t'), NULL, 10);
}

static int64_t age_ns(uint32_t pid, uint64_t started_ns)
{
    if (started_ns)
        return hp_now_ns() - started_ns;
    HP_AUTO_FREE char *text = hp_read_file(NULL, "/proc/%u/stat", pid);
    const char *field = text ? strrchr(text, ')') : NULL;
    for (int number = 2; field && number < STAT_START_TIME_FIELD; number++)
        field = strchr(field + 1, ' ');
    int64_t ticks = field ? strtoll(field, NULL, 10) : 0;
    return hp_clock_ns(CLOCK_BOOTTIME) - ticks * (HP_NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

struct hp_jit_map *hp_jit_map_create(uint32_t pid, uint64_t started_ns, bool live)
{
    struct hp_jit_map *map = HP_NEW(struct hp_jit_map);
    map->path = hp_format("/tmp/perf-%u.map", live ? pid_in_own_namespace(pid) : pid);
    map->root_fd = live ? hp_open_foreign_root(pid) : -1;
    map->owner = geteuid();
    if (live) {
        HP_AUTO_FREE char *process = hp_format("/proc/%u", pid);
        struct stat status;
        if (stat(process, &status) == 0)
            map->owner = status.st_uid;
        map->oldest_ns =
            hp_clock_ns(CLOCK_REALTIME) - age_ns(pid, started_ns) - CLOCK_SLACK_MS * HP_NS_PER_MS;
    }
    return map;
}

void hp_jit_map_destroy(struct hp_jit_map *map)
{
    if (!map)
        return;
    hp_file_cleanup(&map->file);
    hp_close(&map->root_fd);
    hp_string_table_deinit(&map->names);
    free(map->ranges.items);
    free(map->path);
    free(map);
}

const char *hp_jit_map_path(const struct hp_jit_map *map)
{
    return map->path;
}

// Anyone can create a file in /tmp, so it must be the process's, ours or root's.
static FILE *open_map(const struct hp_jit_map *map)
{
    HP_AUTO_FD int fd = hp_open_regular(map->root_fd, map->path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || hp_timespec_ns(status.st_mtim) < map->oldest_ns)
        return NULL;
    bool trusted = status.st_uid == map->owner || status.st_uid == geteuid() || status.st_uid == 0;
    return trusted ? fdopen(hp_move_fd(&fd), "r") : NULL;
}

static void add_line(struct hp_jit_map *map, char *line)
{
    static const char byte_order_mark[] = "\uFEFF";
    char *size_text, *name;
    uint64_t start =
        strtoull(line + (hp_starts_with(line, byte_order_mark) ? strlen(byte_order_mark) : 0),
                 &size_text, 16);
    uint64_t size = strtoull(size_text, &name, 16);
    if (isspace((unsigned char)*size_text) && name > size_text && isspace((unsigned char)*name) &&
        *(name = hp_trim(name)))
        hp_ranges_paint(
            &map->ranges,
            (struct hp_range){start, start + size, hp_string_id(hp_intern(&map->names, name))});
}

void hp_jit_map_refresh(struct hp_jit_map *map, bool is_final)
{
    if (!map->file && !(map->file = open_map(map)))
        return;
    // Java writes its whole map anew each time it is asked for one.
    struct stat status;
    if (is_final || (fstat(fileno(map->file), &status) == 0 && status.st_size < ftello(map->file)))
        fseeko(map->file, 0, SEEK_SET);
    clearerr(map->file);

    HP_AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, map->file)) > 0;) {
        if (line[length - 1] != '\n' && !is_final) {
            fseeko(map->file, -length, SEEK_CUR);
            return;
        }
        for (char *rest = line; rest;) // a carriage return alone also ends a line
            add_line(map, strsep(&rest, "\r"));
    }
}

const char *hp_jit_map_find(const struct hp_jit_map *map, uint64_t address)
{
    const struct hp_range *range = hp_ranges_find(&map->ranges, address);
    return range ? map->names.by_id.items[range->value] : NULL;
}
