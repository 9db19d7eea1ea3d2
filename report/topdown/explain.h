// What top-down metrics mean, from the guide.
#ifndef HP_REPORT_TOPDOWN_EXPLAIN_H
#define HP_REPORT_TOPDOWN_EXPLAIN_H

#include "report/answer.h"

// Fails, suggesting near names, if there is no such metric.
HP_MUST_USE struct hp_error *hp_explain(const char *name, struct hp_answer **out);

HP_NEVER_NULL struct hp_answer *hp_explain_all(void);
HP_NEVER_NULL struct hp_answer *hp_explain_method(const struct hp_wording *wording);

#endif
