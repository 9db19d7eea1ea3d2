// Finds the language runtimes in live processes, and has each add its frames to their stacks.
#ifndef HP_SYMBOLIZE_RUNTIMES_RUNTIMES_H
#define HP_SYMBOLIZE_RUNTIMES_RUNTIMES_H

#include "symbolize/runtimes/runtime.h"

struct hp_runtimes;

HP_NEVER_NULL struct hp_runtimes *hp_runtimes_create(struct hp_tasks *tasks);
void hp_runtimes_destroy(struct hp_runtimes *runtimes);

// For the caller to set its options.
HP_NEVER_NULL struct hp_runtime_host *hp_runtimes_host(struct hp_runtimes *runtimes);

// Call it when a process has mapped code, so that a runtime is known before its first sample.
void hp_runtimes_notice(struct hp_runtimes *runtimes, uint32_t pid);

// Call it before a stack of the process is unwound. Returns where to keep the registers of each
// frame for hp_runtimes_walk(), or NULL if the process has no runtime.
struct hp_registers *hp_runtimes_prepare(struct hp_runtimes *runtimes, struct hp_process *process);

// For a stack of the process that was last prepared.
void hp_runtimes_walk(struct hp_runtimes *runtimes, struct hp_walk *walk);

// Whether a process that still runs has a runtime, whose memory is best read soon after a sample.
bool hp_runtimes_are_live(const struct hp_runtimes *runtimes);

void hp_runtimes_end_round(struct hp_runtimes *runtimes);

// After the last sample. Gives earlier stacks the frames that were only learned later.
void hp_runtimes_finish(struct hp_runtimes *runtimes);

#endif
