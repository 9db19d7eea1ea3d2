#include "mcp/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/signals.h"
#include "mcp/answer.h"
#include "mcp/catalogue.h"
#include "sampler/launch.h"

enum {
    REMIND_MS = 200,
    STOP_WITHIN_SECONDS = 30
};

static void send_progress(void *server, double done, double total, const char *text)
{
    (void)done, (void)total;
    HP_AUTO(cJSON) cJSON *message = hp_json_object();
    hp_json_add_string(message, "progress", text ? text : "finishing");
    hp_lines_send(server, message);
}

static void send_pid(void *server, int pid)
{
    HP_AUTO(cJSON) cJSON *message = hp_json_object();
    hp_json_add_number(message, "pid", pid);
    hp_lines_send(server, message);
}

static void do_nothing(int signal)
{
    (void)signal;
}

static void work(const struct hp_tool *tool, const cJSON *order, struct hp_lines *server)
{
    struct hp_call call = {.args = hp_json_get(order, "arguments"),
                           .progress = {send_progress, server, send_pid},
                           .run_id = hp_json_string(order, "run_id")};
    HP_AUTO(cJSON) cJSON *answer = hp_mcp_answer(tool, call);
    hp_lines_send(server, answer);
}

// Returns the child's wait status. A request to stop is repeated, because the child heeds SIGTERM
// only while it is measuring.
static int supervise(pid_t child, int signal_fd, bool stopping)
{
    int64_t deadline_ns = 0;
    int status = 0;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) != child;) {
        if (ended > 0)
            continue;
        struct pollfd sources[] = {{HP_WORKER_FD, POLLIN, 0}, {signal_fd, POLLIN, 0}};
        poll(sources, HP_COUNT(sources), stopping ? REMIND_MS : -1);
        struct signalfd_siginfo signal;
        stopping |= read(signal_fd, &signal, sizeof(signal)) > 0 && signal.ssi_signo != SIGCHLD;
        stopping |= sources[0].revents != 0;
        if (stopping && !deadline_ns)
            deadline_ns = hp_now_ns() + STOP_WITHIN_SECONDS * HP_NS_PER_SECOND;
        if ((sources[0].revents && read(HP_WORKER_FD, &(char){0}, 1) <= 0) ||
            (stopping && hp_now_ns() > deadline_ns)) {
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            break;
        }
        if (stopping)
            kill(child, SIGTERM);
    }
    return status;
}

struct hp_error *hp_worker_main(int *exit_status)
{
    // The socket stays open until we exit, which is how the server knows that we have.
    struct hp_lines server = {.fd = HP_WORKER_FD};
    HP_AUTO(cJSON)
    cJSON *order =
        fcntl(server.fd, F_SETFD, FD_CLOEXEC) < 0 ? NULL : hp_lines_receive(&server, INT64_MAX);
    bool stopping = server.start < server.buffer.count;
    free(server.buffer.items);
    const struct hp_tool *tool = hp_tool_find(hp_json_text(order, "tool"));
    if (!tool || !tool->run)
        return hp_error_create(HP_ERROR_USAGE, "--worker is only for a server to use");
    prctl(PR_SET_NAME, "hotprof-worker");
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    // Handled and not ignored, which a launched program would inherit.
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART}, NULL);
    sigset_t watched = hp_stop_signals(), original;
    sigaddset(&watched, SIGCHLD);
    sigprocmask(SIG_BLOCK, &watched, &original);
    HP_AUTO_FD int signal_fd = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    pid_t child = signal_fd < 0 ? -1 : fork();
    if (child < 0)
        return hp_error_from_errno(errno, "cannot start a process");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        sigprocmask(SIG_SETMASK, &original, NULL);
        work(tool, order, &server);
        return NULL;
    }
    int status = supervise(child, signal_fd, stopping);
    // Ends and reaps whatever the child left behind.
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
        hp_child_stop(&(struct hp_child){.reaped = true});
    *exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return NULL;
}
