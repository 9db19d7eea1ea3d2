// What to say when a glob matches no process that ran.
#ifndef HP_REPORT_THREADS_CLOSEST_H
#define HP_REPORT_THREADS_CLOSEST_H

#include "profile/utilisation.h"

typedef HP_VEC(const char *) hp_names;

// Adds a note, and returns the most similar names. The caller frees `items`.
hp_names hp_threads_explain_no_match(const struct hp_utilisation *utilisation, const char *glob,
                                     hp_notes *notes);

#endif
