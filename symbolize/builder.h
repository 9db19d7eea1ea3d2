// Turns time-ordered events into a profile, unwinding each sample as it comes.
// Use a builder from one thread at a time.
#ifndef HP_SYMBOLIZE_BUILDER_H
#define HP_SYMBOLIZE_BUILDER_H

#include "symbolize/runtimes/runtime.h"
#include "symbolize/stalls/stalls.h"

struct hp_builder;

// `profile` needs its events before their samples come, and must not be used otherwise until
// hp_builder_finish(). `live` says that the events are happening on this machine now.
HP_NEVER_NULL struct hp_builder *hp_builder_create(struct hp_profile *profile, bool live);

// For events that are not live. `origin` must outlive the builder; it is read at each mapping.
void hp_builder_set_origin(struct hp_builder *builder, const struct hp_origin *origin);

void hp_builder_destroy(struct hp_builder *builder);
HP_DEFINE_CLEANUP(hp_builder, hp_builder_destroy)

// Opens the file of a mapping ahead of its turn.
void hp_builder_preview(struct hp_builder *builder, const struct hp_event *event);

// As struct hp_event_sink's expect(). It lets their stacks be unwound on several threads.
void hp_builder_expect(struct hp_builder *builder, struct hp_event *const *events, size_t count);

// `elapsed_ns` counts from the start of the run. For a sample, returns its innermost location in
// the profile; else 0.
uint32_t hp_builder_add(struct hp_builder *builder, const struct hp_event *event,
                        int64_t elapsed_ns);

// The innermost location of a sample that is not to be added.
uint32_t hp_builder_locate(struct hp_builder *builder, const struct hp_event *event);

// Of the sample or wait just added: its stack in the profile, or 0 if it came without one.
uint32_t hp_builder_stack(const struct hp_builder *builder);

// Of the sample just added: its row in the profile.
uint32_t hp_builder_row(const struct hp_builder *builder);

// Of the wait just added.
struct hp_runtime_lock hp_builder_awaited_lock(const struct hp_builder *builder);

// For the caller to set the options of languages' runtimes, before the first event.
HP_NEVER_NULL struct hp_runtime_host *hp_builder_runtime_host(struct hp_builder *builder);

enum hp_haste hp_builder_haste(const struct hp_builder *builder);

// A thread's row in the profile, which changes when it calls exec.
uint32_t hp_builder_thread(struct hp_builder *builder, uint32_t pid, uint32_t tid);

// In the process of the wait just added: the variable at an address, or else that in hexadecimal.
// The caller frees it.
HP_NEVER_NULL char *hp_builder_name_data(struct hp_builder *builder, uint64_t address);

// Of the sample just added: where its stack begins, if that is its thread's own; else 0.
uint64_t hp_builder_stack_base(const struct hp_builder *builder);

// The evidence of why samples were held up (symbolize/stalls/stalls.h). The builder owns it.
HP_NEVER_NULL struct hp_stalls *hp_builder_stalls(const struct hp_builder *builder);

// Lets naming catch up in the background. Call it between batches of events.
void hp_builder_pause(struct hp_builder *builder);

// Completes the profile, which then no longer depends on the builder.
void hp_builder_finish(struct hp_builder *builder);

#endif
