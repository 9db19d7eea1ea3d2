// Top-down collections on a schedule, until a signal comes. Runs wait in files while the database
// is down.
#ifndef HP_MEASURE_AGENT_AGENT_H
#define HP_MEASURE_AGENT_AGENT_H

#include "measure/collect.h"
#include "measure/keep.h"

struct hp_agent_options {
    struct hp_collect_options collect;
    struct hp_keeping keeping;
    double period_seconds;
    double count;              // of collections; NaN for no end
    struct hp_wording wording; // for the log, which goes to standard error
};

struct hp_agent_summary {
    size_t collected, skipped, stored;
    size_t lost;                  // neither stored nor in a file
    HP_VEC(char *) waiting_files; // the caller frees them
};

HP_MUST_USE struct hp_error *hp_agent_run(const struct hp_agent_options *options,
                                          struct hp_agent_summary *out);

#endif
