#include "symbolize/runtimes/remote.h"

#include <errno.h>
#include <sys/uio.h>

static size_t read_process(struct hp_remote *remote, uint64_t address, void *bytes, size_t size)
{
    struct iovec ours = {bytes, size},
                 theirs = {(void *)address, size}; // NOLINT(performance-no-int-to-ptr)
    ssize_t got = process_vm_readv(remote->pid, &ours, 1, &theirs, 1, 0);
    if (got < 0 && errno == ESRCH && remote->tid != remote->pid)
        got = process_vm_readv(remote->tid, &ours, 1, &theirs, 1, 0);
    remote->is_denied = got < 0 && errno != ESRCH && errno != EFAULT;
    return got < 0 ? 0 : got;
}

struct hp_remote hp_remote_of(uint32_t pid)
{
    return (struct hp_remote){read_process, pid, .tid = pid};
}
