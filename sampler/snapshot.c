#include "sampler/snapshot.h"

#include <sys/sysmacros.h>

#include "base/files.h"
#include "base/text.h"
#include "sampler/processes.h"

// A line is `start-end perms offset major:minor inode path`.
static void emit_mapping(struct hp_event event, char *line, const struct hp_event_sink *sink)
{
    struct hp_map_event *map = &event.map;
    char *next;
    map->start = strtoull(line, &next, 16);
    if (strlen(next) < sizeof("-0 r-xp 0 0:0 0") - 1)
        return;
    map->length = strtoull(next + 1, &next, 16) - map->start;
    if (next[3] != 'x')
        return;
    map->executable = true;
    map->file_offset = strtoull(next + strlen(" r-xp"), &next, 16);
    unsigned major = strtoul(next, &next, 16), minor = strtoul(next + 1, &next, 16);
    map->device = makedev(major, minor);
    map->inode = strtoull(next, &next, 10);
    next += strspn(next, " ");
    map->path = *next ? next : "//anon";
    sink->consume(sink->context, &event);
}

void hp_snapshot_process(pid_t pid, const struct hp_event_sink *sink)
{
    HP_AUTO_VEC hp_pids threads = hp_process_threads(pid);
    HP_AUTO_FREE char *maps = NULL;
    pid_t reader = pid;
    HP_EACH (tid, threads) {
        HP_AUTO_FREE char *name = hp_read_file(NULL, "/proc/%d/task/%d/comm", pid, *tid);
        if (!name)
            continue;
        struct hp_event event = {
            .type = HP_EVENT_NAME, .pid = pid, .tid = *tid, .name.text = hp_trim(name)};
        sink->consume(sink->context, &event);

        // A main thread that has ended shows no mappings.
        if (!maps || !*maps) {
            free(maps);
            maps = hp_read_file(NULL, "/proc/%d/maps", reader = *tid);
        }
    }
    for (char *rest = maps, *line; (line = strsep(&rest, "\n"));)
        emit_mapping((struct hp_event){.type = HP_EVENT_MAP, .pid = pid, .tid = reader}, line,
                     sink);
}
