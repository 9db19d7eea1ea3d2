// The labels that a run gets without being asked. None comes from the network.
#ifndef HP_MEASURE_LABELS_H
#define HP_MEASURE_LABELS_H

#include "profile/run.h"

// Adds those that apply and that the run lacks. `directory` is where the target ran.
void hp_labels_add_automatic(struct hp_run *run, const char *directory);

#endif
