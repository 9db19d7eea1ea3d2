// The worker's side of bench/harness/protocol.h, and with it the functions that a benchmark calls.
#ifndef HP_BENCH_HARNESS_WORKER_H
#define HP_BENCH_HARNESS_WORKER_H

#include "bench/harness/catalogue.h"

// Takes the socket. Returns the exit status.
int hp_worker_serve(int fd);

// Runs one iteration in this process, unmeasured. Fails if the benchmark does.
HP_MUST_USE struct hp_error *hp_worker_run_once(const struct hp_benchmark *benchmark);

#endif
