#include "symbolize/jit_map.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "symbolize/jit_index.h"
#include "symbolize/mapped_file.h"

// File times come from a coarse clock, and a start time from /proc is in ticks.
enum {
    CLOCK_SLACK_MS = 20,
    STAT_START_TIME_FIELD = 22,
    MOST_BYTES_READ_AT_ONCE = 64 << 10, // by the thread that unwinds
    REMEMBERED_BYTES = 64
};

// An address that had no known name when the map had been written up to `position`.
struct question {
    uint64_t position;
    const char *name;
    bool is_settled;
};

struct hp_jit_map {
    char *path;
    int root_fd;
    uid_t owner;
    int64_t oldest_ns; // a file last written before this is another process's
    bool live, is_needed, is_closed, was_found;
    struct hp_jit_heritage heritage;

    // While there is a reader, these are that thread's.
    FILE *file;
    struct hp_jit_index index;
    char last_read[REMEMBERED_BYTES];
    size_t last_read_size;

    pthread_t reader;
    bool has_reader;
    _Atomic bool reader_is_done;
    uint32_t readers; // so far
    // Positions go on counting when the file is written anew.
    uint64_t file_position, end_position;

    HP_VEC(struct question) questions;
    hp_ranges asked; // one byte at each question's address; the value indexes `questions`
    struct hp_map question_index;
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

struct hp_jit_map *hp_jit_map_create(uint32_t pid, uint64_t started_ns, bool live,
                                     struct hp_jit_heritage heritage)
{
    struct hp_jit_map *map = HP_NEW(struct hp_jit_map);
    map->live = live;
    map->heritage = heritage;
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

static void join_reader(struct hp_jit_map *map)
{
    if (map->has_reader)
        pthread_join(map->reader, NULL);
    map->has_reader = false;
}

void hp_jit_map_destroy(struct hp_jit_map *map)
{
    if (!map)
        return;
    join_reader(map);
    hp_file_cleanup(&map->file);
    hp_close(&map->root_fd);
    hp_jit_index_deinit(&map->index);
    free(map->questions.items);
    free(map->asked.items);
    hp_map_deinit(&map->question_index);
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

// Returns how many bytes are unread. Java writes its whole map anew each time it is asked for one.
static uint64_t measure(struct hp_jit_map *map)
{
    struct stat status;
    if ((!map->file && (map->is_closed || !(map->file = open_map(map)))) ||
        fstat(fileno(map->file), &status) < 0)
        return 0;
    map->was_found = true;
    off_t offset = ftello(map->file);
    char now[REMEMBERED_BYTES];
    ssize_t size = map->last_read_size;
    if (pread(fileno(map->file), now, size, offset - size) != size ||
        memcmp(now, map->last_read, size) != 0) {
        map->file_position += offset;
        map->last_read_size = offset = 0;
        fflush(map->file);
        rewind(map->file);
    }
    map->end_position = map->file_position + status.st_size;
    return HP_MAX(status.st_size - offset, 0);
}

// A last line without its end waits for that, unless the process is gone.
static void read_lines(struct hp_jit_map *map, bool is_last)
{
    clearerr(map->file);
    HP_AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    uint64_t position = map->file_position + ftello(map->file);
    for (ssize_t length; (length = getline(&line, &capacity, map->file)) > 0; position += length) {
        if (line[length - 1] != '\n' && !is_last) {
            fseeko(map->file, -length, SEEK_CUR);
            break;
        }
        map->last_read_size = HP_MIN(length, REMEMBERED_BYTES);
        memcpy(map->last_read, line + length - map->last_read_size, map->last_read_size);
        for (char *rest = line; rest;) // a carriage return alone also ends a line
            hp_jit_index_add(&map->index, strsep(&rest, "\r"), position);
    }
}

static void *read_backlog(void *argument)
{
    struct hp_jit_map *map = argument;
    read_lines(map, false);
    map->reader_is_done = true;
    return NULL;
}

// Returns false while a reader is at work.
static bool catch_up(struct hp_jit_map *map)
{
    if (map->has_reader && !map->reader_is_done)
        return false;
    join_reader(map);
    uint64_t unread = measure(map);
    if (unread > MOST_BYTES_READ_AT_ONCE && map->live) {
        map->reader_is_done = false;
        map->has_reader = pthread_create(&map->reader, NULL, read_backlog, map) == 0;
        map->readers++;
    }
    if (unread && !map->has_reader)
        read_lines(map, false);
    return !map->has_reader;
}

void hp_jit_map_refresh(struct hp_jit_map *map)
{
    map->is_needed = true;
    catch_up(map);
}

struct hp_jit_heritage hp_jit_map_bequeath(struct hp_jit_map *map)
{
    map->is_needed = true;
    if (!map->has_reader)
        measure(map);
    return (struct hp_jit_heritage){map, map->end_position};
}

// Odd labels are names, and even ones questions.
uint32_t hp_jit_map_label(struct hp_jit_map *map, uint64_t address)
{
    const struct hp_jit_line *line =
        map->has_reader ? NULL : hp_jit_index_find(&map->index, address);
    if (line)
        return 2 * hp_string_id(line->name) + 1;
    size_t question = HP_FIND_OR_PUSH(&map->question_index, address, map->readers, map->questions,
                                      {.position = map->end_position});
    if (question == map->asked.count)
        HP_PUSH(map->asked, {address, address + 1, question});
    return 2 * question + 2;
}

static void read_to_end(struct hp_jit_map *map)
{
    join_reader(map);
    if (map->is_needed && measure(map))
        read_lines(map, true);
    if (map->file)
        fclose(HP_MOVE(map->file));
    hp_close(&map->root_fd);
    map->is_closed = true;
}

// A file with a long backlog stays open until the finish.
void hp_jit_map_close(struct hp_jit_map *map)
{
    if (!map->is_needed || catch_up(map))
        read_to_end(map);
}

// Gives each open question the last line that had been written by its time, or by the fork if
// `from` is an ancestor's. With `hindsight`, the first line after that: runtimes buffer their maps.
static void answer(struct hp_jit_map *map, struct hp_jit_heritage from, bool hindsight)
{
    const struct hp_range *end = map->asked.items + map->asked.count;
    HP_EACH (line, from.map->index.lines) {
        const struct hp_range *before =
            line->start ? hp_ranges_floor(&map->asked, line->start - 1) : NULL;
        for (const struct hp_range *asked = before ? before + 1 : map->asked.items;
             asked < end && asked->start < line->end; asked++) {
            struct question *question = &map->questions.items[asked->value];
            uint64_t position = from.map == map ? question->position : from.position;
            if (question->is_settled || (line->position >= position) != hindsight)
                continue;
            question->name = line->name;
            question->is_settled = hindsight;
        }
    }
    HP_EACH (question, map->questions)
        question->is_settled = question->name;
}

bool hp_jit_map_finish(struct hp_jit_map *map)
{
    bool was_found = false;
    hp_ranges_sort(&map->asked);
    for (int hindsight = 0; hindsight < 2; hindsight++) {
        for (struct hp_jit_heritage from = {map, 0}; from.map; from = from.map->heritage) {
            read_to_end(from.map);
            was_found |= from.map->was_found;
            if (map->asked.count)
                answer(map, from, hindsight);
        }
    }
    return was_found;
}

const char *hp_jit_map_name(const struct hp_jit_map *map, uint32_t label)
{
    return label % 2 ? map->index.names.by_id.items[label / 2]
                     : map->questions.items[label / 2 - 1].name;
}
