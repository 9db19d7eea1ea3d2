// Store format 1 kept a run's warnings, and its tables other than the profile's, as JSON.
#ifndef HP_STORE_FORMAT_1_H
#define HP_STORE_FORMAT_1_H

#include "profile/run.h"

// Gives `run` what the two texts hold. Returns false if they are not such JSON.
bool hp_format_1_read(const char *warnings, const char *sections, struct hp_run *run);

#endif
