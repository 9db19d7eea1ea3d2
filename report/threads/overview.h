// The part of a report that is about threads.
#ifndef HP_REPORT_THREADS_OVERVIEW_H
#define HP_REPORT_THREADS_OVERVIEW_H

#include "profile/wait_sites.h"
#include "report/view.h"

struct hp_thread_remark {
    const char *kind;
    char *text;
};

typedef HP_VEC(struct hp_thread_remark) hp_thread_remarks;

// What is worth saying about how one program used its threads; often nothing.
hp_thread_remarks hp_thread_remarks_of(const struct hp_utilisation *utilisation);
void hp_thread_remarks_deinit(hp_thread_remarks *findings);

// `utilisation` is the run's, or a part of it. `waits` counts only if the run has them.
void hp_utilisation_add_json(const struct hp_run *run, const struct hp_utilisation *utilisation,
                             const struct hp_wait_summary *waits, const struct hp_view *view,
                             cJSON *section);
void hp_utilisation_write(const struct hp_run *run, const struct hp_utilisation *utilisation,
                          struct hp_view *view);

#endif
