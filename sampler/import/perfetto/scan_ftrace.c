// Bundles of ftrace events, each from one CPU.
#include <sched.h>

#include "sampler/import/perfetto/scan.h"

enum bundle_field {
    BUNDLE_CPU = 1,
    BUNDLE_EVENT = 2,
    BUNDLE_LOST_EVENTS = 3,
    BUNDLE_COMPACT_SCHED = 4,
    BUNDLE_CLOCK = 5,
    BUNDLE_FTRACE_TIMESTAMP = 6,
    BUNDLE_BOOT_TIMESTAMP = 7,
    BUNDLE_LAST_READ_TIMESTAMP = 9,
    BUNDLE_PREVIOUS_END_TIMESTAMP = 10,
    BUNDLE_FIELD_COUNT
};

enum event_field {
    EVENT_TIMESTAMP = 1,
    EVENT_TID = 2,
    EVENT_PRINT = 3,
    EVENT_SCHED_SWITCH = 4,
    EVENT_CPU_FREQUENCY = 11,
    EVENT_SCHED_WAKING = 20,
    EVENT_TASK_NEWTASK = 235,
    EVENT_TASK_RENAME = 236,
    EVENT_SCHED_PROCESS_FREE = 240,
    EVENT_ZERO = 331,
};

// sched_waking and sched_process_free start as sched_switch does, and print has its text second.
enum task_field {
    TASK_NAME = 1,
    TASK_TID = 2,
    PRINT_TEXT = 2,
    SWITCH_STATE = 4,
    SWITCH_NEXT_NAME = 5,
    SWITCH_NEXT_TID = 6
};

enum ftrace_clock {
    FTRACE_BOOT = 0,
    FTRACE_GLOBAL = 2,
    FTRACE_MONO_RAW = 4
};

// The atrace markers of vendors' drivers, and where each has its pid and its letter.
static const struct {
    uint32_t event, pid, phase;
} driver_markers[] = {{80, 1, 0},  {333, 1, 3}, {348, 1, 5}, {349, 1, 5},
                      {350, 2, 3}, {467, 3, 2}, {484, 1, 4}};

struct bundle {
    struct hp_scan *scan;
    uint32_t source;
    uint64_t clock;
};

static int64_t time_of(const struct bundle *bundle, uint64_t timestamp)
{
    struct hp_clocks *clocks = &bundle->scan->clocks;
    return bundle->clock == hp_clocks_primary(clocks) && timestamp < HP_LATEST_TIME_NS
               ? (int64_t)timestamp
               : hp_clocks_convert(clocks, bundle->clock, timestamp);
}

static inline struct hp_trace_event event_at(const struct bundle *bundle, uint64_t timestamp)
{
    return (struct hp_trace_event){.time_ns = time_of(bundle, timestamp), .source = bundle->source};
}

static void read_switch(struct hp_scan *scan, struct hp_cursor body, struct hp_trace_event *event)
{
    event->kind = HP_TRACE_SWITCH;
    for (struct hp_field field; hp_take_field(&body, &field);) {
        if (field.number == TASK_NAME)
            event->other_name = hp_scan_name(scan, field.bytes.next, field.bytes.left);
        else if (field.number == TASK_TID)
            event->other = field.value;
        else if (field.number == SWITCH_STATE)
            event->state = field.value;
        else if (field.number == SWITCH_NEXT_NAME)
            event->name = hp_scan_name(scan, field.bytes.next, field.bytes.left);
        else if (field.number == SWITCH_NEXT_TID)
            event->id = field.value;
    }
}

static void read_task(struct hp_scan *scan, struct hp_cursor body, struct hp_trace_event *event)
{
    for (struct hp_field field; hp_take_field(&body, &field);) {
        if (field.number == TASK_NAME)
            event->name = hp_scan_name(scan, field.bytes.next, field.bytes.left);
        else if (field.number == TASK_TID)
            event->id = field.value;
    }
}

// A marker on a thread's own track tells its process. Others may be written on another's behalf.
static void read_marker(int phase, uint32_t tid, uint32_t pid, struct hp_trace_event *event)
{
    if (pid && (phase == 'B' || phase == 'E' || phase == 'I')) {
        event->kind = HP_TRACE_THREAD_SEEN;
        event->id = tid;
        event->other = pid;
    } else if (pid && phase && strchr("CSFNGH", phase)) {
        event->kind = HP_TRACE_PROCESS_SEEN;
        event->id = pid;
    }
}

// atrace writes a letter, `|` and its pid; then `|` and more, or nothing.
void hp_scan_marker(struct hp_cursor text, uint32_t tid, struct hp_trace_event *event)
{
    uint8_t phase = hp_take_u8(&text), next;
    if (hp_take_u8(&text) != '|')
        return;
    uint32_t pid = 0;
    while ((next = hp_take_u8(&text)) >= '0' && next <= '9')
        pid = pid * 10 + (next - '0');
    if (next == '|' || next == '\n' || !next)
        read_marker(phase, tid, pid, event);
}

