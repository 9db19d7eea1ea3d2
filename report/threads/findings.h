// What is worth saying about how a program used its threads.
#ifndef HP_REPORT_THREADS_FINDINGS_H
#define HP_REPORT_THREADS_FINDINGS_H

#include "profile/utilisation.h"

// Adds an object with "kind" and "text" to the array for each finding; often there is none.
void hp_threads_add_findings(const struct hp_utilisation *utilisation, cJSON *findings);

// For a recording: adds a sentence to the array if context-switch records were lost.
void hp_threads_warn_of_loss(const struct hp_utilisation *utilisation, cJSON *warnings);

#endif
