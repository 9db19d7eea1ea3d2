// The part of a report that tells processes apart.
#ifndef HP_REPORT_RUN_PROCESSES_H
#define HP_REPORT_RUN_PROCESSES_H

#include "profile/processes.h"
#include "report/view.h"

// Whether the time is divided among processes, so that no one of them stands for the run.
bool hp_processes_matter(const hp_process_shares *processes);

// Its name and, within `width` columns, the words of its command that set it apart from its
// namesakes. The caller frees it.
HP_NEVER_NULL char *hp_process_title(const hp_process_shares *processes,
                                     const struct hp_process_share *process, int width);

// Adds "processes" and "process_names". `selection` may be zero if there are none.
void hp_processes_add_json(const hp_process_shares *processes, const struct hp_selection *selection,
                           struct hp_view *view, cJSON *object);

// The totals by name, then the processes: `in_full`, or only the first few.
void hp_processes_write(const hp_process_shares *processes, const struct hp_selection *selection,
                        bool in_full, struct hp_view *view);

#endif
