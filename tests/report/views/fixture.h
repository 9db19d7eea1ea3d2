// Runs with known samples, built by hand and stored in the scratch directory's database.
#ifndef HP_TESTS_REPORT_VIEWS_FIXTURE_H
#define HP_TESTS_REPORT_VIEWS_FIXTURE_H

#include "profile/run.h"
#include "tests/support/report.h"

// Text that would act if any format let it.
extern const char *const awkward_names[6];

// A run of cpu-clock with no samples yet.
struct hp_run *fixture_run(void);

// Adds `count` samples of 1 ms. `stack` is "outer|inner", where each frame is NAME or NAME#LINE,
// after `^` if it is inlined into the one before, and `k!` or `lib!` if it is in the kernel or a
// library. A stack that starts with "?|" is truncated.
void fixture_add(struct hp_run *run, const char *thread, const char *stack, uint64_t count);
void fixture_add_to_event(struct hp_run *run, uint32_t event, const char *thread, const char *stack,
                          uint64_t count);

// Stores the run as the last one, and destroys it. Returns its id, until the next call.
const char *fixture_store(struct hp_run *run);

// Stores a second's worth:
//   main 5%, main|parse|hash 30%, main|parse 10%, main|render|hash 15%  on the thread "app"
//   worker|geo::query<int>|^dot 25%, worker|lib!memcpy 10%              on "pool-1"
//   worker|geo::query<int> 5%                                           on "pool-2"
const char *fixture_store_sample(void);

// Stores a run whose command, label, threads, warnings and functions are awkward_names.
const char *fixture_store_awkward(void);

#endif
