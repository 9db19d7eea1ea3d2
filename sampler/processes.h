// Running processes, as /proc shows them.
#ifndef HP_SAMPLER_PROCESSES_H
#define HP_SAMPLER_PROCESSES_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

typedef HP_VEC(pid_t) hp_pids;

struct hp_process_status {
    char name[64];
    char state;
    pid_t parent;
    bool ignores_interrupt;
    double user_seconds, system_seconds; // with those of the children it has waited for
};

// Returns false if there is no such process.
bool hp_process_read_status(pid_t pid, struct hp_process_status *out);

// The caller frees `items` of each list.
hp_pids hp_all_processes(void);
hp_pids hp_process_threads(pid_t pid);

// Living descendants of `ancestor`, without those in `except` and their descendants.
hp_pids hp_process_descendants(pid_t ancestor, const hp_pids *except);

bool hp_pids_contain(const hp_pids *pids, pid_t pid);

// The command line with spaces between its words, or "". The caller frees it.
HP_NEVER_NULL char *hp_process_command(pid_t pid);

// Takes pids separated by commas, or a name. A name matches the processes called exactly that; if
// there are none, those whose name or command line contains it. It never matches hotprof.
HP_MUST_USE struct hp_error *hp_processes_find(const char *pids_or_name, hp_pids *out);

// Summed over all CPUs.
struct hp_machine_times {
    double busy_seconds;
    double stolen_seconds; // by a hypervisor; not part of the busy time
};

// Since boot.
struct hp_machine_times hp_machine_times_read(void);

#endif
