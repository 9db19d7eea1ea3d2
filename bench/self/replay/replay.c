// replay PERF_DATA: puts a recording of a clock into batches, as the drain would, and times the
// making of a run from them. Naming, which has its own threads, is left out. It prints the samples,
// the seconds, and the CPU seconds of this thread.
//
// With FIRST_RELEASE it builds against that release, and makes only the profile.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "sampler/batch.h"
#include "sampler/import/perf_data.h"
#include "symbolize/builder.h"

enum {
    EVENTS_PER_BATCH = 4096 // what 512 busy CPUs give in 8 ms
};

static HP_VEC(struct hp_batch *) batches;
static struct hp_perf_header header;
static size_t samples;

// Data mappings are perf's own request.
static void keep(void *context, const struct hp_event *event)
{
    (void)context;
    if (event->type == HP_EVENT_MAP && !event->map.executable)
        return;
    if (!batches.count || batches.items[batches.count - 1]->events.count == EVENTS_PER_BATCH)
        HP_PUSH(batches, HP_NEW(struct hp_batch));
    hp_batch_add(batches.items[batches.count - 1], event);
    samples += event->type == HP_EVENT_SAMPLE;
}

static void ignore(void *context)
{
    (void)context;
}

#ifdef FIRST_RELEASE
static void consume(void *builder, const struct hp_event *event)
{
    hp_builder_add(builder, event);
}

static struct hp_event_sink make_sink(void)
{
    struct hp_profile *profile = hp_profile_create();
    hp_profile_add_event(profile, "cpu-clock");
    struct hp_builder *builder = hp_builder_create(profile, false);
    hp_builder_set_origin(builder, &header.origin);
    return (struct hp_event_sink){.consume = consume, .context = builder};
}

static void fill_cache(void *builder)
{
    (void)builder;
}
#else
#include "measure/assembly.h"

static void consume(void *assembly, const struct hp_event *event)
{
    hp_assembly_add(assembly, event);
}

static void expect(void *assembly, struct hp_event *const *events, size_t count)
{
    hp_builder_expect(((struct hp_assembly *)assembly)->builder, events, count);
}

static struct hp_event_sink make_sink(void)
{
    static struct hp_assembly assembly;
    hp_tune_heap();
    assembly = hp_assembly_of(hp_run_create("record", "", ""), false);
    assembly.credits_tails = true;
    hp_builder_set_origin(assembly.builder, &header.origin);
    hp_profile_add_event(assembly.run->profile, "cpu-clock");
    hp_assembly_describe_event(&assembly, &header.events.items->attr, (struct hp_memory_source){0});
    hp_assembly_follow_threads(&assembly, 0, true);
    hp_assembly_follow_waits(&assembly, HP_WAIT_MISSED);
    return (struct hp_event_sink){.consume = consume, .expect = expect, .context = &assembly};
}

static void fill_cache(void *assembly)
{
    hp_assembly_deinit(assembly);
}
#endif

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return hp_timespec_ns(now) / 1e9;
}

int main(int count, char **words)
{
    struct stat status;
    int fd = count == 2 ? open(words[1], O_RDONLY) : -1;
    if (fd < 0 || fstat(fd, &status) < 0)
        return 2;
    void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    header.origin.ended_ns = hp_timespec_ns(status.st_mtim);
    struct hp_perf_flaws flaws;
    if (bytes == MAP_FAILED ||
        hp_perf_data_read(hp_cursor_over(bytes, status.st_size), NULL, 0,
                          (struct hp_event_sink){.consume = keep, .pause = ignore}, &header,
                          &flaws))
        return 1;
    munmap(bytes, status.st_size);

    struct hp_event_sink sink = make_sink();
    double wall = seconds_on(CLOCK_MONOTONIC), own = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    HP_EACH (batch, batches)
        hp_batch_deliver(*batch, &sink);
    printf("%zu %g %g\n", samples, seconds_on(CLOCK_MONOTONIC) - wall,
           seconds_on(CLOCK_THREAD_CPUTIME_ID) - own);
    fill_cache(sink.context);
    return 0;
}
