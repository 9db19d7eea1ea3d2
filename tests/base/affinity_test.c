#include <criterion/criterion.h>

#include "base/affinity.h"

Test(affinity, stepping_aside_leaves_the_allowed_cpus_as_they_were)
{
    cpu_set_t before, after, here = {0};
    cr_assert_eq(sched_getaffinity(0, sizeof(before), &before), 0);
    CPU_SET(sched_getcpu(), &here);
    hp_step_aside(&here);
    hp_step_aside(&before);
    cr_assert_eq(sched_getaffinity(0, sizeof(after), &after), 0);
    cr_assert(CPU_EQUAL(&before, &after));
}
