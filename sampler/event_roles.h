// Which events a set has in each layout, and their attributes.
#ifndef HP_SAMPLER_EVENT_ROLES_H
#define HP_SAMPLER_EVENT_ROLES_H

#include "sampler/event_set.h"

// Gives a set that has all before `plan`, its choices, rate and CPUs, a plan and members. Returns
// false if no rings fit in the allowance.
bool hp_event_roles_assign(struct hp_event_set *set, enum hp_short_task_means means,
                           size_t allowance_bytes);

// Whether events on whole CPUs are allowed, and can stand in for those on the target's threads.
bool hp_event_roles_fit_cpus(const hp_event_choices *choices);

#endif
