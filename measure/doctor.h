// Finds out what this machine and user can measure, by trying it.
#ifndef HP_MEASURE_DOCTOR_H
#define HP_MEASURE_DOCTOR_H

#include "base/progress.h"
#include "profile/checkup.h"

// With `verify` it also makes the trials.
struct hp_checkup hp_doctor(bool verify, struct hp_progress progress);

#endif
