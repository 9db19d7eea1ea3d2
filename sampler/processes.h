// Running processes, as /proc shows them.
#ifndef HP_SAMPLER_PROCESSES_H
#define HP_SAMPLER_PROCESSES_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

typedef HP_VEC(pid_t) hp_pids;

// The kernel's own split, which it samples at each tick.
struct hp_cpu_times {
    double user_seconds, system_seconds;
};

static inline void hp_cpu_times_add(struct hp_cpu_times *sum, struct hp_cpu_times more, int sign)
{
    sum->user_seconds += sign * more.user_seconds;
    sum->system_seconds += sign * more.system_seconds;
}

struct hp_process_status {
    pid_t pid;
    char name[64];
    char state;
    pid_t parent;
    bool ignores_interrupt;
    bool is_exiting;
    struct hp_cpu_times own, reaped; // the second of the children that it has waited for
};

// Returns false if there is no such process.
bool hp_process_read_status(pid_t pid, struct hp_process_status *out);

// The caller frees `items` of each list.
hp_pids hp_numbered_entries(const char *directory); // those of its names that are positive numbers
hp_pids hp_all_processes(void);
hp_pids hp_process_threads(pid_t pid);

typedef HP_VEC(struct hp_process_status) hp_statuses;

// Those of `roots` that exist, and then their descendants, zombies too; but none of `except` or of
// their descendants.
hp_statuses hp_process_family(const hp_pids *roots, const hp_pids *except);

// The living ones below `ancestor`.
hp_pids hp_process_descendants(pid_t ancestor, const hp_pids *except);

// A process whose main thread has ended shows as a zombie while its other threads run.
bool hp_process_is_alive(const struct hp_process_status *status);

// Whether it runs a program that gained privileges, or that we may not inspect for another reason.
// The kernel takes our events off such a process.
bool hp_process_is_privileged(pid_t pid);

bool hp_pids_contain(const hp_pids *pids, pid_t pid);

// Ends the living processes that `list` gives, and asks it again until there are none: SIGTERM, and
// after a grace period SIGKILL.
void hp_processes_end(hp_pids (*list)(void *context), void *context);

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
