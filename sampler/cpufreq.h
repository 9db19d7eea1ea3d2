// Polls the frequency of each CPU, where the machine has a cpufreq driver.
#ifndef HP_SAMPLER_CPUFREQ_H
#define HP_SAMPLER_CPUFREQ_H

#include "profile/utilisation.h"

#define HP_CPU_DIRECTORY "/sys/devices/system/cpu"

struct hp_cpufreq {
    const char *directory; // HP_CPU_DIRECTORY, or one laid out like it
    hp_index_vec cpus;     // the caller's
    size_t next;
};

// Adds a reading for each CPU. If they are slow to get, it stops early and the next call goes on.
void hp_cpufreq_poll(struct hp_cpufreq *cpufreq, struct hp_utilisation *utilisation);

#endif
