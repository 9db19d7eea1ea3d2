#include "sampler/perf_open.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "sampler/machine.h"

int hp_perf_open(struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd)
{
    attr->size = sizeof(*attr);
    return syscall(SYS_perf_event_open, attr, tid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
}

int hp_perf_probe(struct perf_event_attr attr, int cpu)
{
    attr.disabled = 1;
    HP_AUTO_FD int fd = hp_perf_open(&attr, 0, cpu, -1);
    return fd < 0 ? errno : 0;
}

// The kernel rejects unknown flags with EINVAL before any check of privilege, so another answer
// comes from a filter.
static bool blocked_by_seccomp(void)
{
    return prctl(PR_GET_SECCOMP) > 0 && syscall(SYS_perf_event_open, NULL, 0, -1, -1, ~0UL) < 0 &&
           errno != EINVAL;
}

static bool may_inspect(pid_t tid)
{
    HP_AUTO_FREE char *path = hp_format("/proc/%d/maps", tid);
    HP_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 || errno != EACCES;
}

// Debian's kernels, which add the levels above 2, do not take CAP_PERFMON there.
static const char *sufficient_capability(void)
{
    return hp_paranoid_level() > 2 ? "SYS_ADMIN" : "PERFMON";
}

static struct hp_error *explain_denial(const struct perf_event_attr *attr, pid_t tid)
{
    int level = hp_paranoid_level();
    int needed = tid < 0 ? 0 : attr->exclude_kernel ? 2 : 1;
    static const char *const purposes[] = {"measuring the whole system", "measuring the kernel",
                                           "all profiling"};
    if (level > needed)
        return hp_error_hint(
            hp_error_create(HP_ERROR_DENIED,
                            "kernel.perf_event_paranoid is %d, which forbids %s to this user",
                            level, purposes[needed]),
            "run as root or with CAP_%s, or `sudo sysctl kernel.perf_event_paranoid=%d`",
            sufficient_capability(), needed);
    if (tid > 0 && !may_inspect(tid))
        return hp_error_hint(
            hp_error_create(HP_ERROR_DENIED,
                            "process %d belongs to another user or is not dumpable", tid),
            "run hotprof as that user, or as root");
    return hp_error_hint(
        hp_error_create(HP_ERROR_DENIED,
                        "the kernel refused although kernel.perf_event_paranoid is %d", level),
        "run as root or with CAP_PERFMON, and check the SELinux, AppArmor or lockdown policy");
}

static struct hp_error *explain_missing_event(int errnum, const struct perf_event_attr *attr)
{
    if (attr->type != PERF_TYPE_SOFTWARE && !hp_has_core_pmu())
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED, "this machine has no PMU (hardware counters)"),
            "use cpu-clock, which needs none; for counters, turn on the VM's virtual PMU or use "
            "bare metal");
    return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                         "this CPU or kernel does not support it (%s)",
                                         strerror(errnum)),
                         "try another event, such as cpu-clock");
}

static struct hp_error *find_cause(int errnum, const struct perf_event_attr *attr, pid_t tid)
{
    if (blocked_by_seccomp())
        return hp_error_hint(
            hp_error_create(HP_ERROR_DENIED, "a seccomp filter blocks perf_event_open"),
            "allow that call: start the container with `--cap-add %s` or `--security-opt "
            "seccomp=unconfined`, or add it to the service's SystemCallFilter",
            sufficient_capability());
    switch (errnum) {
    case EACCES:
    case EPERM:
        return explain_denial(attr, tid);
    case ENOSYS:
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED, "this kernel has no perf_event_open"),
            "use a kernel built with CONFIG_PERF_EVENTS, outside gVisor or WSL 1");
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
        return explain_missing_event(errnum, attr);
    case ESRCH:
        return hp_error_create(HP_ERROR_NOT_FOUND, "process %d has exited", tid);
    case EMFILE:
        return hp_error_hint(
            hp_error_create(HP_ERROR_FAILED,
                            "too many open files: each thread takes a few per CPU"),
            "raise `ulimit -n`");
    default:
        return hp_error_create(HP_ERROR_FAILED, "%s", strerror(errnum));
    }
}

struct hp_error *hp_perf_explain(int errnum, const char *event_name,
                                 const struct perf_event_attr *attr, pid_t tid)
{
    struct hp_error *error = find_cause(errnum, attr, tid);
    error->errnum = errnum;
    return hp_error_context(error, "cannot open event '%s'", event_name);
}
