// The server's side of a worker process (mcp/worker.h).
#ifndef HP_MCP_WORKER_LINK_H
#define HP_MCP_WORKER_LINK_H

#include "base/error.h"
#include "base/lines.h"
#include "mcp/tail.h"

struct hp_worker_link {
    pid_t pid;
    int output_fds[2];
    struct hp_lines lines;
    struct hp_tail tails[2];
    char *progress; // the latest, or NULL
    pid_t target;   // the program that it launched, or 0
    cJSON *answer;
    int64_t died_ns;
};

// Call hp_worker_link_deinit() afterwards, whether or not it failed.
HP_MUST_USE struct hp_error *hp_worker_link_start(const char *program, const cJSON *order,
                                                  struct hp_worker_link *link);

// Takes in what the worker and its program have written, waiting briefly for some. Returns false
// when the worker has ended.
bool hp_worker_link_poll(struct hp_worker_link *link);

// Asks for what has been measured so far.
void hp_worker_link_stop(const struct hp_worker_link *link);

// Abandons the call, so that nothing is stored.
void hp_worker_link_cancel(const struct hp_worker_link *link);

// After the last poll: reaps the worker, and fails if it did not live to answer.
HP_MUST_USE struct hp_error *hp_worker_link_finish(struct hp_worker_link *link);

void hp_worker_link_deinit(struct hp_worker_link *link);

#endif
