// What this machine and user can measure, and how to get the rest.
#ifndef HP_REPORT_MACHINE_H
#define HP_REPORT_MACHINE_H

#include "profile/checkup.h"
#include "report/answer.h"

// Takes the checkup. It has failed if nothing can be profiled, or a kernel landed in the wrong
// node.
HP_NEVER_NULL struct hp_answer *hp_machine_answer(struct hp_checkup checkup);

#endif
