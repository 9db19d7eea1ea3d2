// The process that runs one tool call, so that a crash, a signal or a program's output cannot
// hurt the server.
//
// It has a socket to the server as HP_WORKER_FD. The server sends one line, {"tool", "arguments",
// "run_id"}, and gets lines of {"progress"} or {"pid"}, and last an answer (mcp/answer.h). Any
// further byte from the server stops the measuring; the end of its stream abandons the call.
//
// The worker forks: the child does the work, while the parent outlives it to end whatever it
// launched.
#ifndef HP_MCP_WORKER_H
#define HP_MCP_WORKER_H

#include "base/error.h"

enum {
    HP_WORKER_FD = 3
};

// Returns in both processes. `*exit_status` is as a shell would give the child's.
HP_MUST_USE struct hp_error *hp_worker_main(int *exit_status);

#endif
