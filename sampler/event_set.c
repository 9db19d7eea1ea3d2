#include "sampler/event_set.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <time.h>

#include "base/clock.h"
#include "base/cursor.h"
#include "sampler/decode.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"

enum {
    ATTACH_PASSES = 8
};

static const enum hp_stream stream_of[HP_ROLE_COUNT] = {
    [HP_ROLE_SAMPLES] = HP_STREAM_SAMPLES,
    [HP_ROLE_LEAN_SAMPLES] = HP_STREAM_SAMPLES,
    [HP_ROLE_SWITCHES] = HP_STREAM_SWITCHES,
    [HP_ROLE_MAPPINGS] = HP_STREAM_MAPPINGS,
};

static struct perf_event_attr software_attr(uint64_t config)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE, .config = config, .exclude_kernel = 1, .exclude_hv = 1};
}

static struct perf_event_attr sampling_attr(struct perf_event_attr attr, unsigned stack_bytes,
                                            bool system_wide)
{
    attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    // With a fixed period, asking for it makes software events sample every occurrence.
    attr.sample_type |= attr.freq ? PERF_SAMPLE_PERIOD : 0;
    attr.sample_type |= attr.exclude_kernel ? 0 : PERF_SAMPLE_CALLCHAIN;
    attr.pinned = attr.type != PERF_TYPE_SOFTWARE; // or counters beside it would rotate it out
    attr.exclude_callchain_user = 1;
    attr.exclude_callchain_kernel = attr.exclude_kernel;
    attr.exclude_idle = system_wide && hp_event_is_clock(&attr);
    attr.sample_regs_user = hp_unwind_register_mask();
    attr.sample_stack_user = stack_bytes;
    return attr;
}

// Newer kernels give build ids (5.12) and a count of lost records (6.0).
static struct perf_event_attr probe_features(void)
{
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
    attr.read_format = PERF_FORMAT_LOST;
    attr.build_id = 1;
    if (hp_perf_probe(attr, -1) == EINVAL) {
        attr.read_format = 0;
        attr.build_id = hp_perf_probe(attr, -1) != EINVAL;
    }
    return attr;
}

static void describe_roles(struct hp_event_set *set, enum hp_target_kind kind,
                           const struct hp_event_choice *choice)
{
    struct perf_event_attr features = probe_features(), *attr = set->attr;
    bool system_wide = kind == HP_TARGET_SYSTEM;
    attr[HP_ROLE_CLOCK] = software_attr(PERF_COUNT_SW_TASK_CLOCK);
    attr[HP_ROLE_SAMPLES] = sampling_attr(choice->attr, set->plan.stack_bytes, system_wide);
    attr[HP_ROLE_LEAN_SAMPLES] =
        sampling_attr(choice->attr, set->plan.lean_stack_bytes, system_wide);
    attr[HP_ROLE_SWITCHES] = attr[HP_ROLE_MAPPINGS] = software_attr(PERF_COUNT_SW_DUMMY);
    attr[HP_ROLE_SWITCHES].context_switch = 1;
    struct perf_event_attr *mappings = &attr[HP_ROLE_MAPPINGS];
    mappings->mmap = mappings->mmap2 = mappings->comm = mappings->comm_exec = mappings->task = 1;
    mappings->build_id = features.build_id;

    for (int role = 0; role < HP_ROLE_COUNT; role++) {
        attr[role].inherit = !system_wide;
        attr[role].enable_on_exec = kind == HP_TARGET_LAUNCHED && role != HP_ROLE_LEAN_SAMPLES;
        attr[role].disabled = kind == HP_TARGET_LAUNCHED || role != HP_ROLE_MAPPINGS;
        attr[role].read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | features.read_format;
        attr[role].sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
        attr[role].sample_id_all = attr[role].use_clockid = attr[role].watermark = 1;
        attr[role].clockid = CLOCK_MONOTONIC;
        attr[role].wakeup_watermark = set->plan.wake_bytes[stream_of[role]];
    }
}

