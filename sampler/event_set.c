#include "sampler/event_set.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/cursor.h"
#include "base/text.h"
#include "sampler/decode.h"
#include "sampler/event_roles.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"

enum {
    ATTACH_PASSES = 8,
    GROUP_TRIES = 4,
    // An attachment is small with so many threads, or so many pairs of a thread and a CPU.
    FEW_THREADS = 16,
    FEW_PAIRS = 256,
    LEAST_OTHER_FILES = 48,
    AMPLE_OTHER_FILES = 300,
};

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
    enum hp_stream stream = hp_event_set_stream(set, member->role);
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
            HP_TRY(
                connect_ring(hp_event_set_ring(set, i, stream), fd, set->plan.ring_bytes[stream]));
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

// A merged event samples from the start, and so its rings are emptied here.
static void note_inheritors(const struct hp_event_set *set, struct hp_map *covered)
{
    enum hp_stream stream = hp_event_set_stream(set, HP_ROLE_MAPPINGS);
    HP_AUTO_FREE void *scratch = hp_realloc(NULL, 1, HP_RECORD_MAX_BYTES);
    for (size_t i = 0; i < set->cpus.count; i++) {
        struct hp_ring_reader reader = hp_ring_begin(hp_event_set_ring(set, i, stream));
        for (const struct perf_event_header *record; (record = hp_ring_peek(&reader, scratch));
             reader.position += record->size) {
            struct hp_event event;
            if (record->type == PERF_RECORD_FORK &&
                hp_event_set_decode(set, stream, record, &event))
                hp_map_put(covered, event.tid, 0, true);
        }
        if (set->layout == HP_MERGED_ON_THREADS)
            hp_ring_release(&reader);
    }
}

static size_t files_needed(const struct hp_event_set *set, size_t threads)
{
    size_t files = 0;
    HP_EACH (member, set->members)
        files += (member->attr.inherit ? threads : 1) *
                 (member->role == HP_ROLE_CLOCK ? 1 : set->cpus.count);
    return files;
}

static struct hp_error *name_file_limit(const struct hp_event_set *set, size_t threads)
{
    size_t files = files_needed(set, threads);
    struct hp_error *error = hp_error_create(
        HP_ERROR_FAILED,
        "watching %zu thread%s on %zu CPU%s takes %zu open files, and the limit is %zu", threads,
        hp_plural(threads), set->cpus.count, hp_plural(set->cpus.count), files, hp_file_limit());
    error->errnum = EMFILE;
    return hp_error_hint(
        error, "raise it with `ulimit -n %zu`%s", files + AMPLE_OTHER_FILES,
        set->layout == HP_MERGED_ON_THREADS && geteuid()
            ? ", or run as root or with CAP_PERFMON, which takes a few for each CPU"
            : "");
}

// Threads are born while we attach, so the list is read until it holds no new one.
static struct hp_error *open_threads(struct hp_event_set *set)
{
    const struct hp_target *target = set->target;
    bool attaches = target->kind == HP_TARGET_ATTACHED;
    HP_SCOPED(hp_map_deinit) struct hp_map covered = {0};
    HP_AUTO(hp_error) struct hp_error *exited = NULL;
    for (int pass = 0; pass < (attaches ? ATTACH_PASSES : 1); pass++) {
        HP_AUTO_VEC hp_pids threads = hp_target_threads(target);
        if (attaches && !pass &&
            files_needed(set, threads.count) + LEAST_OTHER_FILES > hp_file_limit())
            return name_file_limit(set, threads.count);
        note_inheritors(set, &covered);
        bool found_any = false;
        HP_EACH (tid, threads) {
            if (hp_map_get(&covered, *tid, 0))
                continue;
            found_any = true;
            hp_map_put(&covered, *tid, 0, true);
            HP_AUTO(hp_error) struct hp_error *error = open_thread(set, *tid);
            if (hp_target_may_lack(target, *tid, error))
                HP_PUSH(set->denied, *tid);
            else if (error && error->errnum != ESRCH)
                return error->errnum == EMFILE ? name_file_limit(set, threads.count)
                                               : HP_MOVE(error);
            hp_error_destroy(exited);
            exited = HP_MOVE(error);
            if (set->layout == HP_MERGED_ON_THREADS)
                note_inheritors(set, &covered);
        }
        if (!found_any)
            break;
    }
    if (!set->threads.count)
        return HP_MOVE(exited);
    if (set->layout == HP_MERGED_ON_THREADS)
        hp_event_set_stop(set);
    HP_EACH (member, set->members)
        if (member->role == HP_ROLE_CPU_SAMPLES)
            HP_TRY(open_member(set, member, -1));
    return NULL;
}

