#include "store/filter.h"

#include "base/clock.h"

void hp_run_list_deinit(hp_run_list *runs)
{
    HP_EACH (run, *runs)
        hp_run_destroy(*run);
    free(runs->items);
    *runs = (hp_run_list){0};
}

int64_t hp_time_ago_ns(double seconds)
{
    int64_t now_ns = hp_clock_ns(CLOCK_REALTIME);
    return seconds * HP_NS_PER_SECOND < now_ns ? now_ns - (int64_t)(seconds * HP_NS_PER_SECOND) : 0;
}
