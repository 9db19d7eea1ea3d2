#include "sampler/counters.h"

#include <errno.h>
#include <math.h>
#include <sys/ioctl.h>

#include "sampler/machine.h"
#include "sampler/perf_open.h"

enum {
    OPEN_TRIES = 4
};

// A group on one thread or one CPU.
struct instance {
    struct hp_counter_group *group; // NULL for a clock of the target's CPU time
    uint32_t pmu_type;              // on a hybrid processor, whose CPU a clock watches; else 0
    int fds[HP_MOST_GROUP_EVENTS];
    size_t count;
};

struct hp_counters {
    hp_counter_groups *groups;
    bool system_wide, on_exec;
    hp_index_vec cpus, pmu_types; // the latter of each CPU, or empty unless they differ
    HP_VEC(struct instance) instances;
};

struct reading {
    uint64_t count, enabled_ns, running_ns;
};

static void close_instance(struct instance *instance)
{
    while (instance->count)
        close(instance->fds[--instance->count]);
}

// Events are read one by one. Reading a whole group fails for as long as a thread lives that was
// born while the group was half open.
static struct hp_error *open_events(const struct hp_counters *counters,
                                    const struct perf_event_attr *attrs, size_t count, pid_t tid,
                                    int cpu, struct instance *instance)
{
    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr attr = attrs[i];
        attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attr.inherit = !counters->system_wide;
        attr.disabled = i == 0;
        attr.enable_on_exec = i == 0 && counters->on_exec;
        int fd = hp_perf_open(&attr, tid, cpu, i ? instance->fds[0] : -1);
        if (fd < 0) {
            int errnum = errno;
            close_instance(instance);
            HP_AUTO_FREE char *name =
                instance->group ? hp_format("r%llx", attr.config) : hp_strdup("task-clock");
            return hp_perf_explain(errnum, name, &attr, tid);
        }
        instance->fds[instance->count++] = fd;
    }
    return NULL;
}

static struct hp_error *open_group(struct hp_counters *counters, struct hp_counter_group *group,
                                   pid_t tid, int cpu)
{
    // When a thread starts another, the kernel may swap their events, and then refuses a member
    // whose leader has moved away.
    for (int tries = 1;; tries++) {
        struct instance instance = {.group = group};
        struct hp_error *error =
            open_events(counters, group->attrs, group->count, tid, cpu, &instance);
        if (!error)
            HP_PUSH(counters->instances, instance);
        if (!error || error->errnum != EINVAL || tries == OPEN_TRIES)
            return error;
        hp_error_destroy(error);
    }
}

static struct hp_error *open_clock(struct hp_counters *counters, pid_t tid, int cpu,
                                   uint32_t pmu_type)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_TASK_CLOCK,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    struct instance instance = {.pmu_type = pmu_type};
    HP_TRY(open_events(counters, &attr, 1, tid, cpu, &instance));
    HP_PUSH(counters->instances, instance);
    return NULL;
}

// On a hybrid processor an event counts as enabled even while its thread is on the other kind of
// core. Scaling by that would invent counts, so a clock on each CPU gives the time to scale to.
static struct hp_error *open_thread(struct hp_counters *counters, pid_t tid)
{
    if (!counters->pmu_types.count)
        HP_TRY(open_clock(counters, tid, -1, 0));
    for (size_t i = 0; i < counters->pmu_types.count; i++)
        HP_TRY(open_clock(counters, tid, counters->cpus.items[i], counters->pmu_types.items[i]));
    HP_EACH (group, *counters->groups)
        HP_TRY(open_group(counters, group, tid, -1));
    return NULL;
}

static struct hp_error *open_system(struct hp_counters *counters)
{
    for (size_t i = 0; i < counters->cpus.count; i++)
        HP_EACH (group, *counters->groups)
            if (!counters->pmu_types.count || counters->pmu_types.items[i] == group->attrs[0].type)
                HP_TRY(open_group(counters, group, -1, counters->cpus.items[i]));
    return NULL;
}

