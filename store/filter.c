#include "store/filter.h"

#include "base/clock.h"

int64_t hp_time_ago_ns(double seconds)
{
    int64_t now_ns = hp_clock_ns(CLOCK_REALTIME);
    return seconds * HP_NS_PER_SECOND < now_ns ? now_ns - (int64_t)(seconds * HP_NS_PER_SECOND) : 0;
}
