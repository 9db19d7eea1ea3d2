#include "mcp/tools/descendants.h"

#include <sys/wait.h>

#include "sampler/launch.h"

void hp_end_descendants(void)
{
    siginfo_t info;
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0)
        hp_child_stop(&(struct hp_child){.reaped = true});
}
