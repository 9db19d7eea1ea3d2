// Work that a program asks of its libraries and of the kernel, known by the names on a stack.
#ifndef HP_MEASURE_FINDINGS_SERVICES_H
#define HP_MEASURE_FINDINGS_SERVICES_H

#include "profile/findings.h"
#include "profile/profile.h"

struct hp_service {
    uint32_t stack; // where it was entered; 0 if it was not
    uint32_t frame;
    enum hp_finding_kind kind; // small I/O stands for any I/O
};

// For each stack of the profile, the outermost service on it. The caller frees the array.
HP_NEVER_NULL struct hp_service *hp_services_by_stack(const struct hp_profile *profile);

#endif