static struct hp_error *connect_ring(struct hp_ring *ring, int fd, size_t data_bytes)
{
    int errnum = !ring->control ? hp_ring_map(ring, fd, data_bytes)
                 : ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 ? errno
                                                                      : 0;
    if (!errnum)
        return NULL;
    struct hp_error *error = hp_error_from_errno(errnum, "cannot map a sample ring");
    if (errnum == EPERM || errnum == ENOMEM)
        error->errnum = ENOBUFS; // smaller rings may fit
    return error;
}

static struct hp_error *open_role(struct hp_event_set *set, enum hp_role role, pid_t tid,
                                  const char *name)
{
    bool per_cpu = role != HP_ROLE_CLOCK;
    for (size_t i = 0; i < (per_cpu ? set->cpus.count : 1); i++) {
        struct perf_event_attr attr = hp_event_for_cpu(set->attr[role], set->cpus.items[i]);
        int fd = hp_perf_open(&attr, tid, per_cpu ? (int)set->cpus.items[i] : -1, -1);
        if (fd < 0)
            return hp_perf_explain(errno, name, &attr, tid);
        HP_PUSH(set->fds[role], fd);
        if (per_cpu)
            HP_TRY(connect_ring(&set->rings[i * HP_STREAM_COUNT + stream_of[role]], fd,
                                set->plan.ring_bytes[stream_of[role]]));
    }
    return NULL;
}

// Mappings come last: a thread whose birth they report has inherited all the other events.
static struct hp_error *open_thread(struct hp_event_set *set, pid_t tid, const char *name)
{
    for (int role = 0; role < HP_ROLE_COUNT; role++) {
        bool unused = (role == HP_ROLE_CLOCK && tid < 0) ||
                      (role == HP_ROLE_LEAN_SAMPLES && !set->plan.lean_stack_bytes) ||
                      !set->plan.ring_bytes[stream_of[role]];
        if (!unused)
            HP_TRY(open_role(set, role, tid, name));
    }
    set->thread_count++;
    return NULL;
}

static void note_inheritors(const struct hp_event_set *set, struct hp_map *covered)
{
    HP_AUTO_FREE void *scratch = hp_alloc(1, HP_RECORD_MAX_BYTES);
    for (size_t i = 0; i < set->cpus.count; i++) {
        struct hp_ring_reader reader =
            hp_ring_begin(&set->rings[i * HP_STREAM_COUNT + HP_STREAM_MAPPINGS]);
        for (const struct perf_event_header *record; (record = hp_ring_peek(&reader, scratch));
             reader.position += record->size) {
            struct hp_event event;
            if (hp_event_set_decode(set, HP_STREAM_MAPPINGS, record, &event) &&
                event.type == HP_EVENT_FORK)
                hp_map_put(covered, event.tid, 0, true);
        }
    }
}

// Threads are born while we attach, so the list is read until it holds no new one.
static struct hp_error *open_threads(struct hp_event_set *set, const struct hp_target *target,
                                     const char *name)
{
    HP_SCOPED(hp_map_deinit) struct hp_map covered = {0};
    HP_AUTO(hp_error) struct hp_error *exited = NULL;
    for (int pass = 0; pass < (target->kind == HP_TARGET_ATTACHED ? ATTACH_PASSES : 1); pass++) {
        HP_AUTO_VEC hp_pids threads = hp_target_threads(target);
        note_inheritors(set, &covered);
        size_t known = covered.count;
        HP_EACH (tid, threads) {
            if (hp_map_get(&covered, *tid, 0))
                continue;
            hp_map_put(&covered, *tid, 0, true);
            struct hp_error *error = open_thread(set, *tid, name);
            if (error && error->errnum != ESRCH)
                return error;
            hp_error_destroy(exited);
            exited = error;
        }
        if (covered.count == known)
            break;
    }
    return set->thread_count ? NULL : HP_MOVE(exited);
}

