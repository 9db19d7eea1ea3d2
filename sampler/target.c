#include "sampler/target.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/signals.h"
#include "base/text.h"
#include "sampler/machine.h"

enum {
    TICK_MS = 200,
    ATTACHED_CHECK_MS = 50
};

struct hp_target_private {
    const struct hp_target_options *options;
    struct hp_child child;
    sigset_t original_mask;
    int signal_fd;
    int64_t started_ns, started_epoch_ns;
    struct hp_machine_times machine_at_start;
    struct hp_process_status *first_status, *last_status; // of each attached process
};

static void take_over_signals(struct hp_target_private *private)
{
    sigset_t mask = hp_stop_signals();
    sigaddset(&mask, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &mask, &private->original_mask);
    private->signal_fd = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
}

static struct hp_error *launch(struct hp_target *target)
{
    struct hp_target_private *private = target->private;
    char *const *argv = private->options->launch.argv;
    HP_TRY(hp_child_spawn(&private->options->launch, &private->original_mask, &private->child));
    HP_PUSH(target->pids, private->child.pid);
    target->command = hp_text_command(argv);
    target->process_name = hp_strdup(hp_basename(argv[0]));
    return NULL;
}

static struct hp_error *attach(struct hp_target *target)
{
    struct hp_target_private *private = target->private;
    const char *process = private->options->process;
    HP_TRY(hp_processes_find(process, &target->pids));
    private->first_status = hp_alloc(target->pids.count, sizeof(*private->first_status));
    private->last_status = hp_alloc(target->pids.count, sizeof(*private->last_status));

    struct hp_process_status status = {0};
    hp_process_read_status(target->pids.items[0], &status);
    bool by_pid = !process[strspn(process, "0123456789, ")];
    target->process_name = hp_strdup(by_pid ? status.name : process);
    target->command =
        target->pids.count == 1
            ? hp_format("%s (pid %d)", status.name, target->pids.items[0])
            : hp_format("%s (%zu processes)", target->process_name, target->pids.count);
    return NULL;
}

struct hp_error *hp_target_create(const struct hp_target_options *options, struct hp_target **out)
{
    bool launches = options->launch.argv && options->launch.argv[0];
    if (launches && options->process)
        return hp_error_create(HP_ERROR_USAGE,
                               "give a program to launch or a process to attach to, not both");
    if (!launches && !options->process && !options->system_wide)
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "nothing to measure"),
                             "name a program to launch, a running process ({process}), or the "
                             "whole system ({system_wide})");

    HP_AUTO(hp_target) struct hp_target *target = HP_NEW(struct hp_target);
    target->private = HP_NEW(struct hp_target_private);
    target->private->options = options;
    target->kind = options->system_wide ? HP_TARGET_SYSTEM
                   : launches           ? HP_TARGET_LAUNCHED
                                        : HP_TARGET_ATTACHED;
    take_over_signals(target->private);
    if (target->private->signal_fd < 0)
        return hp_error_from_errno(errno, "cannot watch for signals");

    if (launches) {
        HP_TRY(launch(target));
    } else if (options->process) {
        HP_TRY(attach(target));
    } else {
        target->command = hp_strdup("the whole system");
        target->process_name = hp_strdup("system");
    }
    hp_raise_file_limit();
    *out = HP_MOVE(target);
    return NULL;
}

void hp_target_destroy(struct hp_target *target)
{
    if (!target)
        return;
    struct hp_target_private *private = target->private;
    hp_child_deinit(&private->child);
    // A signal that came while we were stopping has had its effect; unblocked, it would cost the
    // report. A caller that blocks signals itself, as the agent does, still wants to see it.
    if (!sigismember(&private->original_mask, SIGTERM))
        for (struct signalfd_siginfo late; read(private->signal_fd, &late, sizeof(late)) > 0;)
            continue;
    hp_close(&private->signal_fd);
    pthread_sigmask(SIG_SETMASK, &private->original_mask, NULL);
    free(private->first_status);
    free(private->last_status);
    free(private);
    free(target->pids.items);
    free(target->command);
    free(target->process_name);
    free(target);
}

hp_pids hp_target_threads(const struct hp_target *target)
{
    hp_pids all = {0};
    if (target->kind == HP_TARGET_SYSTEM) {
        HP_PUSH(all, -1);
        return all;
    }
    HP_EACH (pid, target->pids) {
        HP_AUTO_VEC hp_pids threads =
            target->kind == HP_TARGET_ATTACHED ? hp_process_threads(*pid) : (hp_pids){0};
        if (!threads.count)
            HP_PUSH(all, *pid);
        HP_EACH (tid, threads)
            HP_PUSH(all, *tid);
    }
    return all;
}

struct hp_error *hp_target_start(struct hp_target *target)
{
    struct hp_target_private *private = target->private;
    for (size_t i = 0; private->first_status && i < target->pids.count; i++) {
        hp_process_read_status(target->pids.items[i], &private->first_status[i]);
        private->last_status[i] = private->first_status[i];
    }
    private->machine_at_start = hp_machine_times_read();
    private->started_epoch_ns = hp_clock_ns(CLOCK_REALTIME);
    private->started_ns = hp_now_ns();
    return private->child.pid ? hp_child_release(&private->child, private->options->launch.argv[0])
                              : NULL;
}

