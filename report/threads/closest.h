// What to say when a glob matches no process that ran.
#ifndef HP_REPORT_THREADS_CLOSEST_H
#define HP_REPORT_THREADS_CLOSEST_H

#include "profile/utilisation.h"

// Adds the most similar names to the array `closest`, and a sentence to `warnings`.
void hp_threads_explain_no_match(const struct hp_utilisation *utilisation, const char *glob,
                                 cJSON *closest, cJSON *warnings);

#endif
