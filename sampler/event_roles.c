#include "sampler/event_roles.h"

#include <errno.h>
#include <time.h>

#include "sampler/decode.h"
#include "sampler/ibs_event.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"
#include "sampler/waits/thinning.h"

enum {
    AID_STACK_BYTES = 1024, // enough for a runtime to tell which of its functions is running
    AIDS_PER_EVENT = 4,     // from so many on they get the room of one event in the rings
    FAST_RATE_HZ = 9973,
};

static const enum hp_stream stream_of[HP_ROLE_COUNT] = {
    [HP_ROLE_SAMPLES] = HP_STREAM_SAMPLES,      [HP_ROLE_LEAN_SAMPLES] = HP_STREAM_SAMPLES,
    [HP_ROLE_AIDS] = HP_STREAM_SAMPLES,         [HP_ROLE_SWITCHES] = HP_STREAM_SWITCHES,
    [HP_ROLE_WAITS] = HP_STREAM_WAITS,          [HP_ROLE_FEW_WAITS] = HP_STREAM_WAITS,
    [HP_ROLE_MAPPINGS] = HP_STREAM_MAPPINGS,    [HP_ROLE_CPU_SAMPLES] = HP_STREAM_SAMPLES,
    [HP_ROLE_FAST_SAMPLES] = HP_STREAM_SAMPLES, [HP_ROLE_BELL] = HP_STREAM_BELL,
};

enum hp_stream hp_event_set_stream(const struct hp_event_set *set, enum hp_role role)
{
    return set->layout == HP_MERGED_ON_THREADS ? HP_STREAM_SAMPLES : stream_of[role];
}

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

static bool may_sample_cpus(struct perf_event_attr attr)
{
    HP_AUTO_VEC hp_index_vec cpus = hp_online_cpus();
    attr.disabled = 1;
    HP_EACH (cpu, cpus) {
        struct perf_event_attr own = attr;
        if (hp_event_for_cpu(&own, *cpu)) {
            HP_AUTO_FD int fd = hp_perf_open(&own, -1, *cpu, -1);
            return fd >= 0;
        }
    }
    return false;
}

// The aids of top-down are counted as well as sampled, and a count cannot be filtered.
bool hp_event_roles_fit_cpus(const hp_event_choices *choices)
{
    HP_EACH (choice, *choices)
        if (choice->is_aid && !hp_ibs_unit_of(&choice->attr))
            return false;
    return may_sample_cpus(choices->items->attr);
}

