// Running processes that are measured, and the kernel's own account of their CPU time.
#ifndef HP_SAMPLER_ATTACHMENT_H
#define HP_SAMPLER_ATTACHMENT_H

#include "sampler/processes.h"

struct hp_attachment {
    hp_statuses named;  // those that were asked for, as they were last seen
    bool with_children; // their existing descendants belong to it too
    char *cgroup;       // the directory that lists them, or NULL

    // The rest is private.
    hp_pids named_pids;
    hp_pids first_members;
    struct hp_cpu_times first_times;
};

// `process` is as hp_processes_find() takes it, unless `cgroup` is given. `*out` starts as zero,
// and is deinitialised either way.
HP_MUST_USE struct hp_error *hp_attachment_find(const char *process, const char *cgroup,
                                                bool with_children, struct hp_attachment *out);
void hp_attachment_deinit(struct hp_attachment *attachment);

// The living processes that belong to it now. The caller frees `items`. Safe on any thread.
hp_pids hp_attachment_members(const struct hp_attachment *attachment);

void hp_attachment_start(struct hp_attachment *attachment);

// Whether all that were asked for have ended. Call it often: their times vanish with them.
bool hp_attachment_poll(struct hp_attachment *attachment);

// Since the start. It may miss processes that ended unreaped by the others, but adds no stranger.
// `*error_seconds` is how far the kernel's rounding may have moved it.
struct hp_cpu_times hp_attachment_times(const struct hp_attachment *attachment,
                                        double *error_seconds);

#endif
