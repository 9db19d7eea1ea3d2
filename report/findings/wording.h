// A finding in words. Every result is the caller's to free.
#ifndef HP_REPORT_FINDINGS_WORDING_H
#define HP_REPORT_FINDINGS_WORDING_H

#include "profile/findings.h"

// "cache misses", "false sharing".
const char *hp_finding_title(enum hp_finding_kind kind);

// Whole sentences.
HP_NEVER_NULL char *hp_finding_evidence(const struct hp_finding *finding);
const char *hp_finding_fix(const struct hp_finding *finding);

#endif