struct hp_error *hp_event_set_open(const struct hp_target *target,
                                   const struct hp_event_choice *choice, unsigned rate_hz,
                                   bool with_switches, struct hp_event_set **out)
{
    // The allowance is shared with this user's other profilers, so less may be left than it says.
    for (size_t allowance = SIZE_MAX;;) {
        HP_AUTO(hp_event_set) struct hp_event_set *set = HP_NEW(struct hp_event_set);
        set->cpus = hp_online_cpus();
        set->rings = hp_alloc(set->cpus.count * HP_STREAM_COUNT, sizeof(*set->rings));
        size_t stated = hp_ring_allowance(set->cpus.count);
        if (!hp_ring_plan_make(HP_MIN(allowance, stated), set->cpus.count, rate_hz, with_switches,
                               &set->plan))
            return hp_error_hint(
                hp_error_create(HP_ERROR_DENIED,
                                "too little locked memory is left for the sample rings"),
                "raise `ulimit -l` or kernel.perf_event_mlock_kb, or wait for this user's other "
                "profilers to end");
        describe_roles(set, target->kind, choice);

        HP_AUTO(hp_error) struct hp_error *error = open_threads(set, target, choice->name);
        if (error && error->errnum != ENOBUFS)
            return HP_MOVE(error);
        if (error) {
            allowance = hp_ring_plan_locked_bytes(&set->plan, set->cpus.count) * 2 / 3;
            continue;
        }
        if (target->kind != HP_TARGET_LAUNCHED) {
            hp_event_set_enable(set, HP_ROLE_SWITCHES, true);
            hp_event_set_enable(set, HP_ROLE_CLOCK, true);
            hp_event_set_enable(set, HP_ROLE_SAMPLES, true);
        }
        set->opened_ns = hp_now_ns();
        *out = HP_MOVE(set);
        return NULL;
    }
}

void hp_event_set_destroy(struct hp_event_set *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < set->cpus.count * HP_STREAM_COUNT; i++)
        hp_ring_unmap(&set->rings[i]);
    for (int role = 0; role < HP_ROLE_COUNT; role++) {
        HP_EACH (fd, set->fds[role])
            close(*fd);
        free(set->fds[role].items);
    }
    free(set->rings);
    free(set->cpus.items);
    free(set);
}

void hp_event_set_enable(const struct hp_event_set *set, enum hp_role role, bool enable)
{
    HP_EACH (fd, set->fds[role])
        ioctl(*fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

bool hp_event_set_decode(const struct hp_event_set *set, enum hp_stream stream,
                         const struct perf_event_header *record, struct hp_event *out)
{
    // Mappings and switches have one layout, and so have full and lean samples.
    return hp_record_decode(
        &set->attr[stream == HP_STREAM_SAMPLES ? HP_ROLE_SAMPLES : HP_ROLE_MAPPINGS], record,
        record->size, out);
}

// The record ends with the task and the time, which are all the sample fields that we ask for.
bool hp_event_set_decode_switch(const struct perf_event_header *record, struct hp_switch *out)
{
    const size_t trailer_bytes = 16;
    if (record->type != PERF_RECORD_SWITCH && record->type != PERF_RECORD_SWITCH_CPU_WIDE)
        return false;
    struct hp_cursor body = hp_cursor_over(record, record->size);
    hp_take(&body, record->size - trailer_bytes);
    out->pid = hp_take_u32(&body);
    out->tid = hp_take_u32(&body);
    out->time_ns = hp_take_u64(&body);
    out->out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
    out->preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    return !body.overrun;
}

struct hp_role_reading hp_event_set_read(const struct hp_event_set *set, enum hp_role role)
{
    struct hp_role_reading sum = {0};
    HP_EACH (fd, set->fds[role]) {
        struct hp_role_reading one = {0};
        if (read(*fd, &one, sizeof(one)) > 0) {
            sum.count += one.count;
            sum.running_ns += one.running_ns;
            sum.lost += one.lost;
        }
    }
    return sum;
}
