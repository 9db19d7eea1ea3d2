#include "sampler/tracepoint.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/files.h"

bool hp_tracepoint_may_be(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyz0123456789_-";
    size_t system = strspn(name, allowed);
    size_t event = system && name[system] == ':' ? strspn(name + system + 1, allowed) : 0;
    return event && !name[system + 1 + event];
}

struct hp_error *hp_tracepoint_encode(const char *name, struct perf_event_attr *out)
{
    static const char *const places[] = {"/sys/kernel/tracing/events",
                                         "/sys/kernel/debug/tracing/events"};
    const char *colon = strchr(name, ':');
    for (size_t i = 0; i < HP_COUNT(places); i++) {
        if (access(places[i], F_OK) != 0 && (i || errno != EACCES))
            continue;
        HP_AUTO_FREE char *id =
            hp_read_file(NULL, "%s/%.*s/%s/id", places[i], (int)(colon - name), name, colon + 1);
        if (id) {
            *out = (struct perf_event_attr){.type = PERF_TYPE_TRACEPOINT,
                                            .config = strtoull(id, NULL, 10)};
            return NULL;
        }
        if (errno == ENOENT)
            return hp_error_hint(
                hp_error_create(HP_ERROR_USAGE, "this kernel has no tracepoint '%s'", name),
                "see the folders under %s for those that it has", places[i]);
        return hp_error_hint(hp_error_from_errno(errno, "cannot look up the tracepoint '%s'", name),
                             "run as root, or let this user read %s", places[i]);
    }
    return hp_error_hint(
        hp_error_create(HP_ERROR_UNSUPPORTED,
                        "cannot look up the tracepoint '%s': tracefs is not mounted", name),
        "`sudo mount -t tracefs nodev /sys/kernel/tracing`");
}
