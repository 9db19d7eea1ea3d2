// Tries the hardware path on programs whose answers are known.
#ifndef HP_MEASURE_VERIFY_H
#define HP_MEASURE_VERIFY_H

#include "base/progress.h"
#include "profile/checkup.h"

// Fills in the trials and the machine.
void hp_verify(struct hp_progress progress, struct hp_checkup *checkup);

#endif
