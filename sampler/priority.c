#include "sampler/priority.h"

#include <sched.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// From Linux 6.12 any user may ask for a short slice, which lets a thread preempt a busy target.
void hp_ask_to_run_promptly(void)
{
    setpriority(PRIO_PROCESS, gettid(), -10);
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } scheduling = {.size = sizeof(scheduling),
                    .nice = getpriority(PRIO_PROCESS, gettid()),
                    .slice_ns = 300000};
    if (sched_getscheduler(0) == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &scheduling, 0);
}
