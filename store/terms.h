// The index that searches use. A term is the hash of one fact about a run, such as a label, so
// that facts of any length and encoding are indexed alike. The hashes are stored data.
#ifndef HP_STORE_TERMS_H
#define HP_STORE_TERMS_H

#include <stdint.h>

#include "profile/run.h"
#include "store/filter.h"

typedef HP_VEC(int64_t) hp_terms;

// Both give at least one term, and none twice. The caller frees `items`.
hp_terms hp_terms_of_run(const struct hp_run *run);

// The terms that a run needs to match, which leaves the filter's ages to be checked.
hp_terms hp_terms_of_filter(const struct hp_run_filter *filter);

#endif
