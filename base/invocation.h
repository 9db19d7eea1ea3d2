// Through a link with the name of a tool that it replaces, hotprof takes that tool's defaults.
#ifndef HP_BASE_INVOCATION_H
#define HP_BASE_INVOCATION_H

#include <errno.h>

#include "base/text.h"

enum hp_invocation {
    HP_AS_HOTPROF,
    HP_AS_TOPDOWN,
    HP_AS_UPROF_MCP
};

static inline enum hp_invocation hp_invoked_as(void)
{
    if (hp_equal(program_invocation_short_name, "topdown"))
        return HP_AS_TOPDOWN;
    return hp_equal(program_invocation_short_name, "uprof-profiler-mcp") ? HP_AS_UPROF_MCP
                                                                         : HP_AS_HOTPROF;
}

#endif
