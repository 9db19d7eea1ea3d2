// Names locations on threads of its own, because opening debug information can take seconds and
// unwinding must not wait for it. Call these functions from one thread at a time.
#ifndef HP_SYMBOLIZE_NAMER_H
#define HP_SYMBOLIZE_NAMER_H

#include "symbolize/names.h"

struct hp_namer;
struct hp_naming_job; // all the work for one module

// While a target is live, time without requests goes to working ahead.
HP_NEVER_NULL struct hp_namer *hp_namer_create(bool is_live);
void hp_namer_destroy(struct hp_namer *namer);

// Takes `source`. The job lives as long as the namer.
HP_NEVER_NULL struct hp_naming_job *hp_namer_add_module(struct hp_namer *namer, uint32_t module,
                                                        struct hp_name_source *source);

void hp_namer_request(struct hp_namer *namer, struct hp_naming_job *job, uint32_t location,
                      uint64_t address);

// Has the job's source destroyed soon after its requests are answered. Flush afterwards.
void hp_namer_retire(struct hp_namer *namer, struct hp_naming_job *job);

// Lets a retired job take requests again. Takes `source`, which names the same file.
void hp_namer_revive(struct hp_namer *namer, struct hp_naming_job *job,
                     struct hp_name_source *source);

// Returns once the sources of all retired jobs are destroyed.
void hp_namer_close_retired(struct hp_namer *namer);

// Sets the threads to work on the requests made so far, unless those are few and recent.
void hp_namer_flush(struct hp_namer *namer);

// Completes all requests, and gives `profile` the frames of those that have a name.
void hp_namer_finish(struct hp_namer *namer, struct hp_profile *profile);

// After that: the function that the source code calls at an address, or NULL. `job` may be NULL.
const struct hp_function *hp_namer_callee(struct hp_naming_job *job, uint64_t address);

#endif