// Returns whether it added a member.
static bool add_for_short_tasks(struct hp_event_set *set, enum hp_short_task_means means)
{
    const hp_event_choices *choices = set->choices;
    const struct hp_event_choice *first = choices->items;
    if (means == HP_MISS_SHORT_TASKS || set->layout != HP_ON_THREADS || !first->measures_time ||
        !hp_event_is_cpu_time(&first->attr) || (choices->count > 1 && !first[1].is_aid))
        return false;
    if (first->attr.type == PERF_TYPE_SOFTWARE && first->attr.config == PERF_COUNT_SW_CPU_CLOCK &&
        may_sample_cpus(first->attr)) {
        add_sampling(set, HP_ROLE_CPU_SAMPLES, set->plan.stack_bytes, true, choices);
        return true;
    }
    unsigned fast_hz = hp_allowed_rate(FAST_RATE_HZ);
    if (means != HP_FASTER_RATE || fast_hz < 2 * set->rate_hz)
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

static void ask_for_mappings(struct perf_event_attr *attr, const struct perf_event_attr *features)
{
    attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
    attr->build_id = features->build_id;
}

// Mappings come last: a thread whose birth they report has inherited all the other events.
static void add_side_members(struct hp_event_set *set, const struct perf_event_attr *features)
{
    struct perf_event_attr switches = software_attr(PERF_COUNT_SW_DUMMY), bell = switches,
                           mappings = switches;
    switches.context_switch = bell.mmap = 1;
    ask_for_mappings(&mappings, features);
    const char *name = set->choices->items[0].name;
    if (set->plan.ring_bytes[HP_STREAM_BELL])
        HP_PUSH(set->members, {HP_ROLE_BELL, .name = name, .attr = bell});
    if (set->plan.ring_bytes[HP_STREAM_SWITCHES])
        HP_PUSH(set->members, {HP_ROLE_SWITCHES, .name = name, .attr = switches});
    if (set->plan.ring_bytes[HP_STREAM_WAITS]) {
        HP_PUSH(set->members, {HP_ROLE_WAITS, .name = name, .attr = wait_attr(1)});
        HP_PUSH(set->members,
                {HP_ROLE_FEW_WAITS, .name = name, .attr = wait_attr(HP_FEW_SWITCHES_PERIOD)});
    }
    HP_PUSH(set->members, {HP_ROLE_MAPPINGS, .name = name, .attr = mappings});
}

// The events that tell of births run from the start.
static void complete_member(const struct hp_event_set *set, const struct perf_event_attr *features,
                            struct hp_set_member *member)
{
    struct perf_event_attr *attr = &member->attr;
    enum hp_stream stream = hp_event_set_stream(set, member->role);
    bool awaits_exec = set->target->kind == HP_TARGET_LAUNCHED && set->layout != HP_ON_CPUS;
    attr->inherit = set->layout != HP_ON_CPUS && member->role != HP_ROLE_CPU_SAMPLES;
    attr->enable_on_exec = awaits_exec && !stands_by(member->role);
    attr->disabled = awaits_exec || (member != set->mappings && member->role != HP_ROLE_BELL);
    // A group starts and stops with its leader.
    if (member->follows)
        attr->disabled = attr->enable_on_exec = 0;
    attr->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | features->read_format;
    attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    if (member->role != HP_ROLE_CLOCK && stream == HP_STREAM_SAMPLES &&
        (set->choices->count > 1 || set->for_short_tasks))
        attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
    attr->sample_id_all = attr->use_clockid = attr->watermark = 1;
    attr->clockid = CLOCK_MONOTONIC;
    attr->wakeup_watermark = set->plan.wake_bytes[stream];
}

static void describe_members(struct hp_event_set *set, enum hp_short_task_means means,
                             size_t allowance_bytes)
{
    const hp_event_choices *choices = set->choices;
    struct perf_event_attr features = probe_features();
    bool by_cpu = set->layout == HP_ON_CPUS, is_merged = set->layout == HP_MERGED_ON_THREADS;
    if (set->layout == HP_ON_THREADS)
        HP_PUSH(set->members, {HP_ROLE_CLOCK, .name = choices->items[0].name,
                               .attr = software_attr(PERF_COUNT_SW_TASK_CLOCK)});
    size_t first_samples = set->members.count;
    add_sampling(set, HP_ROLE_SAMPLES, set->plan.stack_bytes, by_cpu, choices);
    if (set->plan.lean_stack_bytes)
        add_sampling(set, HP_ROLE_LEAN_SAMPLES, set->plan.lean_stack_bytes, by_cpu, choices);
    size_t for_short_tasks = add_for_short_tasks(set, means) ? set->members.count : 0;
    // Whoever may have a clock on each CPU can hand a stream of threads over instead.
    if (set->layout == HP_ON_THREADS &&
        set->members.items[set->members.count - 1].role != HP_ROLE_CPU_SAMPLES)
        hp_ring_plan_add_bell(&set->plan, allowance_bytes, set->cpus.count);
    add_sampling(set, HP_ROLE_AIDS, HP_MIN(AID_STACK_BYTES, set->plan.stack_bytes), by_cpu,
                 choices);
    if (is_merged) {
        ask_for_mappings(&set->members.items->attr, &features);
        set->members.items->attr.context_switch = set->detail != HP_NO_SCHEDULING;
    } else {
        add_side_members(set, &features);
    }
    set->samples = &set->members.items[first_samples];
    set->for_short_tasks = for_short_tasks ? &set->members.items[for_short_tasks - 1] : NULL;
    set->mappings = is_merged ? set->samples : &set->members.items[set->members.count - 1];
    set->waits = set->plan.ring_bytes[HP_STREAM_WAITS] ? set->mappings - 1 : NULL;
    HP_EACH (member, set->members)
        complete_member(set, &features, member);
}

bool hp_event_roles_assign(struct hp_event_set *set, enum hp_short_task_means means,
                           size_t allowance_bytes)
{
    unsigned aids = 0;
    HP_EACH (choice, *set->choices)
        aids += choice->is_aid;
    unsigned ring_rate_hz = set->rate_hz * (set->choices->count - aids + (aids >= AIDS_PER_EVENT));
    if (!hp_ring_plan_make(allowance_bytes, set->cpus.count, ring_rate_hz,
                           set->detail != HP_NO_SCHEDULING, &set->plan))
        return false;
    if (set->layout == HP_MERGED_ON_THREADS)
        hp_ring_plan_merge(&set->plan, ring_rate_hz);
    else if (set->detail == HP_SWITCHES_AND_WAITS && !hp_perf_probe(wait_attr(1), -1))
        hp_ring_plan_add_waits(&set->plan, allowance_bytes, set->cpus.count);
    if (set->lineage)
        hp_ring_plan_share(&set->plan);
    describe_members(set, means, allowance_bytes);
    return true;
}