// Also keeps each attached process's CPU times, which vanish with it.
static bool has_ended(struct hp_target *target)
{
    struct hp_target_private *private = target->private;
    if (private->child.pid)
        return hp_child_poll(&private->child);
    size_t gone = 0;
    for (size_t i = 0; private->last_status && i < target->pids.count; i++) {
        struct hp_process_status *status = &private->last_status[i];
        bool present = hp_process_read_status(target->pids.items[i], status);
        HP_AUTO_VEC hp_pids threads = present && status->state == 'Z'
                                          ? hp_process_threads(target->pids.items[i])
                                          : (hp_pids){0};
        gone += !present || threads.count == 1;
    }
    return gone && gone == target->pids.count;
}

// A launched program gets the first Ctrl-C to itself, so that it can shut down in its own way.
static bool signal_ends_wait(struct hp_target *target, const struct signalfd_siginfo *signal)
{
    if (signal->ssi_signo == SIGCHLD)
        return false;
    bool repeated = target->interrupted;
    target->interrupted = true;
    pid_t pid = target->private->child.pid;
    struct hp_process_status status;
    if (repeated || signal->ssi_signo != SIGINT || !pid || !hp_process_read_status(pid, &status) ||
        status.ignores_interrupt)
        return true;
    if (signal->ssi_code != SI_KERNEL) { // a terminal signals the whole foreground group itself
        HP_AUTO_VEC hp_pids family = hp_child_family(&target->private->child);
        HP_EACH (member, family)
            kill(*member, SIGINT);
    }
    return false;
}

static void add_times(struct hp_target *target, const struct hp_process_status *status, int sign)
{
    target->user_seconds += sign * status->user_seconds;
    target->system_seconds += sign * status->system_seconds;
}

static void read_cpu_times(struct hp_target *target)
{
    struct hp_target_private *private = target->private;
    target->machine = hp_machine_times_read();
    target->machine.busy_seconds -= private->machine_at_start.busy_seconds;
    target->machine.stolen_seconds -= private->machine_at_start.stolen_seconds;
    target->user_seconds = private->child.user_seconds;
    target->system_seconds = private->child.system_seconds;
    for (size_t i = 0; private->first_status && i < target->pids.count; i++) {
        add_times(target, &private->last_status[i], 1);
        add_times(target, &private->first_status[i], -1);
    }
    if (!private->child.pid || private->child.reaped)
        return;
    HP_AUTO_VEC hp_pids family = hp_child_family(&private->child);
    struct hp_process_status status;
    HP_EACH (pid, family)
        if (hp_process_read_status(*pid, &status))
            add_times(target, &status, 1);
}

static enum hp_ending wait_for_ending(struct hp_target *target, void (*tick)(void *, double),
                                      void *context)
{
    struct hp_target_private *private = target->private;
    double limit = private->options->limit_seconds > 0 ? private->options->limit_seconds : INFINITY;
    for (double next_tick = TICK_MS / 1e3;;) {
        bool ended = has_ended(target);
        double elapsed = target->wall_seconds = (hp_now_ns() - private->started_ns) / 1e9;
        if (ended)
            return HP_ENDING_UNKNOWN;
        if (elapsed >= limit)
            return HP_ENDING_TIME_LIMIT;
        if (tick && elapsed >= next_tick) {
            tick(context, elapsed);
            next_tick = elapsed + TICK_MS / 1e3;
        }
        struct pollfd signals = {.fd = private->signal_fd, .events = POLLIN};
        poll(&signals, 1,
             ceil(fmin((limit - elapsed) * 1e3,
                       private->last_status ? ATTACHED_CHECK_MS : TICK_MS)));
        struct signalfd_siginfo signal;
        if (read(private->signal_fd, &signal, sizeof(signal)) > 0 &&
            signal_ends_wait(target, &signal)) {
            target->wall_seconds = (hp_now_ns() - private->started_ns) / 1e9;
            return HP_ENDING_INTERRUPTED;
        }
    }
}

void hp_target_wait(struct hp_target *target, void (*tick)(void *context, double elapsed_seconds),
                    void *context)
{
    target->ending = wait_for_ending(target, tick, context);
    int status = target->private->child.wait_status;
    if (target->private->child.reaped) {
        target->ending = WIFSIGNALED(status) ? HP_ENDING_SIGNALLED : HP_ENDING_EXITED;
        target->ending_code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
    read_cpu_times(target);
}

int hp_target_finish(struct hp_target *target, struct hp_run *run)
{
    struct hp_child *child = &target->private->child;
    if (child->pid && (!child->reaped || target->interrupted))
        hp_child_stop(child);
    run->started_ns = target->private->started_epoch_ns;
    run->wall_seconds = target->wall_seconds;
    run->system_wide = target->kind == HP_TARGET_SYSTEM;
    run->ending = target->ending;
    run->ending_code = target->ending_code;
    return WIFSIGNALED(child->wait_status) ? 128 + WTERMSIG(child->wait_status)
                                           : WEXITSTATUS(child->wait_status);
}
