// Waits in words. The caller frees each text.
#ifndef HP_REPORT_WAITS_WORDING_H
#define HP_REPORT_WAITS_WORDING_H

#include "profile/wait_sites.h"

// "the lock index_lock", "a sleep".
HP_NEVER_NULL char *hp_wait_describe_object(enum hp_wait_kind kind, const char *object);

// "the lock index_lock in look_up", for the stack of a wait.
HP_NEVER_NULL char *hp_wait_describe_stack(const struct hp_run *run, uint32_t stack);

// "3 threads wait 2.90 s in look_up (waits.c:73) for the lock index_lock, which rebuild holds while
// computing."
HP_NEVER_NULL char *hp_wait_describe_site(const struct hp_run *run,
                                          const struct hp_wait_site *site);

// What limits the program, or NULL if that is computing.
char *hp_waits_verdict(const struct hp_run *run, const struct hp_wait_summary *summary);

// The name of a frame's function, or NULL for HP_NO_FRAME.
const char *hp_frame_name(const struct hp_profile *profile, uint32_t frame);

// Adds the names of the user's functions that led to a site, innermost first, up to `most`.
typedef HP_VEC(const char *) hp_caller_names;
hp_caller_names hp_wait_callers(const struct hp_profile *profile, const struct hp_wait_site *site,
                                size_t most);

#endif
