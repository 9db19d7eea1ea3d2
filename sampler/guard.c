#include "sampler/guard.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/files.h"

// A pidfd is readable once its process has ended, and its pid may then be a stranger's.
static bool has_ended(int pidfd)
{
    return poll(&(struct pollfd){pidfd, POLLIN, 0}, 1, 0) != 0;
}

static hp_pids with_descendants(const hp_pids *roots)
{
    HP_AUTO_VEC hp_statuses family = hp_process_family(roots, &(hp_pids){0});
    hp_pids alive = {0};
    HP_EACH (member, family)
        if (hp_process_is_alive(member))
            HP_PUSH(alive, member->pid);
    return alive;
}

// Members that lose their parent stay members.
static hp_pids survivors(void *context)
{
    hp_pids *known = context;
    HP_AUTO_VEC hp_pids before = *known;
    *known = with_descendants(&before);
    return (hp_pids){hp_memdup(known->items, known->count * sizeof(pid_t)), known->count,
                     known->count};
}

static _Noreturn void keep_watch(int fd)
{
    setsid();
    prctl(PR_SET_NAME, "hotprof-guard");
    dup2(fd, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    HP_VEC(struct ward {
        pid_t pid;
        int pidfd;
    }) wards = {0};
    for (pid_t pid; TEMP_FAILURE_RETRY(read(STDIN_FILENO, &pid, sizeof(pid))) == sizeof(pid);) {
        HP_KEEP(ward, wards, !has_ended(ward->pidfd) || close(ward->pidfd) < 0);
        HP_PUSH(wards, {pid, syscall(SYS_pidfd_open, pid, 0)});
    }
    hp_pids family = {0};
    HP_EACH (ward, wards)
        if (ward->pidfd >= 0 && !has_ended(ward->pidfd))
            HP_PUSH(family, ward->pid);
    hp_processes_end(survivors, &family);
    _exit(EXIT_SUCCESS);
}

struct hp_error *hp_guard_start(struct hp_guard *out)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return hp_error_from_errno(errno, "cannot create a socket pair");
    HP_AUTO_FD int ours = ends[0], theirs = ends[1];
    pid_t pid = fork();
    if (pid < 0)
        return hp_error_from_errno(errno, "cannot start a process");
    if (pid == 0) {
        close(ours);
        keep_watch(theirs);
    }
    *out = (struct hp_guard){pid, .fd = hp_move_fd(&ours)};
    return NULL;
}

static void tell(struct hp_guard *guard, pid_t pid)
{
    if (hp_pids_contain(&guard->told, pid))
        return;
    HP_PUSH(guard->told, pid);
    send(guard->fd, &pid, sizeof(pid), MSG_NOSIGNAL | MSG_DONTWAIT);
}

// Orphans become children of the main thread.
void hp_guard_update(struct hp_guard *guard, pid_t child, const hp_pids *foreign)
{
    if (!guard->pid)
        return;
    tell(guard, child);
    HP_AUTO_FREE char *children = hp_read_file(NULL, "/proc/self/task/%d/children", getpid());
    char *next = children;
    for (pid_t pid; next && (pid = strtol(next, &next, 10));)
        if (!hp_pids_contain(foreign, pid))
            tell(guard, pid);
}

void hp_guard_deinit(struct hp_guard *guard)
{
    if (!guard->pid)
        return;
    kill(guard->pid, SIGKILL);
    waitpid(guard->pid, NULL, 0);
    close(guard->fd);
    free(guard->told.items);
}
