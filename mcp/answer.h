// A tool's answer, as it travels from a worker and is kept: an object with "text" and, unless the
// tool failed, "data". Each of the two is complete, and within the call's `max_bytes`.
#ifndef HP_MCP_ANSWER_H
#define HP_MCP_ANSWER_H

#include "report/answer.h"

HP_NEVER_NULL cJSON *hp_answer_run(const struct hp_op *op, const struct hp_call *call);
HP_NEVER_NULL cJSON *hp_answer_failure(const struct hp_op *op, const cJSON *args,
                                       const struct hp_error *error);

// For a collection that has not ended. `status` is "queued" or "running".
HP_NEVER_NULL cJSON *hp_answer_pending(const char *run_id, const char *status,
                                       const char *progress);

// An operation's whole text, which the caller frees.
HP_MUST_USE struct hp_error *hp_answer_text(const struct hp_op *op, const struct hp_call *call,
                                            char **out);

#endif
