// A child that is held before its exec, so that events can be opened on it first.
#ifndef HP_SAMPLER_LAUNCH_H
#define HP_SAMPLER_LAUNCH_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <termios.h>

#include "sampler/processes.h"

struct hp_launch_options {
    char *const *argv;
    const char *directory;    // NULL for ours
    char *const *environment; // NAME=value to add, ending with NULL; or NULL
    int passed_fds[2];        // close-on-exec ones that it is to keep; 0 for none
    bool output_to_stderr;
    int input_fd;            // in place of our standard input; 0 for that
    int output_fd, error_fd; // likewise
    const cpu_set_t *cpus;   // to which it is confined, or NULL
};

struct hp_child {
    pid_t pid;
    int gate_fd;     // a socket: a byte lets the child exec, and an errno may come back
    hp_pids foreign; // children that this process had before, which are left alone
    bool released, reaped;
    bool stopped; // by us
    int wait_status;
    struct hp_cpu_times times; // of all that was reaped
    unsigned reaped_count;
    // The most that one of those had resident. Until its exec the child is a copy of us, so this
    // says nothing unless it exceeds what we had.
    long peak_kb, own_kb;

    // What we change in ourselves, and the next child is not to inherit.
    struct rlimit file_limit;
    struct sigaction on_child;

    int terminal_fd; // our controlling terminal, or -1
    struct termios terminal_modes;
};

// The child gets `signal_mask`. Its orphans become ours, so that they can be stopped with it.
HP_MUST_USE struct hp_error *hp_child_spawn(const struct hp_launch_options *options,
                                            const sigset_t *signal_mask, struct hp_child *out);

// Returns once the exec has succeeded or failed.
HP_MUST_USE struct hp_error *hp_child_release(struct hp_child *child, const char *program);

// Reaps whatever has ended, without waiting. Returns whether the child has.
bool hp_child_poll(struct hp_child *child);

// The child and its descendants that are alive. The caller frees `items`.
hp_pids hp_child_family(const struct hp_child *child);

// Of all the family so far. `*error_seconds` is how far the kernel's rounding may have moved it.
struct hp_cpu_times hp_child_times(const struct hp_child *child, double *error_seconds);

// Ends the family: SIGTERM, and after a grace period SIGKILL.
void hp_child_stop(struct hp_child *child);

// Stops the child if it is still there. If a signal ended it, the terminal gets its modes back.
// Accepts a zeroed struct.
void hp_child_deinit(struct hp_child *child);

#endif
