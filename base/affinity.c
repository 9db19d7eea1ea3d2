#include "base/affinity.h"

void hp_step_aside(const cpu_set_t *busy)
{
    cpu_set_t allowed, taken, others;
    if (!CPU_ISSET(sched_getcpu(), busy) || sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
        return;
    CPU_AND(&taken, &allowed, busy);
    CPU_XOR(&others, &allowed, &taken);
    if (CPU_COUNT(&others) && sched_setaffinity(0, sizeof(others), &others) == 0)
        sched_setaffinity(0, sizeof(allowed), &allowed);
}