// Births are being recorded by the time of the listing, so no process falls between the two.
static struct hp_error *open_cpus(struct hp_event_set *set)
{
    HP_AUTO(hp_error) struct hp_error *error = open_thread(set, -1);
    if (error)
        return error->errnum == EMFILE ? name_file_limit(set, 1) : HP_MOVE(error);
    HP_AUTO_VEC hp_pids processes = set->lineage ? hp_target_processes(set->target) : (hp_pids){0};
    HP_EACH (pid, processes)
        hp_lineage_add(set->lineage, *pid, hp_now_ns());
    return NULL;
}

// Of `like` it takes the target, choices, rate, detail and CPUs.
static struct hp_error *open_set(const struct hp_event_set *like, enum hp_set_layout layout,
                                 enum hp_short_task_means means, struct hp_event_set **out)
{
    const struct hp_target *target = like->target;
    unsigned tries = 1;
    // The allowance is shared with this user's other profilers, so less may be left than it says.
    for (size_t allowance = hp_ring_allowance(like->cpus.count);;) {
        HP_AUTO(hp_event_set) struct hp_event_set *set = HP_NEW(struct hp_event_set);
        *set = (struct hp_event_set){target, layout, like->detail, .rate_hz = like->rate_hz,
                                     .choices = like->choices};
        HP_EACH (cpu, like->cpus)
            HP_PUSH(set->cpus, *cpu);
        set->rings = hp_alloc(set->cpus.count * HP_STREAM_COUNT, sizeof(*set->rings));
        if (layout == HP_ON_CPUS && target->kind != HP_TARGET_SYSTEM)
            set->lineage = hp_lineage_create();
        if (!hp_event_roles_assign(set, means, allowance))
            return hp_error_hint(
                hp_error_create(HP_ERROR_DENIED,
                                "too little locked memory is left for the sample rings"),
                "raise `ulimit -l` or kernel.perf_event_mlock_kb, or wait for this user's other "
                "profilers to end");

        HP_AUTO(hp_error)
        struct hp_error *error = layout == HP_ON_CPUS ? open_cpus(set) : open_threads(set);
        if (!error) {
            *out = HP_MOVE(set);
            return NULL;
        }
        if (error->errnum == ENOBUFS)
            allowance = hp_ring_plan_locked_bytes(&set->plan, set->cpus.count) * 2 / 3;
        else if (error->errnum != EAGAIN || target->kind != HP_TARGET_ATTACHED ||
                 tries++ == GROUP_TRIES)
            return HP_MOVE(error);
    }
}

static struct hp_error *open_best(const struct hp_event_set *like, enum hp_short_task_means means,
                                  struct hp_event_set **out)
{
    enum hp_target_kind kind = like->target->kind;
    if (kind != HP_TARGET_ATTACHED)
        return open_set(like, kind == HP_TARGET_SYSTEM ? HP_ON_CPUS : HP_ON_THREADS, means, out);
    HP_AUTO_VEC hp_pids threads = hp_target_threads(like->target);
    if (threads.count <= FEW_THREADS || threads.count * like->cpus.count <= FEW_PAIRS) {
        HP_AUTO(hp_error) struct hp_error *error = open_set(like, HP_ON_THREADS, means, out);
        if (!error || error->errnum != EMFILE)
            return HP_MOVE(error);
    }
    return open_set(like,
                    hp_event_roles_fit_cpus(like->choices) ? HP_ON_CPUS : HP_MERGED_ON_THREADS,
                    means, out);
}

struct hp_error *hp_event_set_open(const struct hp_target *target, const hp_event_choices *choices,
                                   unsigned rate_hz, enum hp_scheduling_detail detail,
                                   enum hp_short_task_means means, struct hp_event_set **out)
{
    HP_AUTO_VEC hp_index_vec cpus = hp_online_cpus();
    return open_best(&(struct hp_event_set){target, .detail = detail, .rate_hz = rate_hz,
                                            .choices = choices, .cpus = cpus},
                     means, out);
}

struct hp_error *hp_event_set_open_successor(const struct hp_event_set *set,
                                             struct hp_event_set **out)
{
    if (!hp_event_roles_fit_cpus(set->choices))
        return hp_error_create(HP_ERROR_DENIED, "these events cannot be opened on whole CPUs");
    return open_set(set, HP_ON_CPUS, HP_MISS_SHORT_TASKS, out);
}

static void add_reading(struct hp_role_reading *sum, struct hp_role_reading part)
{
    sum->count += part.count;
    sum->running_ns += part.running_ns;
    sum->lost += part.lost;
    sum->is_evicted |= part.is_evicted;
}

static struct hp_role_reading read_member(const struct hp_set_member *member)
{
    struct hp_role_reading sum = member->carried;
    HP_EACH (fd, member->fds) {
        uint64_t words[3] = {0};
        bool is_evicted = read(*fd, words, sizeof(words)) == 0;
        add_reading(&sum, (struct hp_role_reading){words[0], words[1], words[2], is_evicted});
    }
    return sum;
}

