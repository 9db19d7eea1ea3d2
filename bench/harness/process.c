#include "bench/harness/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/bench_link.h"
#include "base/clock.h"
#include "base/text.h"
#include "bench/harness/protocol.h"

volatile sig_atomic_t hp_driver_interrupted;
const char hp_status_interrupted[] = "interrupted";

void hp_failure_set(struct hp_failure *failure, const char *status, const char *format, ...)
{
    if (!failure->status)
        *failure = (struct hp_failure){status, HP_WITH_ARGUMENTS(hp_vformat, format)};
}

static void hand_down(const char *variable, int fd)
{
    char number[16];
    snprintf(number, sizeof(number), "%d", fd);
    if (fd >= 0 && fcntl(fd, F_SETFD, 0) == 0)
        setenv(variable, number, true);
}

static _Noreturn void become_worker(const struct hp_worker_program *program, int fd)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDERR_FILENO, STDOUT_FILENO); // standard output is for the results
    hand_down(HP_BENCH_WORKER_FD, fd);
    hand_down(HP_BENCH_LOOP_LOG_FD, program->loop_log_fd);
    execvp(program->path, program->argv);
    dprintf(fd, "{\"status\": \"failed\", \"reason\": \"%s\"}\n", strerrordesc_np(errno));
    _exit(127);
}

void hp_worker_process_start(struct hp_worker_process *process,
                             const struct hp_worker_program *program, struct hp_failure *failure)
{
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (pid == 0)
        become_worker(program, ends[1]);
    if (pid < 0)
        hp_failure_set(failure, "failed", "cannot start a process: %s", strerror(errno));
    hp_close(&ends[1]);
    *process = (struct hp_worker_process){.pid = HP_MAX(pid, 0), .lines.fd = ends[0]};
}

static bool reap(struct hp_worker_process *process, double timeout_seconds, int *status)
{
    int64_t deadline_ns = hp_now_ns() + (int64_t)(timeout_seconds * 1e9);
    for (; process->pid; usleep(200)) {
        if (waitpid(process->pid, status, WNOHANG) != 0)
            process->pid = 0;
        if (!process->pid || hp_driver_interrupted || hp_now_ns() >= deadline_ns)
            break;
    }
    return !process->pid;
}

static void explain_silence(struct hp_worker_process *process, double timeout_seconds,
                            const char *stage, struct hp_failure *failure)
{
    int status = 0;
    bool ended = reap(process, process->lines.ended ? timeout_seconds : 0, &status);
    if (hp_driver_interrupted)
        hp_failure_set(failure, hp_status_interrupted, "the run was interrupted");
    else if (!ended)
        hp_failure_set(failure, "timed_out",
                       "it hung for %.3g s %s; if it is only slow, raise --timeout",
                       timeout_seconds, stage);
    else if (WIFSIGNALED(status) && sigabbrev_np(WTERMSIG(status)))
        hp_failure_set(failure, "crashed", "it died of SIG%s (%s) %s",
                       sigabbrev_np(WTERMSIG(status)), sigdescr_np(WTERMSIG(status)), stage);
    else
        hp_failure_set(failure, "crashed", "it exited with status %d %s",
                       WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), stage);
}

cJSON *hp_worker_process_ask(struct hp_worker_process *process, const cJSON *request,
                             double timeout_seconds, const char *stage, struct hp_failure *failure)
{
    // A process that the benchmark forked may hold the socket open after a crash.
    enum {
        CHECK_ALIVE_NS = 200 * HP_NS_PER_MS
    };
    if (failure->status)
        return NULL;
    hp_lines_send(&process->lines, request);
    int64_t deadline_ns = hp_now_ns() + (int64_t)(timeout_seconds * 1e9);
    HP_AUTO(cJSON) cJSON *answer = NULL;
    for (bool alive = true; !answer && alive && !process->lines.ended && !hp_driver_interrupted &&
                            hp_now_ns() < deadline_ns;) {
        siginfo_t info = {0};
        alive =
            waitid(P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid;
        int64_t check_ns = hp_now_ns() + CHECK_ALIVE_NS;
        answer = hp_lines_receive(&process->lines, HP_MIN(deadline_ns, check_ns));
    }
    const char *status = hp_json_string(answer, "status");
    if (!answer)
        explain_silence(process, timeout_seconds, stage, failure);
    else if (status)
        hp_failure_set(failure, hp_equal(status, "skipped") ? "skipped" : "failed", "%s",
                       hp_json_text(answer, "reason"));
    return status ? NULL : HP_MOVE(answer);
}

void hp_worker_process_await_exit(struct hp_worker_process *process, double timeout_seconds)
{
    int status;
    reap(process, timeout_seconds, &status);
}

void hp_worker_process_deinit(struct hp_worker_process *process)
{
    if (process->pid) {
        kill(process->pid, SIGKILL);
        while (waitpid(process->pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    hp_lines_deinit(&process->lines);
    process->pid = 0;
}
