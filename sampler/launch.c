#include "sampler/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/clock.h"

enum {
    GRACE_MS = 1500,
    GIVE_UP_MS = 5000,
    CHECK_EVERY_US = 5000
};

static _Noreturn void run_child(const struct hp_launch_options *options,
                                const sigset_t *signal_mask, int gate_fd)
{
    char go;
    if (read(gate_fd, &go, 1) != 1)
        _exit(125);
    sigprocmask(SIG_SETMASK, signal_mask, NULL);
    for (char *const *entry = options->environment; entry && *entry; entry++)
        putenv(*entry);
    for (size_t i = 0; i < HP_COUNT(options->passed_fds); i++)
        if (options->passed_fds[i] > 0)
            fcntl(options->passed_fds[i], F_SETFD, 0);
    if (options->output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (!options->directory || chdir(options->directory) == 0)
        execvp(options->argv[0], options->argv);
    int errnum = errno;
    send(gate_fd, &errnum, sizeof(errnum), MSG_NOSIGNAL);
    _exit(127);
}

static hp_pids existing_descendants(void)
{
    siginfo_t info;
    hp_pids none = {0};
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) < 0
               ? none
               : hp_process_descendants(getpid(), &none);
}

struct hp_error *hp_child_spawn(const struct hp_launch_options *options,
                                const sigset_t *signal_mask, struct hp_child *out)
{
    if (options->directory) {
        HP_AUTO_FD int directory = open(options->directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (directory < 0)
            return hp_error_from_errno(errno, "cannot run in '%s'", options->directory);
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return hp_error_from_errno(errno, "cannot create a socket pair");
    HP_AUTO_FD int ours = ends[0], theirs = ends[1];
    HP_AUTO_VEC hp_pids foreign = existing_descendants();

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t pid = fork();
    if (pid < 0)
        return hp_error_from_errno(errno, "cannot start a process");
    if (pid == 0) {
        close(ours);
        run_child(options, signal_mask, theirs);
    }
    signal(SIGCHLD, SIG_DFL); // if we inherited SIG_IGN, the kernel would discard the exit status
    *out = (struct hp_child){.pid = pid, .gate_fd = hp_move_fd(&ours), .foreign = foreign};
    foreign.items = NULL;
    return NULL;
}

static struct hp_error *explain_exec_failure(int errnum, const char *program)
{
    struct hp_error *error = hp_error_from_errno(errnum, "cannot run '%s'", program);
    error->code = errnum == ENOENT ? HP_ERROR_PROGRAM_NOT_FOUND : HP_ERROR_PROGRAM_NOT_RUNNABLE;
    struct stat file;
    bool exists = stat(program, &file) == 0;
    if (exists && S_ISDIR(file.st_mode))
        return hp_error_hint(error, "it is a directory; name a program");
    if (errnum == EACCES)
        return hp_error_hint(error, "make it executable with `chmod +x`");
    if (errnum != ENOENT)
        return error;
    if (!exists)
        return hp_error_hint(error,
                             "check the name and PATH{|}see {help} for hotprof's own commands");
    if (!strchr(program, '/'))
        return hp_error_hint(error, "it is in this directory, which is not in PATH; write ./%s",
                             program);
    return hp_error_hint(error,
                         "the file exists, so its #! interpreter or dynamic loader is missing");
}

struct hp_error *hp_child_release(struct hp_child *child, const char *program)
{
    int errnum = 0;
    child->released = true;
    if (send(child->gate_fd, "", 1, MSG_NOSIGNAL) != 1)
        return hp_error_from_errno(errno, "'%s' was killed before it started", program);
    if (recv(child->gate_fd, &errnum, sizeof(errnum), MSG_WAITALL) == sizeof(errnum))
        return explain_exec_failure(errnum, program);
    return NULL;
}

static double seconds_of(struct timeval time)
{
    return time.tv_sec + time.tv_usec / 1e6;
}

bool hp_child_poll(struct hp_child *child)
{
    int status;
    struct rusage usage;
    for (pid_t pid; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        if (hp_pids_contain(&child->foreign, pid))
            continue;
        child->user_seconds += seconds_of(usage.ru_utime);
        child->system_seconds += seconds_of(usage.ru_stime);
        if (pid == child->pid) {
            child->reaped = true;
            child->wait_status = status;
        }
    }
    return child->reaped;
}

hp_pids hp_child_family(const struct hp_child *child)
{
    return hp_process_descendants(getpid(), &child->foreign);
}

void hp_child_stop(struct hp_child *child)
{
    HP_AUTO_VEC hp_pids asked = {0};
    for (int64_t start_ns = hp_now_ns();; usleep(CHECK_EVERY_US)) {
        int64_t waited_ms = (hp_now_ns() - start_ns) / HP_NS_PER_MS;
        HP_AUTO_VEC hp_pids family = hp_child_family(child);
        if ((hp_child_poll(child) && !family.count) || waited_ms > GIVE_UP_MS)
            return;
        HP_EACH (pid, family) {
            if (waited_ms > GRACE_MS) {
                kill(*pid, SIGKILL);
            } else if (!hp_pids_contain(&asked, *pid)) {
                HP_PUSH(asked, *pid);
                kill(*pid, SIGTERM);
                kill(*pid, SIGCONT);
            }
        }
    }
}

void hp_child_deinit(struct hp_child *child)
{
    if (!child->pid)
        return;
    close(child->gate_fd);
    if (!child->released)
        waitpid(child->pid, NULL, 0);
    else if (!child->reaped)
        hp_child_stop(child);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    free(child->foreign.items);
}
