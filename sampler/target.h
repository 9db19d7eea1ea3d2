// What is measured: a launched program, running processes, or the whole system.
//
// Create it, open events on it, start it, wait, stop the events, finish. While a target exists it
// takes over SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGCHLD, and reaps children; so create it before
// any thread, and only one at a time.
#ifndef HP_SAMPLER_TARGET_H
#define HP_SAMPLER_TARGET_H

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
    bool system_wide;                // then a program or process only names and bounds the run
    double limit_seconds;            // 0 for none
};

struct hp_target {
    enum hp_target_kind kind;
    hp_pids pids;
    char *command, *process_name;

    // Set by hp_target_wait().
    enum hp_ending ending;
    int ending_code;
    bool interrupted; // we got a signal, whatever the program made of it
    double wall_seconds;
    double user_seconds, system_seconds; // the kernel's own split, which it samples at each tick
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

// The threads to open events on; a single -1 for the system. The caller frees `items`.
hp_pids hp_target_threads(const struct hp_target *target);

HP_MUST_USE struct hp_error *hp_target_start(struct hp_target *target);

// Returns when the target has ended, at the time limit or on a signal. Calls `tick`, which may be
// NULL, a few times a second.
void hp_target_wait(struct hp_target *target, void (*tick)(void *context, double elapsed_seconds),
                    void *context);

// Stops a launched program that is still running, and notes in `run` how it all ended.
// Returns the status that a shell would give for the program, or 0 if none was launched.
int hp_target_finish(struct hp_target *target, struct hp_run *run);

#endif
