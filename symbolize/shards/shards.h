// Walks the usual stacks among events ahead of their turn, on as many threads as the load asks for.
// The answers do not depend on how many those are. Call it from one thread at a time.
#ifndef HP_SYMBOLIZE_SHARDS_SHARDS_H
#define HP_SYMBOLIZE_SHARDS_SHARDS_H

#include "symbolize/shards/walker.h"

struct hp_shards;

HP_NEVER_NULL struct hp_shards *hp_shards_create(struct hp_tasks *tasks);
void hp_shards_destroy(struct hp_shards *shards);

// As struct hp_event_sink's expect().
void hp_shards_expect(struct hp_shards *shards, struct hp_event *const *events, size_t count);

// The user frames of an event, in `process` as it is now. They last until the next call here.
// Returns NULL if the stack is not a usual one.
const struct hp_walk_job *hp_shards_take(struct hp_shards *shards, const struct hp_event *event,
                                         struct hp_process *process);

// Has a shard's thread call `errand` if there is one, and else calls it now. Await it before the
// next.
void hp_shards_begin_errand(struct hp_shards *shards, void (*errand)(void *), void *context);
void hp_shards_await_errand(struct hp_shards *shards);

// Call it before a module's rules or image are closed.
void hp_shards_let_go(struct hp_shards *shards);

#endif
