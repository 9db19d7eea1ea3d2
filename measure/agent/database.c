#include "measure/agent/database.h"

#include <errno.h>

struct hp_error *hp_agent_database(const char *given, struct hp_place *out)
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