// Threads that are born later inherit the events. Those that have just ended do not matter.
static struct hp_error *open_threads(struct hp_counters *counters, const struct hp_target *target)
{
    HP_AUTO_VEC hp_pids threads = hp_target_threads(target);
    HP_AUTO(hp_error) struct hp_error *exited = NULL;
    HP_EACH (tid, threads) {
        struct hp_error *error = open_thread(counters, *tid);
        if (error && error->errnum != ESRCH && !hp_target_may_lack(target, *tid, error))
            return error;
        hp_error_destroy(exited);
        exited = error;
    }
    return counters->instances.count ? NULL : HP_MOVE(exited);
}

struct hp_error *hp_counters_open(hp_counter_groups *groups, const struct hp_target *target,
                                  struct hp_counters **out)
{
    HP_AUTO(hp_counters) struct hp_counters *counters = HP_NEW(struct hp_counters);
    counters->groups = groups;
    counters->system_wide = target && target->kind == HP_TARGET_SYSTEM;
    counters->on_exec = target && target->kind == HP_TARGET_LAUNCHED;
    counters->cpus = hp_online_cpus();
    if (counters->cpus.count && hp_hybrid_pmu_type(counters->cpus.items[0]))
        HP_EACH (cpu, counters->cpus)
            HP_PUSH(counters->pmu_types, hp_hybrid_pmu_type(*cpu));

    HP_TRY(!target                 ? open_thread(counters, 0)
           : counters->system_wide ? open_system(counters)
                                   : open_threads(counters, target));
    *out = HP_MOVE(counters);
    return NULL;
}

void hp_counters_destroy(struct hp_counters *counters)
{
    if (!counters)
        return;
    HP_EACH (instance, counters->instances)
        close_instance(instance);
    free(counters->instances.items);
    free(counters->cpus.items);
    free(counters->pmu_types.items);
    free(counters);
}

void hp_counters_enable(struct hp_counters *counters, bool enable)
{
    HP_EACH (instance, counters->instances)
        ioctl(instance->fds[0], enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static struct reading read_event(int fd)
{
    struct reading reading;
    return read(fd, &reading, sizeof(reading)) == sizeof(reading) ? reading : (struct reading){0};
}

// Returns the seconds on a clock.
static double add_instance(const struct hp_counters *counters, const struct instance *instance)
{
    struct reading leader = read_event(instance->fds[0]);
    struct hp_counter_group *group = instance->group;
    if (!group) {
        HP_EACH (served, *counters->groups)
            if (instance->pmu_type && served->attrs[0].type == instance->pmu_type)
                served->wanted_seconds += leader.running_ns / 1e9;
        return leader.running_ns / 1e9;
    }
    group->running_seconds += leader.running_ns / 1e9;
    if (counters->system_wide || !counters->pmu_types.count)
        group->wanted_seconds += leader.enabled_ns / 1e9;
    for (size_t i = 0; i < instance->count; i++)
        group->values[i] += i ? read_event(instance->fds[i]).count : leader.count;
    return 0;
}

// Groups are enabled one after another, so each has a slightly different time. All are scaled to
// that of their PMU's first, which keeps a ratio across groups true. Totals are scaled, not each
// thread's counts, because a short thread may never get its turn.
static void scale(const hp_counter_groups *groups, struct hp_counter_group *group)
{
    const struct hp_counter_group *first = groups->items;
    while (first->attrs[0].type != group->attrs[0].type)
        first++;
    group->wanted_seconds = first->wanted_seconds;
    for (size_t i = 0; i < group->count; i++)
        group->values[i] *=
            group->running_seconds > 0 ? group->wanted_seconds / group->running_seconds : NAN;
}

double hp_counters_read(struct hp_counters *counters)
{
    HP_EACH (group, *counters->groups) {
        group->running_seconds = group->wanted_seconds = 0;
        for (size_t i = 0; i < group->count; i++)
            group->values[i] = 0;
    }
    double cpu_seconds = 0;
    HP_EACH (instance, counters->instances)
        cpu_seconds += add_instance(counters, instance);

    HP_EACH (group, *counters->groups)
        scale(counters->groups, group);
    return counters->system_wide ? NAN : cpu_seconds;
}
