// The driver's handle on a worker process.
#ifndef HP_BENCH_HARNESS_PROCESS_H
#define HP_BENCH_HARNESS_PROCESS_H

#include <signal.h>

#include "base/lines.h"

// Set by a signal handler. It ends every wait.
extern volatile sig_atomic_t hp_driver_interrupted;

struct hp_worker_program {
    const char *path;  // looked up in PATH if it has no slash
    char *const *argv; // ours, so that a main() of the user's sees its own flags again
    int loop_log_fd;   // or -1
};

// Start with HP_WORKER_PROCESS_INIT.
struct hp_worker_process {
    pid_t pid;
    struct hp_lines lines;
};

#define HP_WORKER_PROCESS_INIT                                                                     \
    {                                                                                              \
        .lines.fd = -1                                                                             \
    }

// Why a benchmark has no result. `status` is NULL while all is well.
struct hp_failure {
    const char *status; // crashed, timed_out, failed, skipped, interrupted or missing
    char *reason;
};

extern const char hp_status_interrupted[];

// Keeps the first failure.
HP_PRINTF(3)
void hp_failure_set(struct hp_failure *failure, const char *status, const char *format, ...);

void hp_worker_process_start(struct hp_worker_process *process,
                             const struct hp_worker_program *program, struct hp_failure *failure);

// Returns the answer, which the caller owns; or NULL with `failure` set, as it may be already.
// `stage` completes "it hung ..." in a reason.
cJSON *hp_worker_process_ask(struct hp_worker_process *process, const cJSON *request,
                             double timeout_seconds, const char *stage, struct hp_failure *failure);

// After its last answer, lets the process run its exit handlers.
void hp_worker_process_await_exit(struct hp_worker_process *process, double timeout_seconds);

// Kills the process if it is still there.
void hp_worker_process_deinit(struct hp_worker_process *process);

#endif
