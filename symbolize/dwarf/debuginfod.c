#include "symbolize/dwarf/debuginfod.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <strings.h>

#include "base/library.h"

#define FUNCTIONS(X) X(debuginfod_begin) X(debuginfod_find_debuginfo) X(debuginfod_end)
HP_LAZY_LIBRARY(debuginfod, "libdebuginfod.so.1", "libdebuginfod1", FUNCTIONS)

bool hp_debuginfod_is_wanted(void)
{
    static const char *const yes[] = {"1", "yes", "on", "true"};
    const char *value = getenv("HOTPROF_DEBUGINFOD");
    for (size_t i = 0; value && i < HP_COUNT(yes); i++)
        if (strcasecmp(value, yes[i]) == 0)
            return true;
    return false;
}

int hp_debuginfod_fetch(const struct hp_build_id *id)
{
    HP_AUTO(hp_error) struct hp_error *absent = debuginfod_load();
    debuginfod_client *client = absent ? NULL : debuginfod.debuginfod_begin();
    int fd =
        client ? debuginfod.debuginfod_find_debuginfo(client, id->bytes, id->size, NULL) : -ELIBACC;
    if (client)
        debuginfod.debuginfod_end(client);
    if (fd >= 0)
        return fd;
    errno = -fd;
    return -1;
}
