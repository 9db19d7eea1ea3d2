#include "profile/utilisation.h"

void hp_utilisation_destroy(struct hp_utilisation *utilisation)
{
    if (!utilisation)
        return;
    HP_EACH (thread, utilisation->threads)
        free(thread->cpus.items);
    free(utilisation->threads.items);
    free(utilisation->processes.items);
    free(utilisation->frequencies.items);
    hp_string_table_deinit(&utilisation->names);
    free(utilisation);
}

void hp_thread_use_add_cpu(struct hp_thread_use *thread, unsigned cpu)
{
    // The latest goes first, since a thread tends to stay where it is.
    HP_EACH (known, thread->cpus) {
        if (*known == cpu) {
            *known = thread->cpus.items[0];
            thread->cpus.items[0] = cpu;
            return;
        }
    }
    HP_PUSH(thread->cpus, cpu);
}

static void hold_until(struct hp_frequency_use *frequency, int64_t time_ns)
{
    double span_ns = frequency->readings ? HP_MAX(time_ns - frequency->last_ns, 0) : 0;
    frequency->held_khz_ns += span_ns * frequency->last_khz;
    frequency->held_ns += span_ns;
    frequency->last_ns = time_ns;
}

void hp_utilisation_add_frequency(struct hp_utilisation *utilisation, unsigned cpu, int64_t time_ns,
                                  int64_t khz)
{
    if (cpu >= HP_MOST_CPUS)
        return;
    while (utilisation->frequencies.count <= cpu)
        HP_PUSH(utilisation->frequencies, {0});
    struct hp_frequency_use *frequency = &utilisation->frequencies.items[cpu];
    hold_until(frequency, time_ns);
    frequency->least_khz = frequency->readings ? HP_MIN(frequency->least_khz, khz) : khz;
    frequency->greatest_khz = HP_MAX(frequency->greatest_khz, khz);
    frequency->sum_khz += khz;
    frequency->last_khz = khz;
    frequency->readings++;
}

static int busiest_first(const void *left, const void *right)
{
    const struct hp_thread_use *a = left, *b = right;
    int order = HP_ORDER(b->run_ns - b->open_slices, a->run_ns - a->open_slices);
    return order ? order : HP_ORDER(a->tid, b->tid);
}

void hp_utilisation_finish(struct hp_utilisation *utilisation, int64_t end_ns)
{
    HP_EACH (frequency, utilisation->frequencies)
        hold_until(frequency, end_ns);
    HP_SORT(utilisation->threads, busiest_first);
}

double hp_frequency_mean_khz(const struct hp_frequency_use *frequency)
{
    return frequency->held_ns > 0 ? frequency->held_khz_ns / frequency->held_ns
                                  : frequency->sum_khz / frequency->readings;
}

const struct hp_process_use *hp_utilisation_process(const struct hp_utilisation *utilisation,
                                                    const struct hp_thread_use *thread)
{
    return (size_t)thread->process < utilisation->processes.count
               ? &utilisation->processes.items[thread->process]
               : NULL;
}

double hp_utilisation_run_seconds(const struct hp_utilisation *utilisation)
{
    double sum_ns = 0;
    HP_EACH (thread, utilisation->threads)
        sum_ns += thread->tid ? thread->run_ns : 0;
    return sum_ns / 1e9;
}
