// The part of a report that says where threads waited, for what, and who held it.
#ifndef HP_REPORT_WAITS_WAITS_H
#define HP_REPORT_WAITS_WAITS_H

#include "profile/wait_sites.h"
#include "report/view.h"

extern const char *const hp_limit_names[];

// Whether waiting, or the want of a CPU, is worth a part of the text; and whether that comes first.
bool hp_waits_matter(const struct hp_wait_summary *summary);

static inline bool hp_waits_lead(const struct hp_wait_summary *summary)
{
    return summary->limit == HP_LIMITED_BY_WAITING && hp_waits_matter(summary);
}

// Of blocked time without a stack.
void hp_waits_warn(const struct hp_wait_summary *summary, hp_notes *notes);

// Its share of all the time in which threads ran or were kept from it.
double hp_waits_unplaced_pct(const struct hp_wait_summary *summary);

// Adds "waiting" and "waits".
void hp_waits_add_json(const struct hp_run *run, const struct hp_wait_summary *summary,
                       struct hp_view *view, cJSON *object);

// If `is_diagnosed`, the text has just said what the leading wait is.
void hp_waits_write(const struct hp_run *run, const struct hp_wait_summary *summary,
                    bool is_diagnosed, struct hp_view *view);

#endif
