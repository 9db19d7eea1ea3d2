// Empties the made-up rings of many CPUs on several threads while they are being written. Each of
// the target's samples must come once, whole, in order and after its mapping, and nothing else.
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "tests/sampler/made_up_rings.h"

enum {
    CPUS = 64,
    WRITERS = 2,
    TURNS = 1500,
    TURNS_AHEAD = 250, // written before the first pass, so that it has helpers
    SP = 0x7000000,
    STACK_BYTES = 6000,
    TARGET = 100,
    STRANGER = 200,
};

static struct made_up *machine;
static _Atomic unsigned writers_begun, writers_ahead, writers_done;

static struct {
    uint8_t mapped[WRITERS * TURNS], sampled[WRITERS * TURNS];
    size_t switches;
    uint64_t last_ns; // in the batch at hand
} seen;

static void expect(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "it does not hold that %s\n", what);
        abort();
    }
}

static void write_now(struct hp_event event)
{
    while (event.time_ns = hp_now_ns(), !made_up_write(machine, &event))
        sched_yield();
}

// Each turn maps new code on one of the writer's CPUs, and runs it on another.
static void *write_turns(void *unused)
{
    unsigned writer = writers_begun++;
    for (unsigned turn = 0; turn < TURNS; turn++) {
        unsigned code = turn * WRITERS + writer, cpu = code % CPUS;
        write_now((struct hp_event){HP_EVENT_MAP, TARGET, TARGET, (cpu + 7 * WRITERS) % CPUS,
                                    .map.start = code});
        write_now((struct hp_event){HP_EVENT_SWITCH, TARGET, TARGET, .cpu = cpu});
        write_now((struct hp_event){
            HP_EVENT_SAMPLE, TARGET, TARGET, cpu,
            .sample = {.ip = code, .user.value[HP_RSP] = SP, .stack_size = STACK_BYTES}});
        write_now((struct hp_event){HP_EVENT_SWITCH, STRANGER, STRANGER, .cpu = cpu});
        writers_ahead += turn == TURNS_AHEAD;
    }
    writers_done++;
    return unused;
}

static void check(void *context, const struct hp_event *event)
{
    (void)context;
    expect(event->pid == TARGET, "all records are the target's");
    expect(event->time_ns >= seen.last_ns, "a batch is in time order");
    seen.last_ns = event->time_ns;
    seen.switches += event->type == HP_EVENT_SWITCH;
    if (event->type == HP_EVENT_MAP)
        seen.mapped[event->map.start]++;
    if (event->type != HP_EVENT_SAMPLE)
        return;
    expect(seen.mapped[event->sample.ip] == 1, "a sample comes after its mapping");
    expect(!seen.sampled[event->sample.ip]++, "a sample comes once");
    for (size_t i = 0; i < STACK_BYTES; i += 8)
        expect(!memcmp(event->sample.stack + i, &(uint64_t){SP + i}, 8), "a stack is whole");
}

int main(void)
{
    machine = made_up_create(CPUS, HP_ON_CPUS, (size_t)CPUS * (640 << 10));
    hp_lineage_add(machine->set->lineage, TARGET, 0);
    pthread_t writers[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        expect(!pthread_create(&writers[i], NULL, write_turns, NULL), "a thread starts");
    while (writers_ahead < WRITERS)
        usleep(1000);
    size_t most_workers = 0;
    for (bool is_last = false; !is_last; usleep(5000)) {
        is_last = writers_done == WRITERS;
        struct hp_batch *batch = HP_NEW(struct hp_batch);
        hp_harvest_take(&machine->harvest, hp_now_ns(), batch);
        most_workers = HP_MAX(most_workers, machine->harvest.last.workers);
        seen.last_ns = 0;
        hp_batch_deliver(batch, &(struct hp_event_sink){.consume = check});
        hp_batch_destroy(batch);
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    expect(!memchr(seen.sampled, 0, sizeof(seen.sampled)), "all samples come");
    expect(seen.switches == sizeof(seen.sampled), "all switches come");
    expect(machine->counts.samples == sizeof(seen.sampled), "all samples are counted");
    expect(most_workers > 2, "helpers were asked for");
    made_up_destroy(machine);
    return 0;
}