static void close_member(struct hp_set_member *member)
{
    HP_EACH (fd, member->fds)
        hp_close(fd);
    member->fds.count = 0;
}

void hp_event_set_close(struct hp_event_set *set, enum hp_role role)
{
    for (size_t i = 0; i < set->cpus.count; i++)
        hp_ring_unmap(hp_event_set_ring(set, i, hp_event_set_stream(set, role)));
    HP_EACH (member, set->members)
        if (member->role == role)
            close_member(member);
}

static void close_events(struct hp_event_set *set)
{
    for (size_t i = 0; i < set->cpus.count * HP_STREAM_COUNT; i++)
        hp_ring_unmap(&set->rings[i]);
    HP_EACH (member, set->members)
        close_member(member);
}

void hp_event_set_retire(struct hp_event_set *set, struct hp_event_set *successor)
{
    HP_EACH (member, set->members)
        member->carried = read_member(member);
    close_events(set);
    set->successor = successor;
}

static void free_set(struct hp_event_set *set)
{
    close_events(set);
    HP_EACH (member, set->members)
        free(member->fds.items);
    free(set->members.items);
    free(set->threads.items);
    free(set->denied.items);
    hp_map_deinit(&set->member_by_id);
    hp_lineage_destroy(set->lineage);
    free(set->rings);
    free(set->cpus.items);
    free(set);
}

void hp_event_set_destroy(struct hp_event_set *set)
{
    if (set && set->successor)
        free_set(set->successor);
    if (set)
        free_set(set);
}

// A merged event ran while it was being opened, and what it took then is taken back.
static void reset_merged(struct hp_event_set *set)
{
    HP_EACH (member, set->members) {
        struct hp_role_reading early = read_member(member);
        member->carried =
            (struct hp_role_reading){-early.count, -early.running_ns, .lost = -early.lost};
    }
    for (size_t i = 0; i < set->cpus.count; i++)
        hp_ring_discard(hp_event_set_ring(set, i, HP_STREAM_SAMPLES));
}

void hp_event_set_start(struct hp_event_set *set)
{
    static const enum hp_role first_roles[] = {HP_ROLE_SWITCHES, HP_ROLE_WAITS, HP_ROLE_CLOCK,
                                               HP_ROLE_SAMPLES, HP_ROLE_AIDS};
    if (set->layout == HP_MERGED_ON_THREADS)
        reset_merged(set);
    for (size_t i = 0; !set->samples->attr.enable_on_exec && i < HP_COUNT(first_roles); i++)
        hp_event_set_enable(set, first_roles[i], true);
    set->opened_ns = hp_now_ns();
}

void hp_event_set_stop(const struct hp_event_set *set)
{
    for (int role = 0; role < HP_ROLE_COUNT; role++)
        hp_event_set_enable(set, role, false);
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
    if (is_sample && set->member_by_id.entries.count) {
        struct hp_cursor body = hp_cursor_over(record + 1, record->size - sizeof(*record));
        uint64_t known = hp_map_get(&set->member_by_id, hp_take_u64(&body), 0);
        if (!known)
            return NULL;
        member = &set->members.items[known - 1];
    }
    bool valid = hp_record_decode(&member->attr, record, record->size, out);
    if (is_sample) {
        out->sample.event = member->event;
        out->sample.of_cpu = !member->attr.inherit;
    }
    if (out->type == HP_EVENT_THROTTLE) {
        uint64_t known = hp_map_get(&set->member_by_id, out->throttle.id, 0);
        out->throttle.event = known ? set->members.items[known - 1].event : 0;
    }
    return valid ? member : NULL;
}

// The record ends with the task, the time and perhaps an id: all the sample fields that we ask for.
bool hp_event_set_decode_switch(const struct hp_event_set *set,
                                const struct perf_event_header *record, struct hp_switch *out)
{
    if (record->type != PERF_RECORD_SWITCH && record->type != PERF_RECORD_SWITCH_CPU_WIDE)
        return false;
    size_t trailer_bytes = set->mappings->attr.sample_type & PERF_SAMPLE_IDENTIFIER ? 24 : 16;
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

// A merged event runs whenever the target does, and so is its clock too.
struct hp_role_reading hp_event_set_read(const struct hp_event_set *set, enum hp_role role,
                                         uint32_t event)
{
    if (role == HP_ROLE_CLOCK && set->layout == HP_MERGED_ON_THREADS)
        return (struct hp_role_reading){.count = read_member(set->samples).running_ns};
    struct hp_role_reading sum = {0};
    for (; set; set = set->successor)
        HP_EACH (member, set->members)
            if (member->role == role && member->event == event)
                add_reading(&sum, read_member(member));
    return sum;
}
