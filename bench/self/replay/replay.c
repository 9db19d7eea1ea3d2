// replay PERF_DATA: reads a recording of one event into memory, as the drain would leave it, and
// then times making a profile of it from nothing. Naming, which has its own threads, is left out.
// It prints the samples, the seconds, and the CPU seconds of this thread and of all. With
// FIRST_RELEASE it builds against that release's sources.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#include "base/clock.h"
#include "sampler/batch.h"
#include "sampler/import/perf_data.h"
#include "symbolize/builder.h"

enum {
    EVENTS_PER_BATCH = 4096 // what 512 busy CPUs give in 8 ms
};

static void keep(void *batch, const struct hp_event *event)
{
    hp_batch_add(batch, event);
}

static void ignore(void *context)
{
    (void)context;
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return hp_timespec_ns(now) / 1e9;
}

static void add(struct hp_builder *builder, struct hp_event *const *events, size_t count,
                uint64_t start_ns)
{
#ifdef FIRST_RELEASE
    for (size_t i = 0; i < count; i++)
        hp_builder_add(builder, events[i]);
#else
    hp_builder_expect(builder, events, count);
    for (size_t i = 0; i < count; i++)
        hp_builder_add(builder, events[i],
                       events[i]->time_ns - HP_MIN(start_ns, events[i]->time_ns));
    hp_builder_expect(builder, NULL, 0);
#endif
}

int main(int count, char **words)
{
    struct stat status;
    int fd = count == 2 ? open(words[1], O_RDONLY) : -1;
    if (fd < 0 || fstat(fd, &status) < 0)
        return 2;
    void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    static struct hp_batch all;
    static struct hp_perf_header header;
    header.origin.ended_ns = hp_timespec_ns(status.st_mtim);
    struct hp_perf_flaws flaws;
    struct hp_event_sink sink = {.consume = keep, .pause = ignore, .context = &all};
    if (bytes == MAP_FAILED ||
        hp_perf_data_read(hp_cursor_over(bytes, status.st_size), NULL, 0, sink, &header, &flaws))
        return 1;
    munmap(bytes, status.st_size);
    uint64_t start_ns = 0, samples = 0;
    HP_EACH (event, all.events)
        start_ns = start_ns ? start_ns : (*event)->time_ns;

    struct hp_profile *profile = hp_profile_create();
    hp_profile_add_event(profile, "cpu-clock");
#ifndef FIRST_RELEASE
    profile->events.items->skids = profile->events.items->is_cpu_time = true;
#endif
    struct hp_builder *builder = hp_builder_create(profile, false);
    hp_builder_set_origin(builder, &header.origin);
    double wall = seconds_on(CLOCK_MONOTONIC), own = seconds_on(CLOCK_THREAD_CPUTIME_ID),
           cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t i = 0; i < all.events.count; i += EVENTS_PER_BATCH)
        add(builder, all.events.items + i, HP_MIN(all.events.count - i, EVENTS_PER_BATCH),
            start_ns);
    wall = seconds_on(CLOCK_MONOTONIC) - wall;
    own = seconds_on(CLOCK_THREAD_CPUTIME_ID) - own;
    cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    HP_EACH (sample, profile->samples)
        samples += sample->count;
    printf("%ju %g %g %g\n", (uintmax_t)samples, wall, own, cpu);
    return 0;
}
