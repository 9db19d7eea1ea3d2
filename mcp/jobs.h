// Tool calls that run in worker processes. Those that measure take turns, in the order they came,
// since they would disturb each other, unless one asks to run beside the rest. Safe on any thread.
#ifndef HP_MCP_JOBS_H
#define HP_MCP_JOBS_H

#include "mcp/tools/tool.h"

struct hp_jobs;
struct hp_job;

// The string must outlive the jobs.
HP_NEVER_NULL struct hp_jobs *hp_jobs_create(const char *worker_program);

// Cancels every job that measures or stores, refuses new ones, and returns when they are gone.
// With `all`, the same for those that only answer a question.
void hp_jobs_shut_down(struct hp_jobs *jobs, bool all);

// Every job must have been released.
void hp_jobs_destroy(struct hp_jobs *jobs);

// Each of these two gives a job to release. A job goes on when it is released.
HP_MUST_USE struct hp_error *hp_jobs_submit(struct hp_jobs *jobs, const struct hp_tool *tool,
                                            const cJSON *args, struct hp_job **out);
HP_MUST_USE struct hp_error *hp_jobs_find(struct hp_jobs *jobs, const char *run_id,
                                          struct hp_job **out);
void hp_job_release(struct hp_job *job);

// Returns whether it has finished.
bool hp_job_wait(struct hp_job *job, double seconds);

// Stopping keeps what has been measured, and cancelling does not.
void hp_job_stop(struct hp_job *job);
void hp_job_cancel(struct hp_job *job);

// The caller frees these. The answer (mcp/answer.h) of an unfinished job says how to wait for it.
HP_NEVER_NULL char *hp_job_progress(struct hp_job *job);
HP_NEVER_NULL cJSON *hp_job_answer(struct hp_job *job);

// The answer of the unfinished collection whose id starts so, or NULL.
cJSON *hp_jobs_ask_about(struct hp_jobs *jobs, const char *run_id);

// Adds the unfinished collections to an answer that lists runs.
void hp_jobs_list(struct hp_jobs *jobs, cJSON *answer);

#endif