static void read_print(struct hp_cursor body, uint32_t tid, struct hp_trace_event *event)
{
    struct hp_field field = {0};
    while (field.number != PRINT_TEXT)
        if (!hp_take_field(&body, &field))
            return;
    hp_scan_marker(hp_cursor_over(field.bytes.next, field.bytes.left), tid, event);
}

static void read_driver_marker(uint32_t number, struct hp_cursor body, uint32_t tid,
                               struct hp_trace_event *event)
{
    for (size_t i = 0; i < HP_COUNT(driver_markers); i++) {
        if (driver_markers[i].event != number)
            continue;
        uint8_t phase = hp_find_field(body, driver_markers[i].phase).value;
        if (!phase || strchr("BEC", phase))
            read_marker(phase ? phase : 'B', tid, hp_find_field(body, driver_markers[i].pid).value,
                        event);
    }
}

// Older Qualcomm kernels write their markers as an event named "0".
static void read_zero(struct hp_cursor body, uint32_t tid, struct hp_trace_event *event)
{
    const uint32_t flag_field = 1, pid_field = 3, begins_or_ends = 3, counts = 4;
    uint64_t flag = hp_find_field(body, flag_field).value;
    if (flag & (begins_or_ends | counts))
        read_marker(flag & begins_or_ends ? 'B' : 'C', tid, hp_find_field(body, pid_field).value,
                    event);
}

static void read_frequency(struct hp_scan *scan, struct hp_cursor body,
                           struct hp_trace_event *event)
{
    const Pf__CpuFrequency *frequency = hp_scan_unpack(scan, &pf__cpu_frequency__descriptor, body);
    if (!frequency)
        return;
    event->kind = HP_TRACE_FREQUENCY;
    event->id = frequency->cpu_id;
    event->state = frequency->state;
}

static void read_new_task(struct hp_scan *scan, struct hp_cursor body, uint32_t creator,
                          struct hp_trace_event *event)
{
    const Pf__TaskNewtask *task = hp_scan_unpack(scan, &pf__task_newtask__descriptor, body);
    if (!task || !task->pid) // at boot, each CPU's idle task is created with tid 0
        return;
    event->kind = task->clone_flags & CLONE_THREAD ? HP_TRACE_NEW_THREAD : HP_TRACE_NEW_PROCESS;
    event->id = task->pid;
    event->name = hp_scan_name_field(scan, task->has_comm, task->comm);
    event->other = creator;
}

static void read_rename(struct hp_scan *scan, struct hp_cursor body, uint32_t tid,
                        struct hp_trace_event *event)
{
    const Pf__TaskRename *task = hp_scan_unpack(scan, &pf__task_rename__descriptor, body);
    if (!task)
        return;
    event->kind = HP_TRACE_RENAME;
    event->id = task->has_pid ? task->pid : tid; // Linux 6.14 dropped the field
    event->name = hp_scan_name_field(scan, task->has_newcomm, task->newcomm);
}

static void read_content(struct hp_scan *scan, uint32_t number, struct hp_cursor body, uint32_t tid,
                         struct hp_trace_event *event)
{
    switch (number) {
    case EVENT_SCHED_SWITCH:
        read_switch(scan, body, event);
        break;
    case EVENT_SCHED_WAKING:
    case EVENT_SCHED_PROCESS_FREE:
        event->kind = number == EVENT_SCHED_WAKING ? HP_TRACE_WAKING : HP_TRACE_END;
        read_task(scan, body, event);
        break;
    case EVENT_PRINT:
        read_print(body, tid, event);
        break;
    case EVENT_CPU_FREQUENCY:
        read_frequency(scan, body, event);
        break;
    case EVENT_TASK_NEWTASK:
        read_new_task(scan, body, tid, event);
        break;
    case EVENT_TASK_RENAME:
        read_rename(scan, body, tid, event);
        break;
    case EVENT_ZERO:
        read_zero(body, tid, event);
        break;
    default:
        read_driver_marker(number, body, tid, event);
    }
}

static void scan_event(const struct bundle *bundle, struct hp_cursor bytes)
{
    uint64_t timestamp = 0, tid = 0;
    bool has_timestamp = false, has_tid = false;
    uint32_t content_number = 0;
    const uint8_t *content = NULL;
    size_t content_size = 0;
    for (struct hp_field field; hp_take_field(&bytes, &field);) {
        if (field.number == EVENT_TIMESTAMP) {
            timestamp = field.value;
            has_timestamp = true;
        } else if (field.number == EVENT_TID) {
            tid = field.value;
            has_tid = true;
        } else if (field.bytes.next) {
            content_number = field.number;
            content = field.bytes.next;
            content_size = field.bytes.left;
        }
    }
    bundle->scan->malformed += bytes.overrun;
    if (!has_timestamp || !has_tid || !content)
        return;
    struct hp_trace_event event = event_at(bundle, timestamp);
    read_content(bundle->scan, content_number, hp_cursor_over(content, content_size), tid, &event);
    hp_scan_add(bundle->scan, &event);
}

// Flattened, because copying cursors from call to call would take a third of the time.
static __attribute__((flatten)) void scan_events(const struct bundle *bundle,
                                                 struct hp_cursor bytes)
{
    for (struct hp_field field; hp_take_field(&bytes, &field);)
        if (field.number == BUNDLE_EVENT)
            scan_event(bundle, field.bytes);
}

