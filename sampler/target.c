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
#include "sampler/attachment.h"
#include "sampler/guard.h"
#include "sampler/machine.h"

enum {
    TICK_MS = 200,
    ATTACHED_CHECK_MS = 50,
    OVERSLEPT_MS = 300,
    EXEC_SLACK_KB = 2048, // what the child may touch on its way to exec
    MOST_NAMED_LEFTOVERS = 3
};

struct hp_target_private {
    const struct hp_target_options *options;
    struct hp_child child;
    sigset_t original_mask;
    int signal_fd;
    int64_t started_epoch_ns;
    struct hp_machine_times machine_at_start;
    struct hp_attachment attachment;
    struct hp_guard guard;
    unsigned reaped_count; // when the family was last listed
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
    if (private->options->limit_seconds > 0)
        HP_TRY(hp_guard_start(&private->guard));
    HP_TRY(hp_child_spawn(&private->options->launch, &private->original_mask, &private->child));
    hp_guard_update(&private->guard, private->child.pid, &private->child.foreign);
    HP_PUSH(target->pids, private->child.pid);
    target->command = hp_text_command(argv);
    target->process_name = hp_strdup(hp_basename(argv[0]));
    return NULL;
}

static struct hp_error *attach(struct hp_target *target)
{
    const struct hp_target_options *options = target->private->options;
    struct hp_attachment *attachment = &target->private->attachment;
    HP_TRY(hp_attachment_find(options->process, options->cgroup, !options->without_children,
                              attachment));
    HP_EACH (named, attachment->named)
        HP_PUSH(target->pids, named->pid);
    target->by_cgroup = options->cgroup;
    const char *first = attachment->named.items[0].name, *process = options->process;
    target->process_name =
        hp_strdup(process && process[strspn(process, "0123456789, ")] ? process : first);
    HP_AUTO_VEC hp_pids members = hp_attachment_members(attachment);
    size_t children = members.count - HP_MIN(members.count, target->pids.count);
    target->command =
        options->cgroup ? hp_format("cgroup %s (%zu process%s", options->cgroup, members.count,
                                    members.count == 1 ? "" : "es")
        : target->pids.count == 1
            ? hp_format("%s (pid %d", first, target->pids.items[0])
            : hp_format("%s (%zu processes", target->process_name, target->pids.count);
    hp_append(&target->command, children ? " and %zu descendant%s)" : ")", children,
              hp_plural(children));
    return NULL;
}

struct hp_error *hp_target_create(const struct hp_target_options *options, struct hp_target **out)
{
    bool launches = options->launch.argv && options->launch.argv[0];
    bool attaches = options->process || options->cgroup;
    if ((launches && attaches) || (options->process && options->cgroup))
        return hp_error_create(HP_ERROR_USAGE,
                               launches
                                   ? "give a program to launch or a process to attach to, not both"
                                   : "give {process} or {cgroup}, not both");
    if (!launches && !attaches && !options->system_wide)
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
    } else if (attaches) {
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
    hp_guard_deinit(&private->guard);
    // A signal that came while we were stopping has had its effect; unblocked, it would cost the
    // report. A caller that blocks signals itself, as the agent does, still wants to see it.
    if (!sigismember(&private->original_mask, SIGTERM))
        for (struct signalfd_siginfo late; read(private->signal_fd, &late, sizeof(late)) > 0;)
            continue;
    hp_close(&private->signal_fd);
    pthread_sigmask(SIG_SETMASK, &private->original_mask, NULL);
    hp_attachment_deinit(&private->attachment);
    free(private);
    free(target->pids.items);
    free(target->command);
    free(target->process_name);
    free(target);
}

hp_pids hp_target_processes(const struct hp_target *target)
{
    const struct hp_target_private *private = target->private;
    return private->child.pid ? hp_child_family(&private->child)
                              : hp_attachment_members(&private->attachment);
}

hp_pids hp_target_threads(const struct hp_target *target)
{
    hp_pids all = {0};
    if (target->kind != HP_TARGET_ATTACHED) {
        HP_PUSH(all, target->kind == HP_TARGET_SYSTEM ? -1 : target->pids.items[0]);
        return all;
    }
    HP_AUTO_VEC hp_pids members = hp_target_processes(target);
    HP_EACH (pid, members) {
        HP_AUTO_VEC hp_pids threads = hp_process_threads(*pid);
        HP_EACH (tid, threads)
            HP_PUSH(all, *tid);
    }
    if (!all.count) // so that opening it says that it has gone
        HP_PUSH(all, target->pids.items[0]);
    return all;
}

struct hp_error *hp_target_start(struct hp_target *target)
{
    struct hp_target_private *private = target->private;
    if (private->attachment.named.count)
        hp_attachment_start(&private->attachment);
    private->machine_at_start = hp_machine_times_read();
    private->started_epoch_ns = hp_clock_ns(CLOCK_REALTIME);
    target->started_ns = hp_now_ns();
    if (!private->child.pid)
        return NULL;
    HP_TRY(hp_child_release(&private->child, private->options->launch.argv[0]));
    target->began_privileged = hp_process_is_privileged(private->child.pid);
    return NULL;
}

