// What packets other than ftrace bundles say about threads, frequency and the trace's length.
#include "base/clock.h"
#include "base/text.h"
#include "sampler/import/perfetto/scan.h"

enum {
    KTHREADD_PID = 2,
    SERVICE_TRACING_STARTED = 2,
    STATS_PHASE_START = 1,
    TRACK_EVENT_TYPE = 9,
    TRACK_EVENT_SLICE_END = 2,
};

struct content {
    struct hp_scan *scan;
    const struct hp_packet *packet;
    struct hp_cursor bytes;
};

static void add(const struct content *content, struct hp_trace_event event)
{
    event.time_ns = content->packet->time_ns;
    hp_scan_add(content->scan, &event);
}

static void add_thread_seen(const struct content *content, uint32_t tid, uint32_t pid)
{
    add(content, (struct hp_trace_event){.kind = HP_TRACE_THREAD_SEEN, .id = tid, .other = pid});
}

static void add_process_seen(const struct content *content, uint32_t pid)
{
    add(content, (struct hp_trace_event){.kind = HP_TRACE_PROCESS_SEEN, .id = pid});
}

static void count_for_length(const struct content *content)
{
    hp_bounds_include(&content->scan->bounds, content->packet->time_ns);
}

// The end of a slice cannot be what starts the trace.
static void count_for_end(const struct content *content)
{
    struct hp_bounds *bounds = &content->scan->bounds;
    if (bounds->first_ns <= content->packet->time_ns)
        count_for_length(content);
}

static uint32_t process_name(struct hp_scan *scan, const Pf__ProcessTree__Process *process)
{
    ProtobufCBinaryData first = process->cmdline[0];
    HP_AUTO_FREE char *name = hp_strndup(first.len ? (const char *)first.data : "", first.len);
    // A kernel worker's name ends in that of the queue it served last.
    if (process->ppid == KTHREADD_PID && hp_starts_with(name, "kworker/"))
        name[strcspn(name, "+-")] = '\0';
    // Some programs overwrite their arguments with one title.
    if (process->n_cmdline == 1)
        name[strcspn(name, " ")] = '\0';
    return hp_scan_name(scan, (const uint8_t *)name, strlen(name));
}

static void read_process_tree(const struct content *content, const void *message)
{
    const Pf__ProcessTree *tree = message;
    for (size_t i = 0; i < tree->n_processes; i++) {
        const Pf__ProcessTree__Process *process = tree->processes[i];
        if (process->n_cmdline)
            add(content, (struct hp_trace_event){.kind = HP_TRACE_PROCESS_LISTED,
                                                 .id = process->pid,
                                                 .name = process_name(content->scan, process),
                                                 .other = process->ppid});
    }
    for (size_t i = 0; i < tree->n_threads; i++) {
        const Pf__ProcessTree__Thread *thread = tree->threads[i];
        add(content, (struct hp_trace_event){
                         .kind = HP_TRACE_THREAD_SEEN,
                         .id = thread->tid,
                         .name = hp_scan_name_field(content->scan, thread->has_name, thread->name),
                         .other = thread->tgid});
    }
}

static void add_process_track(const struct content *content, const Pf__DescribedProcess *process,
                              uint32_t track)
{
    add(content,
        (struct hp_trace_event){.kind = HP_TRACE_PROCESS_TRACK,
                                .id = process->pid,
                                .name = hp_scan_name_field(content->scan, process->process_name.len,
                                                           process->process_name),
                                .state = track});
}

static void read_described_process(const struct content *content, const void *message)
{
    add_process_track(content, message, 0);
}

static void read_track(const struct content *content, const void *message)
{
    const Pf__Track *track = message;
    const Pf__Track__Thread *thread = track->thread;
    if (!track->has_uuid ||
        !(thread ? thread->has_pid && thread->has_tid : track->process && track->process->has_pid))
        return;
    struct hp_map *numbers = &content->scan->track_by_uuid;
    uint32_t number = hp_map_get(numbers, track->uuid, 0);
    if (!number)
        hp_map_put(numbers, track->uuid, 0, number = numbers->entries.count + 1);
    if (!thread) {
        add_process_track(content, track->process, number);
        return;
    }
    add(content,
        (struct hp_trace_event){
            .kind = HP_TRACE_THREAD_TRACK,
            .id = thread->tid,
            .name = hp_scan_name_field(content->scan, thread->thread_name.len, thread->thread_name),
            .state = number,
            .other = thread->pid});
}

static void read_track_event(const struct content *content, const void *message)
{
    (void)message;
    if (!content->packet->has_timestamp)
        return;
    if (hp_find_field(content->bytes, TRACK_EVENT_TYPE).value == TRACK_EVENT_SLICE_END)
        count_for_end(content);
    else
        count_for_length(content);
}

static void read_service_event(const struct content *content, const void *message)
{
    (void)message;
    if (hp_find_field(content->bytes, SERVICE_TRACING_STARTED).value)
        content->scan->tracing_started_ns = content->packet->time_ns;
}

static void read_ftrace_stats(const struct content *content, const void *message)
{
    const Pf__FtraceStats *stats = message;
    struct hp_scan *scan = content->scan;
    uint64_t lost = 0;
    for (size_t i = 0; i < stats->n_cpu_stats; i++)
        lost += stats->cpu_stats[i]->overrun + stats->cpu_stats[i]->dropped_events;
    *(stats->phase == STATS_PHASE_START ? &scan->lost_at_start : &scan->lost_at_end) = lost;
    scan->keeps_earlier_events |= stats->preserve_ftrace_buffer;
}

