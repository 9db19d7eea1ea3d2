#include "profile/maps_line.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

// A line is `start-end perms offset major:minor inode path`.
bool hp_maps_line_parse(const char *line, struct hp_map_event *out)
{
    char *next;
    *out = (struct hp_map_event){.start = strtoull(line, &next, 16)};
    if (strlen(next) < sizeof("-0 r-xp 0 0:0 0") - 1)
        return false;
    out->length = strtoull(next + 1, &next, 16) - out->start;
    out->executable = next[3] == 'x';
    out->file_offset = strtoull(next + strlen(" r-xp"), &next, 16);
    unsigned major = strtoul(next, &next, 16), minor = strtoul(next + 1, &next, 16);
    out->device = makedev(major, minor);
    out->inode = strtoull(next, &next, 10);
    out->path = next + strspn(next, " ");
    return true;
}
