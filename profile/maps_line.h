// A line of /proc/PID/maps as the mapping that an event would describe.
#ifndef HP_PROFILE_MAPS_LINE_H
#define HP_PROFILE_MAPS_LINE_H

#include "profile/event.h"

// Returns false for other text. The path points into `line`, and is "" for anonymous memory.
bool hp_maps_line_parse(const char *line, struct hp_map_event *out);

#endif
