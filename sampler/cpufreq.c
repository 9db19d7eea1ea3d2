#include "sampler/cpufreq.h"

#include "base/clock.h"
#include "base/files.h"

// Before Linux 5.18 one reading can take 10 ms.
enum {
    LONGEST_POLL_NS = 3 * HP_NS_PER_MS
};

void hp_cpufreq_poll(struct hp_cpufreq *cpufreq, struct hp_utilisation *utilisation)
{
    int64_t began_ns = hp_now_ns(), now_ns = began_ns;
    for (size_t i = 0; i < cpufreq->cpus.count && now_ns - began_ns < LONGEST_POLL_NS; i++) {
        unsigned cpu = cpufreq->cpus.items[cpufreq->next++ % cpufreq->cpus.count];
        long khz = hp_read_number(0, "%s/cpu%u/cpufreq/scaling_cur_freq", cpufreq->directory, cpu);
        now_ns = hp_now_ns();
        if (khz > 0)
            hp_utilisation_add_frequency(utilisation, cpu, now_ns, khz);
    }
}
