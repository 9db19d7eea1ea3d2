// From a blocked system call to what it waits for.
#ifndef HP_SAMPLER_WAITS_SYSCALLS_H
#define HP_SAMPLER_WAITS_SYSCALLS_H

#include "sampler/waits/blocked_call.h"
#include "sampler/waits/descriptors.h"

void hp_describe_call(struct hp_descriptors *known, const struct hp_blocked_call *call,
                      struct hp_polled_wait *out);

#endif
