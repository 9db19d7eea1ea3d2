#include "sampler/waits/blocked_call.h"

#include <errno.h>
#include <fcntl.h>

#include "base/files.h"
#include "sampler/processes.h"

// The file has `number arguments... sp pc`, `-1 sp pc` or `running`.
int hp_blocked_call_read(struct hp_blocked_call *call)
{
    char text[256];
    snprintf(text, sizeof(text), "/proc/%d/task/%d/syscall", call->pid, call->tid);
    HP_SCOPED(hp_close) int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);
    if (length < 0)
        return errno;
    text[length] = '\0';
    char *next;
    call->number = strtol(text, &next, 10);
    if (next == text)
        return EAGAIN;
    for (size_t i = 0; i < HP_COUNT(call->arguments); i++)
        call->arguments[i] = call->number < 0 ? 0 : strtoull(next, &next, 16);
    call->sp = strtoull(next, &next, 16);
    call->pc = strtoull(next, &next, 16);
    return call->pc ? 0 : ESRCH; // a zombie, or a worker of the kernel's
}

enum hp_wait_gap hp_blocked_call_gap(const struct hp_blocked_call *call, int errnum)
{
    if (errnum != EPERM && errnum != EACCES && errnum != ENOSYS)
        return HP_WAIT_PLACED;
    if (hp_process_is_privileged(call->pid))
        return HP_WAIT_NOT_DUMPABLE;
    return hp_read_number(0, "/proc/sys/kernel/yama/ptrace_scope") > 0 ? HP_WAIT_YAMA
                                                                       : HP_WAIT_DENIED;
}
