#include "sampler/snapshot.h"

#include "base/files.h"
#include "base/text.h"
#include "profile/maps_line.h"
#include "sampler/processes.h"

static void emit_mapping(struct hp_event event, const char *line, const struct hp_event_sink *sink)
{
    if (!hp_maps_line_parse(line, &event.map) || !event.map.executable)
        return;
    event.map.path = *event.map.path ? event.map.path : "//anon";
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