// The family can only have become empty if one of our own children ended.
static bool has_ended(struct hp_target *target)
{
    struct hp_target_private *private = target->private;
    if (!private->child.pid)
        return private->attachment.named.count && hp_attachment_poll(&private->attachment);
    hp_guard_update(&private->guard, private->child.pid, &private->child.foreign);
    if (!hp_child_poll(&private->child))
        return false;
    if (private->options->follows && !target->interrupted &&
        private->reaped_count != private->child.reaped_count) {
        private->reaped_count = private->child.reaped_count;
        HP_AUTO_VEC hp_pids family = hp_child_family(&private->child);
        target->is_following = family.count;
    }
    return !target->is_following;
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
    if (repeated || signal->ssi_signo != SIGINT || !pid || target->is_following ||
        !hp_process_read_status(pid, &status) || status.ignores_interrupt)
        return true;
    if (signal->ssi_code != SI_KERNEL) { // a terminal signals the whole foreground group itself
        HP_AUTO_VEC hp_pids family = hp_child_family(&target->private->child);
        HP_EACH (member, family)
            kill(*member, SIGINT);
    }
    return false;
}

static void read_cpu_times(struct hp_target *target)
{
    struct hp_target_private *private = target->private;
    target->machine = hp_machine_times_read();
    target->machine.busy_seconds -= private->machine_at_start.busy_seconds;
    target->machine.stolen_seconds -= private->machine_at_start.stolen_seconds;
    if (private->attachment.named.count)
        target->times = hp_attachment_times(&private->attachment, &target->times_error_seconds);
    if (private->child.pid)
        target->times = hp_child_times(&private->child, &target->times_error_seconds);
}

static enum hp_ending wait_for_ending(struct hp_target *target, void (*tick)(void *, double),
                                      void *context)
{
    struct hp_target_private *private = target->private;
    double limit = private->options->limit_seconds > 0 ? private->options->limit_seconds : INFINITY;
    for (double next_tick = TICK_MS / 1e3;;) {
        bool ended = has_ended(target);
        double elapsed = (hp_now_ns() - target->started_ns) / 1e9,
               slept = elapsed - target->wall_seconds;
        target->wall_seconds = elapsed;
        target->unattended_seconds = ended && slept > (TICK_MS + OVERSLEPT_MS) / 1e3 ? slept : 0;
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
                       private->attachment.named.count ? ATTACHED_CHECK_MS : TICK_MS)));
        struct signalfd_siginfo signal;
        if (read(private->signal_fd, &signal, sizeof(signal)) > 0 &&
            signal_ends_wait(target, &signal)) {
            target->wall_seconds = (hp_now_ns() - target->started_ns) / 1e9;
            return HP_ENDING_INTERRUPTED;
        }
    }
}

void hp_target_wait(struct hp_target *target, void (*tick)(void *context, double elapsed_seconds),
                    void *context)
{
    target->ending = wait_for_ending(target, tick, context);
    int status = target->private->child.wait_status;
    if (target->private->child.reaped && !target->is_following) {
        target->ending = WIFSIGNALED(status) ? HP_ENDING_SIGNALLED : HP_ENDING_EXITED;
        target->ending_code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
    read_cpu_times(target);
}

const char *hp_target_state(const struct hp_target *target)
{
    return target->is_following
               ? "; the program has ended, and what it left running is followed until Ctrl-C"
           : target->interrupted ? "; Ctrl-C again ends the program"
                                 : "";
}

static void warn_of_leftovers(const struct hp_target *target, hp_notes *notes)
{
    HP_AUTO_VEC hp_pids family = hp_child_family(&target->private->child);
    HP_AUTO_FREE char *names = NULL;
    struct hp_process_status status;
    for (size_t i = 0; i < HP_MIN(family.count, MOST_NAMED_LEFTOVERS); i++)
        if (hp_process_read_status(family.items[i], &status))
            hp_append(&names, "%s%s (pid %d)", names ? ", " : "", status.name, status.pid);
    if (names && family.count > MOST_NAMED_LEFTOVERS)
        hp_append(&names, " and %zu more", family.count - MOST_NAMED_LEFTOVERS);
    if (names)
        hp_fix(hp_warn(notes, HP_NOTE_LEFT_RUNNING,
                       "Still running in the background, and not measured from here on: %s.",
                       names),
               "record with {follow}{|}attach with {process=%d}", family.items[0]);
}

// Without a time limit, what a program leaves running when it ends by itself is left alone.
int hp_target_finish(struct hp_target *target, struct hp_run *run)
{
    struct hp_child *child = &target->private->child;
    bool ends_family = target->is_following ? target->private->options->limit_seconds > 0
                                            : !child->reaped || target->interrupted;
    if (child->pid && ends_family)
        hp_child_stop(child);
    else if (child->pid)
        warn_of_leftovers(target, &run->notes);
    run->started_ns = target->private->started_epoch_ns;
    run->wall_seconds = target->wall_seconds;
    run->stolen_seconds = target->machine.stolen_seconds;
    run->peak_bytes = child->peak_kb > child->own_kb + EXEC_SLACK_KB ? 1024.0 * child->peak_kb : 0;
    run->system_wide = target->kind == HP_TARGET_SYSTEM;
    run->ending = target->ending;
    run->ending_code = target->ending_code;
    return WIFSIGNALED(child->wait_status) ? 128 + WTERMSIG(child->wait_status)
                                           : WEXITSTATUS(child->wait_status);
}
