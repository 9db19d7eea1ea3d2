#include "sampler/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/files.h"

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
    if (options->input_fd)
        dup2(options->input_fd, STDIN_FILENO);
    if (options->output_fd)
        dup2(options->output_fd, STDOUT_FILENO);
    if (options->error_fd)
        dup2(options->error_fd, STDERR_FILENO);
    if (options->cpus)
        sched_setaffinity(0, sizeof(*options->cpus), options->cpus);
    if (options->output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (!options->directory || chdir(options->directory) == 0)
        execvp(options->argv[0], options->argv);
    int errnum = errno;
    send(gate_fd, &errnum, sizeof(errnum), MSG_NOSIGNAL);
    _exit(127);
}

// Much quicker than looking through all processes.
static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static hp_pids descendants(const hp_pids *except)
{
    return has_children() ? hp_process_descendants(getpid(), except) : (hp_pids){0};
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
    HP_AUTO_VEC hp_pids foreign = descendants(&(hp_pids){0});

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t pid = fork();
    if (pid < 0)
        return hp_error_from_errno(errno, "cannot start a process");
    if (pid == 0) {
        close(ours);
        run_child(options, signal_mask, theirs);
    }
    *out = (struct hp_child){.pid = pid,
                             .gate_fd = hp_move_fd(&ours),
                             .foreign = foreign,
                             .terminal_fd =
                                 open("/dev/tty", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)};
    foreign.items = NULL;
    // If we inherited SIG_IGN, the kernel would discard the exit status.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &out->on_child);
    getrlimit(RLIMIT_NOFILE, &out->file_limit);
    if (tcgetattr(out->terminal_fd, &out->terminal_modes) < 0)
        hp_close(&out->terminal_fd);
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
    HP_AUTO_FREE char *sizes = hp_read_file(NULL, "/proc/%d/statm", child->pid);
    child->own_kb =
        sizes ? strtol(strchrnul(sizes, ' '), NULL, 10) * sysconf(_SC_PAGESIZE) / 1024 : 0;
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
        hp_cpu_times_add(
            &child->times,
            (struct hp_cpu_times){seconds_of(usage.ru_utime), seconds_of(usage.ru_stime)}, 1);
        child->reaped_count++;
        child->peak_kb = HP_MAX(child->peak_kb, usage.ru_maxrss);
        if (pid == child->pid) {
            child->reaped = true;
            child->wait_status = status;
        }
    }
    return child->reaped;
}

hp_pids hp_child_family(const struct hp_child *child)
{
    return descendants(&child->foreign);
}

struct hp_cpu_times hp_child_times(const struct hp_child *child, double *error_seconds)
{
    pid_t own = getpid();
    HP_AUTO_VEC hp_statuses family =
        has_children() ? hp_process_family(&(hp_pids){&own, 1, 1}, &child->foreign)
                       : (hp_statuses){0};
    HP_KEEP(member, family, member->pid != own);
    struct hp_cpu_times times = child->times;
    HP_EACH (member, family) {
        hp_cpu_times_add(&times, member->own, 1);
        hp_cpu_times_add(&times, member->reaped, 1);
    }
    *error_seconds = 2 * sqrt(family.count) / sysconf(_SC_CLK_TCK);
    return times;
}

// A child that has just ended counts until it is reaped.
static hp_pids reap_and_list(void *context)
{
    struct hp_child *child = context;
    hp_pids family = hp_child_family(child);
    if (!hp_child_poll(child) && !family.count)
        HP_PUSH(family, child->pid);
    return family;
}

void hp_child_stop(struct hp_child *child)
{
    child->stopped = true;
    hp_processes_end(reap_and_list, child);
}

// As a shell does, and only while the terminal is ours to change. A program that moved to a
// foreground group of its own leaves that behind.
static void restore_terminal(const struct hp_child *child)
{
    pid_t foreground = tcgetpgrp(child->terminal_fd);
    if (foreground <= 0 || (foreground != getpgrp() && kill(-foreground, 0) == 0))
        return;
    sighandler_t before = signal(SIGTTOU, SIG_IGN);
    tcsetpgrp(child->terminal_fd, getpgrp());
    tcsetattr(child->terminal_fd, TCSANOW, &child->terminal_modes);
    signal(SIGTTOU, before);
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
    if (child->stopped || WIFSIGNALED(child->wait_status))
        restore_terminal(child);
    hp_close(&child->terminal_fd);
    setrlimit(RLIMIT_NOFILE, &child->file_limit);
    sigaction(SIGCHLD, &child->on_child, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    free(child->foreign.items);
}
