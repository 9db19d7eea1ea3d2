#include "mcp/worker_link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/invocation.h"
#include "mcp/worker.h"

enum {
    POLL_MS = 20,
    ORPHAN_GRACE_MS = 2500, // for the child of a killed worker to end its program
    LAST_READS = 32
};

// In a session of its own, with default signals, no input, and none of our descriptors.
static int spawn(const char *program, const int output_fds[2], int socket_fd, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output_fds[0], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fds[1], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket_fd, HP_WORKER_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, HP_WORKER_FD + 1);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    // Under our own name, on which the default database depends. One name implies the command.
    char *argv[] = {program_invocation_name, "mcp-serve", "--worker", NULL};
    if (hp_invoked_as() == HP_AS_UPROF_MCP)
        memmove(argv + 1, argv + 2, 2 * sizeof(*argv));
    int errnum = posix_spawn(pid, program, &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return errnum;
}

struct hp_error *hp_worker_link_start(const char *program, const cJSON *order,
                                      struct hp_worker_link *link)
{
    int ends[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    bool opened = pipe2(ends[0], O_CLOEXEC) == 0 && pipe2(ends[1], O_CLOEXEC) == 0 &&
                  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends[2]) == 0;
    int errnum = errno;
    *link = (struct hp_worker_link){.output_fds = {ends[0][0], ends[1][0]}, .lines.fd = ends[2][0]};
    if (opened)
        errnum = spawn(program, (int[]){ends[0][1], ends[1][1]}, ends[2][1], &link->pid);
    for (size_t i = 0; i < HP_COUNT(ends); i++)
        hp_close(&ends[i][1]);
    if (errnum)
        return hp_error_from_errno(errnum, "cannot start a worker process");
    hp_lines_send(&link->lines, order);
    return NULL;
}

static void read_messages(struct hp_worker_link *link)
{
    for (cJSON *next; (next = hp_lines_receive(&link->lines, 0));) {
        HP_AUTO(cJSON) cJSON *message = next;
        if (hp_json_string(message, "progress")) {
            free(link->progress);
            link->progress = hp_strdup(hp_json_string(message, "progress"));
        } else if (hp_json_get(message, "pid")) {
            link->target = hp_json_number(message, "pid");
        } else if (!link->answer) {
            link->answer = HP_MOVE(message);
        }
    }
}

// Returns whether there was anything to read.
static bool read_some(struct hp_worker_link *link, int timeout_ms)
{
    struct pollfd sources[] = {{link->output_fds[0], POLLIN, 0},
                               {link->output_fds[1], POLLIN, 0},
                               {link->lines.ended ? -1 : link->lines.fd, POLLIN, 0}};
    if (poll(sources, HP_COUNT(sources), timeout_ms) <= 0)
        return false;
    for (size_t i = 0; i < HP_COUNT(link->tails); i++)
        if (sources[i].revents && !hp_tail_read(&link->tails[i], link->output_fds[i]))
            hp_close(&link->output_fds[i]);
    if (sources[2].revents)
        read_messages(link);
    return true;
}

bool hp_worker_link_poll(struct hp_worker_link *link)
{
    read_some(link, POLL_MS);
    siginfo_t info = {0};
    waitid(P_PID, link->pid, &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid && !link->died_ns)
        link->died_ns = hp_now_ns();
    return !link->lines.ended &&
           (!link->died_ns || hp_now_ns() - link->died_ns < ORPHAN_GRACE_MS * HP_NS_PER_MS);
}

// Both wake the worker, in case its program has stopped their whole process group.
void hp_worker_link_stop(const struct hp_worker_link *link)
{
    kill(-link->pid, SIGCONT);
    send(link->lines.fd, "s", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void hp_worker_link_cancel(const struct hp_worker_link *link)
{
    kill(-link->pid, SIGCONT);
    shutdown(link->lines.fd, SHUT_WR);
}

struct hp_error *hp_worker_link_finish(struct hp_worker_link *link)
{
    // Until the worker is reaped, no other process group can have its number.
    siginfo_t info = {0};
    waitid(P_PID, link->pid, &info, WEXITED | WNOWAIT);
    kill(-link->pid, SIGKILL);
    waitpid(link->pid, NULL, 0);
    for (int i = 0; i < LAST_READS && read_some(link, 0); i++)
        continue;

    int signal = info.si_code == CLD_EXITED ? info.si_status - 128 : info.si_status;
    if (link->answer && !info.si_status)
        return NULL;
    struct hp_error *error =
        signal > 0 ? hp_error_create(HP_ERROR_FAILED, "the worker process died: %s (signal %d)",
                                     strsignal(signal), signal)
                   : hp_error_create(HP_ERROR_FAILED, "the worker process exited with status %d",
                                     info.si_status);
    return hp_error_hint(error, "what it launched has been ended and the server is unharmed, so "
                                "make the call again");
}

void hp_worker_link_deinit(struct hp_worker_link *link)
{
    hp_close(&link->output_fds[0]);
    hp_close(&link->output_fds[1]);
    hp_lines_deinit(&link->lines);
    free(link->progress);
    cJSON_Delete(link->answer);
}
