// What is measured: a launched program, running processes, or the whole system.
//
// Create it, open events on it, start it, wait, stop the events, finish. While a target exists it
// takes over SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGCHLD, and reaps children; so create it before
// any thread, and only one at a time.
#ifndef HP_SAMPLER_TARGET_H
#define HP_SAMPLER_TARGET_H

#include <errno.h>

#include "profile/run.h"
#include "sampler/launch.h"

enum hp_target_kind {
    HP_TARGET_LAUNCHED,
    HP_TARGET_ATTACHED,
    HP_TARGET_SYSTEM
};

struct hp_target_options {
    struct hp_launch_options launch; // `argv` may be NULL
    const char *process;             // pids or a name, or NULL
    const char *cgroup;              // in place of a process, or NULL
    bool without_children;           // leaves out the descendants that a process already has
    bool follows;                    // goes on while anything that the program started does
    bool system_wide;                // then a program or process only names and bounds the run
    double limit_seconds;            // 0 for none
};

struct hp_target {
    enum hp_target_kind kind;
    hp_pids pids; // that were launched or named
    bool by_cgroup;
    bool is_following;     // the program has ended, and what it started has not
    bool began_privileged; // as hp_process_is_privileged()
    char *command, *process_name;

    int64_t started_ns; // as hp_now_ns(); set by hp_target_start()

    // Set by hp_target_wait().
    enum hp_ending ending;
    int ending_code;
    bool interrupted; // we got a signal, whatever the program made of it
    double wall_seconds;
    double unattended_seconds; // at the end we were stopped, so it may have ended this much earlier
    struct hp_cpu_times times; // by the kernel's own account
    double times_error_seconds;
    struct hp_machine_times machine;

    struct hp_target_private *private;
};

// `options` must outlive the target.
HP_MUST_USE struct hp_error *hp_target_create(const struct hp_target_options *options,
                                              struct hp_target **out);

// Leaves no launched program waiting or running, except what it left behind when it ended by
// itself.
void hp_target_destroy(struct hp_target *target);
HP_DEFINE_CLEANUP(hp_target, hp_target_destroy)

// The living processes of a program or an attachment. The caller frees `items`.
hp_pids hp_target_processes(const struct hp_target *target);

// The threads to open events on; a single -1 for the system. The caller frees `items`.
hp_pids hp_target_threads(const struct hp_target *target);

// Whether to go on without a thread, after this error or none in opening events on it: the user
// did not name it, and may not watch it.
static inline bool hp_target_may_lack(const struct hp_target *target, pid_t tid,
                                      const struct hp_error *error)
{
    return error && (error->errnum == EACCES || error->errnum == EPERM) &&
           target->kind == HP_TARGET_ATTACHED &&
           (target->by_cgroup || !hp_pids_contain(&target->pids, tid));
}

HP_MUST_USE struct hp_error *hp_target_start(struct hp_target *target);

// Returns when the target has ended, at the time limit or on a signal. Calls `tick`, which may be
// NULL, a few times a second.
void hp_target_wait(struct hp_target *target, void (*tick)(void *context, double elapsed_seconds),
                    void *context);

// What a progress line should add about the target, or "".
const char *hp_target_state(const struct hp_target *target);

// Stops a launched program that is still running, and notes in `run` how it all ended.
// Returns the status that a shell would give for the program, or 0 if none was launched.
int hp_target_finish(struct hp_target *target, struct hp_run *run);

#endif
