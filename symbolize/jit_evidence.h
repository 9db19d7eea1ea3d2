// Which runtime generates a process's code, and how it was started.
#ifndef HP_SYMBOLIZE_JIT_EVIDENCE_H
#define HP_SYMBOLIZE_JIT_EVIDENCE_H

#include "symbolize/tasks.h"

// Notes that on the process's JIT module.
void hp_jit_gather_evidence(struct hp_modules *modules, const struct hp_process *process);

#endif
