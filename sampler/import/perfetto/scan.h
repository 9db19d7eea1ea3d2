// The first of two passes over a trace: what is gathered from its packets, in file order.
#ifndef HP_SAMPLER_IMPORT_PERFETTO_SCAN_H
#define HP_SAMPLER_IMPORT_PERFETTO_SCAN_H

#include "profile/utilisation.h"
#include "sampler/import/perfetto/clocks.h"
#include "sampler/import/perfetto/timeline.h"
#include "sampler/import/perfetto/wire.h"

enum {
    HP_MOST_TRACE_CPUS = 1024,
    HP_EARLY_MARKS = 200000
};

// Empty while `first_ns` is greater than `last_ns`.
struct hp_bounds {
    int64_t first_ns, last_ns;
};

#define HP_NO_BOUNDS ((struct hp_bounds){HP_LATEST_TIME_NS, -1})

static inline void hp_bounds_include(struct hp_bounds *bounds, int64_t time_ns)
{
    if (time_ns < 0)
        return;
    bounds->first_ns = HP_MIN(bounds->first_ns, time_ns);
    bounds->last_ns = HP_MAX(bounds->last_ns, time_ns);
}

struct hp_scan {
    struct hp_string_table *names;
    struct hp_map short_names; // size and name by first and last eight bytes: a quick way to most
    struct hp_timeline timeline;
    // Ftrace events that only count towards the length. Which is the first depends on when tracing
    // started, which may be told later; so the early ones are all kept, and of the rest the last.
    struct hp_timeline marks;
    size_t mark_count;
    int64_t last_kept_mark_ns, last_mark_ns;
    struct hp_clocks clocks;
    struct hp_arena unpacked;     // lasts for one packet
    struct hp_map track_by_uuid;  // those that have been described
    int64_t latest_ns;            // stands in for a packet's missing timestamp
    struct hp_bounds bounds;      // of all but ftrace events and logs
    struct hp_bounds log_bounds;  // in real time
    int64_t tracing_started_ns;   // ftrace events before it are left over from earlier
    bool keeps_earlier_events;    // unless this is set
    int64_t all_cpus_recorded_ns; // a ring buffer has overwritten some CPU's events before this
    bool lacks_process_names;     // so each takes that of its main thread
    bool cpu_seen[HP_MOST_TRACE_CPUS];
    uint64_t lost_at_start, lost_at_end; // the kernel's counts
    uint64_t bundles_after_loss;
    uint64_t malformed, untimed; // messages and events that were skipped
};

static inline struct hp_scan hp_scan_of(struct hp_utilisation *utilisation)
{
    return (struct hp_scan){
        .names = &utilisation->names, .bounds = HP_NO_BOUNDS, .log_bounds = HP_NO_BOUNDS};
}

// The packet that a message came in.
struct hp_packet {
    int64_t time_ns;
    bool has_timestamp;
    uint32_t sequence;
};

// NULL, and counted, if the message is malformed.
void *hp_scan_unpack(struct hp_scan *scan, const ProtobufCMessageDescriptor *type,
                     struct hp_cursor bytes);

// A name for an event; 0 if `text` is NULL.
uint32_t hp_scan_name(struct hp_scan *scan, const uint8_t *text, size_t size);

// For an optional field that protobuf-c unpacked.
uint32_t hp_scan_name_field(struct hp_scan *scan, bool present, ProtobufCBinaryData text);

// An event with a negative time is only counted.
static inline void hp_scan_add(struct hp_scan *scan, const struct hp_trace_event *event)
{
    scan->latest_ns = HP_MAX(scan->latest_ns, event->time_ns);
    if (event->time_ns < 0) {
        scan->untimed++;
    } else if (event->kind != HP_TRACE_OTHER && event->kind != HP_TRACE_COMPACT_WAKING) {
        hp_timeline_add(&scan->timeline, event);
    } else if (scan->mark_count++ < HP_EARLY_MARKS || event->time_ns < scan->last_kept_mark_ns) {
        hp_timeline_add(&scan->marks, event);
        scan->last_kept_mark_ns = HP_MAX(scan->last_kept_mark_ns, event->time_ns);
    } else {
        scan->last_mark_ns = HP_MAX(scan->last_mark_ns, event->time_ns);
    }
}

HP_MUST_USE struct hp_error *hp_scan_ftrace_bundle(struct hp_scan *scan, uint32_t sequence,
                                                   struct hp_cursor bytes);

// Fills in `event` if the text that a thread wrote to the trace tells a process.
void hp_scan_marker(struct hp_cursor text, uint32_t tid, struct hp_trace_event *event);

// Takes any other kind of content, and passes over those that have no bearing.
void hp_scan_content(struct hp_scan *scan, const struct hp_packet *packet,
                     const struct hp_field *content);

void hp_scan_deinit(struct hp_scan *scan);

#endif
