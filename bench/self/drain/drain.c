// self_drain THREADS STACK_BYTES: empties the made-up rings of 512 busy CPUs, each time that they
// would wake the drain. Prints the median nanoseconds a sample of a pass, of its serial part, and
// of putting the batch in order and freeing it, which the analysis thread does.
#include <stdio.h>

#include "base/clock.h"
#include "base/stats.h"
#include "tests/sampler/made_up_rings.h"

enum {
    CPUS = 512,
    PASSES = 200,
    SAMPLES_A_MAPPING = 64,
    SAMPLES_A_SWITCH = 8,
    SP = 0x7000000,
};

// Returns the number of samples.
static unsigned fill(const struct made_up *machine, size_t stack_bytes, uint64_t *time_ns)
{
    const struct hp_ring_plan *plan = &machine->set->plan;
    unsigned count = CPUS * (plan->wake_bytes[HP_STREAM_SAMPLES] / plan->stack_bytes + 1);
    for (unsigned i = 0; i < count; i++) {
        unsigned cpu = i * 197 % CPUS;
        struct hp_event event = {
            HP_EVENT_SAMPLE, cpu + 1,
            cpu + 1,         cpu,
            ++*time_ns,      .sample = {.user.value[HP_RSP] = SP, .stack_size = stack_bytes}};
        made_up_write(machine, &event);
        event.type = HP_EVENT_SWITCH;
        for (int out = 1; i % SAMPLES_A_SWITCH == 0 && out >= 0; out--) {
            event.context_switch.out = out;
            made_up_write(machine, &event);
        }
        event.type = HP_EVENT_MAP;
        if (i % SAMPLES_A_MAPPING == 0)
            made_up_write(machine, &event);
    }
    return count;
}

static void discard(void *context, const struct hp_event *event)
{
    *(unsigned *)context += event->type == HP_EVENT_SAMPLE;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    HP_AUTO(made_up) struct made_up *machine = made_up_create(CPUS, HP_ON_THREADS, SIZE_MAX);
    machine->set->plan.most_drain_threads = strtoul(argv[1], NULL, 10);
    double whole[PASSES], serial[PASSES], later[PASSES];
    uint64_t time_ns = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        unsigned count = fill(machine, strtoul(argv[2], NULL, 10) & ~7UL, &time_ns), delivered = 0;
        int64_t began_ns = hp_now_ns();
        struct hp_batch *batch = HP_NEW(struct hp_batch);
        hp_harvest_take(&machine->harvest, time_ns + 1, batch);
        int64_t taken_ns = hp_now_ns();
        hp_batch_deliver(batch, &(struct hp_event_sink){.consume = discard, .context = &delivered});
        hp_batch_destroy(batch);
        later[pass] = (double)(hp_now_ns() - taken_ns) / count;
        whole[pass] = (double)(taken_ns - began_ns) / count;
        serial[pass] = whole[pass] - (double)machine->harvest.last.shared_ns / count;
        if (delivered != count || machine->counts.shed_samples)
            return 1;
    }
    printf("%.1f %.1f %.1f\n", hp_median(whole, PASSES), hp_median(serial, PASSES),
           hp_median(later, PASSES));
    return 0;
}
