// Times since the epoch as ISO 8601 text.
#ifndef HP_BASE_TIMESTAMP_H
#define HP_BASE_TIMESTAMP_H

#include <stdint.h>

struct hp_timestamp {
    char text[48];
};

// In UTC, to the microsecond: 2026-01-31T09:30:00.000000+00:00.
struct hp_timestamp hp_timestamp(int64_t time_ns);

// Also takes a space for the T, any offset or none, and no fraction. Gives 0 for other text.
int64_t hp_timestamp_parse(const char *text);

#endif
