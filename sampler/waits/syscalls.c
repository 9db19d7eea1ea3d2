#include "sampler/waits/syscalls.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>

#include "sampler/processes.h"
#include "sampler/waits/locks.h"

#include "base/remote.h"

enum {
    MOST_WATCHED = 16,
    SELECT_WORDS = 16,
};

static void describe_poll(struct hp_descriptors *known, const struct hp_blocked_call *call,
                          struct hp_polled_wait *out)
{
    struct pollfd watched[MOST_WATCHED] = {0};
    size_t count = HP_MIN((unsigned)call->arguments[1], HP_COUNT(watched));
    hp_peek(call->tid, call->arguments[0], watched, count * sizeof(*watched));
    hp_describe_poll(known, call->pid, watched, count, out);
}

static void describe_select(struct hp_descriptors *known, const struct hp_blocked_call *call,
                            struct hp_polled_wait *out)
{
    struct pollfd watched[MOST_WATCHED];
    size_t count = 0, limit = HP_MIN((unsigned)call->arguments[0], 64 * SELECT_WORDS);
    for (int set = 1; set <= 2; set++) {
        uint64_t words[SELECT_WORDS] = {0};
        hp_peek(call->tid, call->arguments[set], words, (limit + 7) / 8);
        for (size_t fd = 0; fd < limit && count < MOST_WATCHED; fd++)
            if (words[fd / 64] >> fd % 64 & 1)
                watched[count++] = (struct pollfd){fd, .events = set == 1 ? POLLIN : POLLOUT};
    }
    hp_describe_poll(known, call->pid, watched, count, out);
}

static void describe_path(const struct hp_blocked_call *call, bool has_directory,
                          struct hp_polled_wait *out)
{
    char path[sizeof(out->object)] = {0};
    hp_peek(call->tid, call->arguments[has_directory], path, sizeof(path) - 1);
    hp_describe_path(call->pid, has_directory ? (int)call->arguments[0] : AT_FDCWD, path, out);
}

// Of a call that copies between two descriptors, a pipe or socket is the likelier to block.
static void describe_copy(struct hp_descriptors *known, pid_t pid, int from, int to,
                          struct hp_polled_wait *out)
{
    hp_describe_descriptor(known, pid, from, true, out);
    struct hp_polled_wait other = *out;
    hp_describe_descriptor(known, pid, to, false, &other);
    if (out->kind == HP_WAIT_DISK)
        *out = other;
}

static void name(struct hp_polled_wait *out, enum hp_wait_kind kind, const char *object)
{
    out->kind = kind;
    snprintf(out->object, sizeof(out->object), "%s", object);
}

static void describe_outside_call(const struct hp_blocked_call *call, struct hp_polled_wait *out)
{
    struct hp_process_status status;
    bool stopped = hp_process_read_status(call->tid, &status) && strchr("Tt", status.state);
    name(out, stopped ? HP_WAIT_OTHER : HP_WAIT_PAGE_FAULT, stopped ? "being stopped" : "");
}

void hp_describe_call(struct hp_descriptors *known, const struct hp_blocked_call *call,
                      struct hp_polled_wait *out)
{
    const uint64_t *arguments = call->arguments;
    int fd = (int)arguments[0];
    out->argument = arguments[0];
    switch (call->number) {
    case -1:
        describe_outside_call(call, out);
        break;
    case SYS_futex:
        hp_describe_futex(call, out);
        break;
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
        hp_describe_descriptor(known, call->pid, fd, true, out);
        break;
    case SYS_accept:
    case SYS_accept4:
        hp_describe_descriptor(known, call->pid, fd, true, out);
        out->awaits_work = true;
        break;
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_connect:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_syncfs:
    case SYS_sync_file_range:
    case SYS_ftruncate:
    case SYS_fallocate:
    case SYS_getdents64:
    case SYS_fstat:
    case SYS_ioctl:
    case SYS_readahead:
    case SYS_fadvise64:
    case SYS_vmsplice:
        hp_describe_descriptor(known, call->pid, fd, false, out);
        break;
    case SYS_sendfile:
        describe_copy(known, call->pid, (int)arguments[1], fd, out);
        break;
    case SYS_splice:
    case SYS_copy_file_range:
        describe_copy(known, call->pid, fd, (int)arguments[2], out);
        break;
    case SYS_flock:
    case SYS_fcntl:
        hp_describe_descriptor(known, call->pid, fd, false, out);
        out->may_be_lock =
            call->number == SYS_flock || arguments[1] == F_SETLKW || arguments[1] == F_OFD_SETLKW;
        out->kind = out->may_be_lock ? HP_WAIT_LOCK : HP_WAIT_OTHER;
        break;
    case SYS_open:
    case SYS_creat:
    case SYS_stat:
    case SYS_lstat:
    case SYS_access:
    case SYS_unlink:
    case SYS_rename:
    case SYS_mkdir:
    case SYS_rmdir:
    case SYS_truncate:
    case SYS_execve:
        describe_path(call, false, out);
        break;
    case SYS_openat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_unlinkat:
    case SYS_renameat:
    case SYS_renameat2:
    case SYS_mkdirat:
        describe_path(call, true, out);
        break;
    case SYS_poll:
    case SYS_ppoll:
        describe_poll(known, call, out);
        break;
    case SYS_select:
    case SYS_pselect6:
        describe_select(known, call, out);
        break;
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
        hp_describe_epoll(known, call->pid, fd, out);
        break;
    case SYS_io_uring_enter:
        name(out, HP_WAIT_POLL, "io_uring");
        break;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        out->kind = HP_WAIT_SLEEP;
        break;
    case SYS_pause:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
        name(out, HP_WAIT_OTHER, "a signal");
        out->awaits_work = true;
        break;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_vfork:
    case SYS_clone:
    case SYS_clone3:
        out->kind = HP_WAIT_CHILD;
        break;
    case SYS_semop:
    case SYS_semtimedop:
        name(out, HP_WAIT_LOCK, "a System V semaphore");
        break;
    case SYS_msgrcv:
    case SYS_msgsnd:
    case SYS_mq_timedreceive:
    case SYS_mq_timedsend:
        name(out, HP_WAIT_PIPE, "a message queue");
        break;
    case SYS_sync:
    case SYS_msync:
    case SYS_io_getevents:
    case SYS_io_pgetevents:
    case SYS_io_submit:
        out->kind = HP_WAIT_DISK;
        break;
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_mremap:
    case SYS_brk:
    case SYS_madvise:
        name(out, HP_WAIT_OTHER, "the address space");
        break;
    default:
        break;
    }
}
