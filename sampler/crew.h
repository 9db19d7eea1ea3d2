// Threads that help their owner through a list of items, and are started when first wanted.
#ifndef HP_SAMPLER_CREW_H
#define HP_SAMPLER_CREW_H

#include "base/memory.h"

struct hp_crew;

// No two threads have the same `worker` at once. The owner's is 0.
typedef void hp_crew_job(void *context, size_t worker, size_t item);

// `name` is that of the threads, and must outlive the crew.
HP_NEVER_NULL struct hp_crew *hp_crew_create(const char *name, hp_crew_job *job, void *context);
void hp_crew_destroy(struct hp_crew *crew);

// Does each item once, on up to `workers` threads with the caller's. It does not wait for a helper
// that is slow to wake, or cannot be started.
void hp_crew_run(struct hp_crew *crew, size_t workers, size_t items);

#endif
