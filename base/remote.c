#include "base/remote.h"

#include <errno.h>
#include <sys/uio.h>

static ssize_t copy(typeof(process_vm_readv) *call, pid_t tid, uint64_t address, void *bytes,
                    size_t size)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address of another process
    struct iovec ours = {bytes, size}, theirs = {(void *)address, size};
    return call(tid, &ours, 1, &theirs, 1, 0);
}

ssize_t hp_peek(pid_t tid, uint64_t address, void *bytes, size_t size)
{
    return copy(process_vm_readv, tid, address, bytes, size);
}

ssize_t hp_poke(pid_t tid, uint64_t address, const void *bytes, size_t size)
{
    return copy(process_vm_writev, tid, address, (void *)bytes, size);
}

static size_t read_process(struct hp_remote *remote, uint64_t address, void *bytes, size_t size)
{
    ssize_t got = hp_peek(remote->pid, address, bytes, size);
    if (got < 0 && errno == ESRCH && remote->tid != remote->pid)
        got = hp_peek(remote->tid, address, bytes, size);
    remote->is_denied = got < 0 && errno != ESRCH && errno != EFAULT;
    return got < 0 ? 0 : got;
}

struct hp_remote hp_remote_of(uint32_t pid)
{
    return (struct hp_remote){read_process, pid, .tid = pid};
}
