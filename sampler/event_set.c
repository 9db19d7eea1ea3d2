#include "sampler/event_set.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <time.h>

#include "base/clock.h"
#include "base/cursor.h"
#include "sampler/decode.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"
#include "sampler/waits/thinning.h"

enum {
    ATTACH_PASSES = 8,
    GROUP_TRIES = 4,
    AID_STACK_BYTES = 1024, // enough for a runtime to tell which of its functions is running
    AIDS_PER_EVENT = 4,     // from so many on they get the room of one event in the rings
    FAST_RATE_HZ = 9973,
    MOST_FAST_THREADS = 16, // of an attachment, where each takes another descriptor per CPU
};

static const enum hp_stream stream_of[HP_ROLE_COUNT] = {
    [HP_ROLE_SAMPLES] = HP_STREAM_SAMPLES,      [HP_ROLE_LEAN_SAMPLES] = HP_STREAM_SAMPLES,
    [HP_ROLE_AIDS] = HP_STREAM_SAMPLES,         [HP_ROLE_SWITCHES] = HP_STREAM_SWITCHES,
    [HP_ROLE_WAITS] = HP_STREAM_WAITS,          [HP_ROLE_FEW_WAITS] = HP_STREAM_WAITS,
    [HP_ROLE_MAPPINGS] = HP_STREAM_MAPPINGS,    [HP_ROLE_CPU_SAMPLES] = HP_STREAM_SAMPLES,
    [HP_ROLE_FAST_SAMPLES] = HP_STREAM_SAMPLES,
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
    attr.exclude_callchain_user = !(attr.sample_type & PERF_SAMPLE_CALLCHAIN);
    attr.sample_type |= attr.exclude_kernel ? 0 : PERF_SAMPLE_CALLCHAIN;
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

// Several events may need more counters than there are. They then take turns, unpinned, since a
// pinned one that finds no counter stops for good.
static void add_sampling(struct hp_event_set *set, enum hp_role role, unsigned stack_bytes,
                         bool system_wide, const hp_event_choices *choices)
{
    HP_EACH (choice, *choices) {
        if (choice->is_aid != (role == HP_ROLE_AIDS))
            continue;
        struct perf_event_attr attr = sampling_attr(choice->attr, stack_bytes, system_wide);
        attr.pinned &= choice == choices->items;
        HP_PUSH(set->members,
                {role, choice - choices->items, choice->name, choice->follows, .attr = attr});
    }
}

static bool may_sample_cpus(const struct hp_event_set *set, struct perf_event_attr attr)
{
    if (attr.type != PERF_TYPE_SOFTWARE || attr.config != PERF_COUNT_SW_CPU_CLOCK)
        return false;
    attr.disabled = 1;
    HP_AUTO_FD int fd = hp_perf_open(&attr, -1, set->cpus.items[0], -1);
    return fd >= 0;
}

static bool has_few_threads(const struct hp_target *target)
{
    HP_AUTO_VEC hp_pids threads = hp_target_threads(target);
    return threads.count <= MOST_FAST_THREADS;
}

// Returns whether it added a member.
static bool add_for_short_tasks(struct hp_event_set *set, const struct hp_target *target,
                                enum hp_short_task_means means)
{
    const hp_event_choices *choices = set->choices;
    const struct hp_event_choice *first = choices->items;
    if (means == HP_MISS_SHORT_TASKS || target->kind == HP_TARGET_SYSTEM || !first->measures_time ||
        !hp_event_is_cpu_time(&first->attr) || (choices->count > 1 && !first[1].is_aid))
        return false;
    if (may_sample_cpus(set, first->attr)) {
        add_sampling(set, HP_ROLE_CPU_SAMPLES, set->plan.stack_bytes, true, choices);
        return true;
    }
    unsigned fast_hz = hp_allowed_rate(FAST_RATE_HZ);
    if (means != HP_FASTER_RATE || fast_hz < 2 * set->rate_hz || !has_few_threads(target))
        return false;
    set->fast_rate_hz = fast_hz;
    add_sampling(set, HP_ROLE_FAST_SAMPLES, hp_ring_plan_stack_at(&set->plan, fast_hz), false,
                 choices);
    struct perf_event_attr *attr = &set->members.items[set->members.count - 1].attr;
    attr->sample_period = attr->sample_period * set->rate_hz / fast_hz;
    return true;
}

static bool stands_by(enum hp_role role)
{
    return role == HP_ROLE_LEAN_SAMPLES || role == HP_ROLE_CPU_SAMPLES ||
           role == HP_ROLE_FAST_SAMPLES || role == HP_ROLE_FEW_WAITS;
}

static struct perf_event_attr wait_attr(uint64_t period)
{
    return sampling_attr((struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                                  .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
                                                  .sample_period = period},
                         HP_WAIT_STACK_BYTES, false);
}

// Mappings come last: a thread whose birth they report has inherited all the other events.
static void describe_members(struct hp_event_set *set, const struct hp_target *target,
                             enum hp_short_task_means means)
{
    enum hp_target_kind kind = target->kind;
    const hp_event_choices *choices = set->choices;
    struct perf_event_attr features = probe_features(),
                           switches = software_attr(PERF_COUNT_SW_DUMMY), mappings = switches;
    switches.context_switch = 1;
    mappings.mmap = mappings.mmap2 = mappings.comm = mappings.comm_exec = mappings.task = 1;
    mappings.build_id = features.build_id;
    bool system_wide = kind == HP_TARGET_SYSTEM;
    const char *name = choices->items[0].name;
    if (!system_wide)
        HP_PUSH(set->members,
                {HP_ROLE_CLOCK, .name = name, .attr = software_attr(PERF_COUNT_SW_TASK_CLOCK)});
    add_sampling(set, HP_ROLE_SAMPLES, set->plan.stack_bytes, system_wide, choices);
    if (set->plan.lean_stack_bytes)
        add_sampling(set, HP_ROLE_LEAN_SAMPLES, set->plan.lean_stack_bytes, system_wide, choices);
    size_t for_short_tasks = add_for_short_tasks(set, target, means) ? set->members.count : 0;
    add_sampling(set, HP_ROLE_AIDS, HP_MIN(AID_STACK_BYTES, set->plan.stack_bytes), system_wide,
                 choices);
    if (set->plan.ring_bytes[HP_STREAM_SWITCHES])
        HP_PUSH(set->members, {HP_ROLE_SWITCHES, .name = name, .attr = switches});
    if (set->plan.ring_bytes[HP_STREAM_WAITS]) {
        HP_PUSH(set->members, {HP_ROLE_WAITS, .name = name, .attr = wait_attr(1)});
        HP_PUSH(set->members,
                {HP_ROLE_FEW_WAITS, .name = name, .attr = wait_attr(HP_FEW_SWITCHES_PERIOD)});
    }
    HP_PUSH(set->members, {HP_ROLE_MAPPINGS, .name = name, .attr = mappings});
    set->samples = &set->members.items[!system_wide];
    set->for_short_tasks = for_short_tasks ? &set->members.items[for_short_tasks - 1] : NULL;
    set->mappings = &set->members.items[set->members.count - 1];
    set->waits = set->plan.ring_bytes[HP_STREAM_WAITS] ? set->mappings - 1 : NULL;

    HP_EACH (member, set->members) {
        struct perf_event_attr *attr = &member->attr;
        attr->inherit = !system_wide && member->role != HP_ROLE_CPU_SAMPLES;
        attr->enable_on_exec = kind == HP_TARGET_LAUNCHED && !stands_by(member->role);
        attr->disabled = kind == HP_TARGET_LAUNCHED || member->role != HP_ROLE_MAPPINGS;
        // A group starts and stops with its leader.
        if (member->follows)
            attr->disabled = attr->enable_on_exec = 0;
        attr->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | features.read_format;
        attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
        if (member->role != HP_ROLE_CLOCK && stream_of[member->role] == HP_STREAM_SAMPLES &&
            (choices->count > 1 || for_short_tasks))
            attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
        attr->sample_id_all = attr->use_clockid = attr->watermark = 1;
        attr->clockid = CLOCK_MONOTONIC;
        attr->wakeup_watermark = set->plan.wake_bytes[stream_of[member->role]];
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

// The fd that the member's group leader got for this thread and CPU, or -1.
static int leader_fd(const struct hp_event_set *set, const struct hp_set_member *member,
                     size_t cpu_index)
{
    const struct hp_set_member *leader = member;
    while (leader->follows)
        leader--;
    return leader == member ? -1
                            : leader->fds.items[leader->fds.count - set->cpus.count + cpu_index];
}

static struct hp_error *explain_misfit(const struct hp_set_member *member)
{
    struct hp_error *error = hp_error_create(
        HP_ERROR_UNSUPPORTED,
        "'%s' cannot join its group: the events do not fit on one PMU together", member->name);
    error->errnum = EAGAIN; // as in counters.c, a thread that starts another can be the cause
    return member->role == HP_ROLE_AIDS ? error : hp_error_hint(error, "take it out of the braces");
}

static struct hp_error *open_member(struct hp_event_set *set, struct hp_set_member *member,
                                    pid_t tid)
{
    bool per_cpu = member->role != HP_ROLE_CLOCK;
    enum hp_stream stream = stream_of[member->role];
    for (size_t i = 0; i < (per_cpu ? set->cpus.count : 1); i++) {
        struct perf_event_attr attr = member->attr;
        if (!hp_event_for_cpu(&attr, set->cpus.items[i])) {
            HP_PUSH(member->fds, -1);
            continue;
        }
        int fd = hp_perf_open(&attr, tid, per_cpu ? (int)set->cpus.items[i] : -1,
                              leader_fd(set, member, i));
        if (fd < 0 && errno == EINVAL && member->follows)
            return explain_misfit(member);
        if (fd < 0)
            return hp_perf_explain(errno, member->name, &attr, tid);
        HP_PUSH(member->fds, fd);
        uint64_t id;
        if (attr.sample_type & PERF_SAMPLE_IDENTIFIER) {
            if (ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
                return hp_error_from_errno(errno, "cannot identify the event '%s'", member->name);
            hp_map_put(&set->member_by_id, id, 0, member - set->members.items + 1);
        }
        if (per_cpu)
            HP_TRY(connect_ring(&set->rings[i * HP_STREAM_COUNT + stream], fd,
                                set->plan.ring_bytes[stream]));
    }
    return NULL;
}

static struct hp_error *open_thread(struct hp_event_set *set, pid_t tid)
{
    HP_EACH (member, set->members)
        if (member->role != HP_ROLE_CPU_SAMPLES)
            HP_TRY(open_member(set, member, tid));
    HP_PUSH(set->threads, tid);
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

static struct hp_error *name_file_limit(const struct hp_event_set *set, size_t threads,
                                        struct hp_error *error)
{
    enum {
        OTHER_FILES = 300
    };
    size_t each = 0;
    HP_EACH (member, set->members)
        if (member->role != HP_ROLE_CPU_SAMPLES)
            each += member->role == HP_ROLE_CLOCK ? 1 : set->cpus.count;
    return error->errnum != EMFILE
               ? error
               : hp_error_hint(error,
                               "%zu threads need `ulimit -n %zu`{|}{no_switches} takes fewer",
                               threads, threads * each + set->cpus.count + OTHER_FILES);
}

// Threads are born while we attach, so the list is read until it holds no new one.
static struct hp_error *open_threads(struct hp_event_set *set, const struct hp_target *target)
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
            struct hp_error *error = open_thread(set, *tid);
            if (hp_target_may_lack(target, *tid, error))
                HP_PUSH(set->denied, *tid);
            else if (error && error->errnum != ESRCH)
                return name_file_limit(set, threads.count, error);
            hp_error_destroy(exited);
            exited = error;
        }
        if (covered.count == known)
            break;
    }
    if (!set->threads.count)
        return HP_MOVE(exited);
    HP_EACH (member, set->members)
        if (member->role == HP_ROLE_CPU_SAMPLES)
            HP_TRY(open_member(set, member, -1));
    return NULL;
}

struct hp_error *hp_event_set_open(const struct hp_target *target, const hp_event_choices *choices,
                                   unsigned rate_hz, enum hp_scheduling_detail detail,
                                   enum hp_short_task_means means, struct hp_event_set **out)
{
    bool with_switches = detail != HP_NO_SCHEDULING,
         samples_waits = detail == HP_SWITCHES_AND_WAITS && !hp_perf_probe(wait_attr(1), -1);
    unsigned aids = 0, tries = 1;
    HP_EACH (choice, *choices)
        aids += choice->is_aid;
    unsigned ring_rate_hz = rate_hz * (choices->count - aids + (aids >= AIDS_PER_EVENT));
    // The allowance is shared with this user's other profilers, so less may be left than it says.
    for (size_t allowance = SIZE_MAX;;) {
        HP_AUTO(hp_event_set) struct hp_event_set *set = HP_NEW(struct hp_event_set);
        set->choices = choices;
        set->rate_hz = rate_hz;
        set->cpus = hp_online_cpus();
        set->rings = hp_alloc(set->cpus.count * HP_STREAM_COUNT, sizeof(*set->rings));
        size_t stated = hp_ring_allowance(set->cpus.count);
        if (!hp_ring_plan_make(HP_MIN(allowance, stated), set->cpus.count, ring_rate_hz,
                               with_switches, &set->plan))
            return hp_error_hint(
                hp_error_create(HP_ERROR_DENIED,
                                "too little locked memory is left for the sample rings"),
                "raise `ulimit -l` or kernel.perf_event_mlock_kb, or wait for this user's other "
                "profilers to end");
        if (samples_waits)
            hp_ring_plan_add_waits(&set->plan, HP_MIN(allowance, stated), set->cpus.count);
        describe_members(set, target, means);

        HP_AUTO(hp_error) struct hp_error *error = open_threads(set, target);
        if (error && error->errnum == EAGAIN && target->kind == HP_TARGET_ATTACHED &&
            tries++ < GROUP_TRIES)
            continue;
        if (error && error->errnum != ENOBUFS)
            return HP_MOVE(error);
        if (error) {
            allowance = hp_ring_plan_locked_bytes(&set->plan, set->cpus.count) * 2 / 3;
            continue;
        }
        if (target->kind != HP_TARGET_LAUNCHED) {
            hp_event_set_enable(set, HP_ROLE_SWITCHES, true);
            hp_event_set_enable(set, HP_ROLE_WAITS, true);
            hp_event_set_enable(set, HP_ROLE_CLOCK, true);
            hp_event_set_enable(set, HP_ROLE_SAMPLES, true);
            hp_event_set_enable(set, HP_ROLE_AIDS, true);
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
    HP_EACH (member, set->members) {
        HP_EACH (fd, member->fds)
            hp_close(fd);
        free(member->fds.items);
    }
    free(set->members.items);
    free(set->threads.items);
    free(set->denied.items);
    hp_map_deinit(&set->member_by_id);
    free(set->rings);
    free(set->cpus.items);
    free(set);
}

void hp_event_set_enable(const struct hp_event_set *set, enum hp_role role, bool enable)
{
    HP_EACH (member, set->members)
        if (member->role == role && !member->follows)
            HP_EACH (fd, member->fds)
                ioctl(*fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

// Mappings and switches have one layout, and so have an event's full and lean samples. Among
// several events, a sample starts with its id, and other records have the same form for all.
const struct hp_set_member *hp_event_set_decode(const struct hp_event_set *set,
                                                enum hp_stream stream,
                                                const struct perf_event_header *record,
                                                struct hp_event *out)
{
    const struct hp_set_member *member = stream == HP_STREAM_SAMPLES ? set->samples
                                         : stream == HP_STREAM_WAITS ? set->waits
                                                                     : set->mappings;
    bool is_sample = stream == HP_STREAM_SAMPLES && record->type == PERF_RECORD_SAMPLE;
    if (is_sample && set->member_by_id.count) {
        struct hp_cursor body = hp_cursor_over(record + 1, record->size - sizeof(*record));
        uint64_t known = hp_map_get(&set->member_by_id, hp_take_u64(&body), 0);
        if (!known)
            return NULL;
        member = &set->members.items[known - 1];
    }
    bool valid = hp_record_decode(&member->attr, record, record->size, out);
    if (is_sample) {
        out->sample.event = member->event;
        out->sample.of_cpu = member->role == HP_ROLE_CPU_SAMPLES;
    }
    if (out->type == HP_EVENT_THROTTLE) {
        uint64_t known = hp_map_get(&set->member_by_id, out->throttle.id, 0);
        out->throttle.event = known ? set->members.items[known - 1].event : 0;
    }
    return valid ? member : NULL;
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
    out->of_cpu = record->type == PERF_RECORD_SWITCH_CPU_WIDE;
    out->out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
    out->preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    return !body.overrun;
}

struct hp_role_reading hp_event_set_read(const struct hp_event_set *set, enum hp_role role,
                                         uint32_t event)
{
    struct hp_role_reading sum = {0};
    HP_EACH (member, set->members) {
        HP_EACH (fd, member->fds) {
            if (member->role != role || member->event != event)
                break;
            uint64_t words[3] = {0};
            sum.is_evicted |= read(*fd, words, sizeof(words)) == 0;
            sum.count += words[0];
            sum.running_ns += words[1];
            sum.lost += words[2];
        }
    }
    return sum;
}