static void scan_compact(const struct bundle *bundle, struct hp_cursor bytes)
{
    struct hp_scan *scan = bundle->scan;
    const Pf__CompactSched *compact = hp_scan_unpack(scan, &pf__compact_sched__descriptor, bytes);
    if (!compact)
        return;
    HP_AUTO_FREE uint32_t *names = hp_alloc(compact->n_intern_table, sizeof(*names));
    for (size_t i = 0; i < compact->n_intern_table; i++)
        names[i] = hp_scan_name_field(scan, true, compact->intern_table[i]);

    uint64_t timestamp = 0;
    for (size_t i = 0; i < compact->n_switch_timestamp; i++) {
        if (i >= compact->n_switch_prev_state || i >= compact->n_switch_next_pid ||
            i >= compact->n_switch_next_comm_index ||
            compact->switch_next_comm_index[i] >= compact->n_intern_table) {
            scan->malformed++;
            break;
        }
        struct hp_trace_event event = event_at(bundle, timestamp += compact->switch_timestamp[i]);
        event.kind = HP_TRACE_COMPACT_SWITCH;
        event.id = compact->switch_next_pid[i];
        event.name = names[compact->switch_next_comm_index[i]];
        event.state = compact->switch_prev_state[i];
        hp_scan_add(scan, &event);
    }
    timestamp = 0;
    for (size_t i = 0; i < compact->n_waking_timestamp; i++) {
        struct hp_trace_event event = event_at(bundle, timestamp += compact->waking_timestamp[i]);
        event.kind = HP_TRACE_COMPACT_WAKING;
        hp_scan_add(scan, &event);
    }
}

static struct hp_error *choose_clock(const struct hp_field *fields, uint32_t sequence,
                                     struct bundle *bundle)
{
    switch (fields[BUNDLE_CLOCK].value) {
    case FTRACE_BOOT:
        bundle->clock = HP_CLOCK_BOOTTIME;
        return NULL;
    case FTRACE_MONO_RAW:
        bundle->clock = HP_CLOCK_MONOTONIC_RAW;
        return NULL;
    case FTRACE_GLOBAL:
        bundle->clock = hp_clock_key(HP_CLOCK_FIRST_SCOPED, sequence);
        if (fields[BUNDLE_FTRACE_TIMESTAMP].number)
            hp_clocks_link(&bundle->scan->clocks, bundle->clock,
                           fields[BUNDLE_FTRACE_TIMESTAMP].value, HP_CLOCK_BOOTTIME,
                           fields[BUNDLE_BOOT_TIMESTAMP].value);
        return NULL;
    default:
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED,
                            "ftrace used a local or unknown clock, so times on different CPUs "
                            "cannot be compared"),
            "record with the ftrace clock `boot` or `global`");
    }
}

static void note_first_bundle(const struct bundle *bundle, const struct hp_field *fields)
{
    const struct hp_field *previous = fields[BUNDLE_PREVIOUS_END_TIMESTAMP].number
                                          ? &fields[BUNDLE_PREVIOUS_END_TIMESTAMP]
                                          : &fields[BUNDLE_LAST_READ_TIMESTAMP];
    int64_t since_ns = previous->number ? time_of(bundle, previous->value) : 0;
    bundle->scan->all_cpus_recorded_ns = HP_MAX(bundle->scan->all_cpus_recorded_ns, since_ns);
}

struct hp_error *hp_scan_ftrace_bundle(struct hp_scan *scan, uint32_t sequence,
                                       struct hp_cursor bytes)
{
    struct hp_field fields[BUNDLE_FIELD_COUNT] = {0};
    struct hp_cursor rest = bytes;
    for (struct hp_field field; hp_take_field(&rest, &field);)
        if (field.number < BUNDLE_FIELD_COUNT && field.number != BUNDLE_EVENT)
            fields[field.number] = (struct hp_field){
                field.number, field.value, {field.bytes.next, field.bytes.left, false}};
    scan->malformed += rest.overrun || !fields[BUNDLE_CPU].number;
    if (!fields[BUNDLE_CPU].number)
        return NULL;
    uint64_t cpu = fields[BUNDLE_CPU].value;
    if (cpu >= HP_MOST_TRACE_CPUS)
        return hp_error_create(HP_ERROR_CORRUPT,
                               "events claim to come from a CPU past the limit of %d",
                               HP_MOST_TRACE_CPUS);

    struct bundle bundle = {.scan = scan, .source = cpu + 1};
    HP_TRY(choose_clock(fields, sequence, &bundle));
    scan->clocks.primary_is_fixed = true;
    scan->bundles_after_loss += fields[BUNDLE_LOST_EVENTS].value != 0;
    if (!scan->cpu_seen[cpu])
        note_first_bundle(&bundle, fields);
    scan->cpu_seen[cpu] = true;

    if (fields[BUNDLE_COMPACT_SCHED].number)
        scan_compact(&bundle, fields[BUNDLE_COMPACT_SCHED].bytes);
    scan_events(&bundle, bytes);
    return NULL;
}