static void read_perf_sample(const struct content *content, const void *message)
{
    const Pf__PerfSample *sample = message;
    if (sample->kernel_records_lost || sample->has_sample_skipped_reason ||
        sample->has_producer_event)
        return;
    count_for_length(content);
    add_thread_seen(content, sample->tid, sample->pid);
}

static void read_log(const struct content *content, const void *message)
{
    const Pf__AndroidLog *log = message;
    for (size_t i = 0; i < log->n_events; i++) {
        const Pf__AndroidLog__Event *event = log->events[i];
        hp_bounds_include(&content->scan->log_bounds, event->timestamp);
        if (event->tid)
            add_thread_seen(content, event->tid, event->pid);
    }
}

static void read_sys_stats(const struct content *content, const void *message)
{
    const Pf__SysStats *stats = message;
    for (size_t cpu = 0; cpu < stats->n_cpufreq_khz; cpu++)
        add(content, (struct hp_trace_event){
                         .kind = HP_TRACE_FREQUENCY, .id = cpu, .state = stats->cpufreq_khz[cpu]});
}

static void read_process_stats(const struct content *content, const void *message)
{
    const Pf__ProcessStats *stats = message;
    for (size_t i = 0; i < stats->n_processes; i++) {
        const Pf__ProcessStats__Process *process = stats->processes[i];
        for (size_t j = 0; j < process->n_threads; j++)
            add_thread_seen(content, process->threads[j]->tid, process->pid);
        if (process->base.n_unknown_fields) { // its counters
            count_for_length(content);
            add_process_seen(content, process->pid);
        }
    }
}

static void read_power_rails(const struct content *content, const void *message)
{
    const Pf__PowerRails *rails = message;
    for (size_t i = 0; i < rails->n_energy_data; i++) {
        uint64_t time_ms = rails->energy_data[i]->timestamp_ms;
        if (!rails->energy_data[i]->has_timestamp_ms)
            count_for_length(content);
        else if (time_ms < HP_LATEST_TIME_NS / HP_NS_PER_MS)
            hp_bounds_include(&content->scan->bounds, time_ms * HP_NS_PER_MS);
    }
}

static void read_frame(const struct content *content, const void *message)
{
    const Pf__FrameTimelineEvent *frame = message;
    const Pf__FrameTimelineEvent__DisplayFrame *display = frame->expected_display_frame_start
                                                              ? frame->expected_display_frame_start
                                                              : frame->actual_display_frame_start;
    const Pf__FrameTimelineEvent__SurfaceFrame *surface = frame->expected_surface_frame_start
                                                              ? frame->expected_surface_frame_start
                                                              : frame->actual_surface_frame_start;
    if (display ? display->has_token : surface && surface->has_token) {
        count_for_length(content);
        add_process_seen(content, display ? display->pid : surface->pid);
    } else if (frame->has_frame_end) {
        count_for_end(content);
    }
}

#define FIELD(number) (1U << (number))
#define ANY_FIELD UINT32_MAX

// By the number of the packet's field.
static const struct content_kind {
    void (*read)(const struct content *content, const void *message);
    const ProtobufCMessageDescriptor *type; // what `read` wants unpacked, or NULL
    // With one of these fields, it is a counter or a slice at the packet's time.
    uint32_t timed_fields;
} kinds[] = {
    [2] = {read_process_tree, &pf__process_tree__descriptor, 0},
    [7] = {read_sys_stats, &pf__sys_stats__descriptor, ANY_FIELD & ~FIELD(9)},
    [9] = {read_process_stats, &pf__process_stats__descriptor, 0},
    [11] = {read_track_event, NULL, 0},
    [34] = {read_ftrace_stats, &pf__ftrace_stats__descriptor, 0},
    [38] = {.timed_fields = ANY_FIELD}, // battery
    [39] = {read_log, &pf__android_log__descriptor, 0},
    [40] = {read_power_rails, &pf__power_rails__descriptor, 0},
    [43] = {read_described_process, &pf__described_process__descriptor, 0},
    [46] = {.timed_fields = ANY_FIELD}, // trigger
    [52] = {.timed_fields = FIELD(2)},  // GPU counters
    [53] = {.timed_fields = FIELD(1)},  // GPU render stage
    [56] = {.timed_fields = FIELD(2)},  // heap graph
    [57] = {.timed_fields = FIELD(1)},  // graphics frame
    [60] = {read_track, &pf__track__descriptor, 0},
    [66] = {read_perf_sample, &pf__perf_sample__descriptor, 0},
    [69] = {read_service_event, NULL, 0},
    [70] = {.timed_fields = ANY_FIELD}, // display state
    [71] = {.timed_fields = ANY_FIELD}, // GPU memory
    [76] = {read_frame, &pf__frame_timeline_event__descriptor, 0},
    [77] = {.timed_fields = FIELD(2)},  // energy estimate
    [86] = {.timed_fields = FIELD(1)},  // system properties
    [88] = {.timed_fields = ANY_FIELD}, // network packet
};

static bool has_any_field(struct hp_cursor message, uint32_t wanted)
{
    for (struct hp_field field; wanted && hp_take_field(&message, &field);)
        if (wanted & FIELD(HP_MIN(field.number, 31)))
            return true;
    return false;
}

void hp_scan_content(struct hp_scan *scan, const struct hp_packet *packet,
                     const struct hp_field *content)
{
    if (content->number >= HP_COUNT(kinds))
        return;
    const struct content_kind *kind = &kinds[content->number];
    struct content context = {scan, packet, content->bytes};
    if (has_any_field(content->bytes, kind->timed_fields))
        count_for_length(&context);
    const void *message = kind->type ? hp_scan_unpack(scan, kind->type, content->bytes) : NULL;
    if (kind->read && (message || !kind->type))
        kind->read(&context, message);
}
