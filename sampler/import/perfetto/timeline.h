// A trace's events, gathered in file order and given back in time order. They are held packed,
// in less room than the file gave them. Zero is an empty timeline.
#ifndef HP_SAMPLER_IMPORT_PERFETTO_TIMELINE_H
#define HP_SAMPLER_IMPORT_PERFETTO_TIMELINE_H

#include "sampler/merge.h"

// What each kind holds besides its time. Names are string ids plus one, or 0 for none.
enum hp_trace_event_kind {
    HP_TRACE_OTHER,          // nothing: it only counts towards the trace's length
    HP_TRACE_COMPACT_WAKING, // likewise, once its CPU has switched
    HP_TRACE_SWITCH,         // id and name of the next thread; state, other, other_name of the last
    HP_TRACE_COMPACT_SWITCH, // the same without other and other_name
    HP_TRACE_FREQUENCY,      // id of a CPU; state in kHz
    HP_TRACE_WAKING,         // id, name
    HP_TRACE_RENAME,         // id, name
    HP_TRACE_NEW_THREAD,     // id, name; other is the creator
    HP_TRACE_NEW_PROCESS,    // the same
    HP_TRACE_END,            // id
    HP_TRACE_PROCESS_SEEN,   // id
    HP_TRACE_THREAD_SEEN,    // id, name if a process tree gives it; other is the pid
    HP_TRACE_PROCESS_LISTED, // id, name; other is the parent
    HP_TRACE_THREAD_TRACK,   // id, name; other is the pid; state is a number for the track, or 0
    HP_TRACE_PROCESS_TRACK,  // the same without other
    HP_TRACE_KIND_COUNT
};

enum {
    HP_TRACE_EVENT_WORDS = 5,
    HP_NOT_FTRACE = 0 // as a source; CPU n's ftrace buffer is n + 1
};

struct hp_trace_event {
    int64_t time_ns; // not negative
    uint32_t source;
    enum hp_trace_event_kind kind;
    union {
        struct {
            uint32_t id, name, state, other, other_name;
        };
        uint32_t words[HP_TRACE_EVENT_WORDS];
    };
};

struct hp_timeline {
    HP_VEC(uint8_t) bytes;
    hp_merge runs;   // stretches of `bytes` from one source and in time order
    int64_t last_ns; // of the event added last
    bool is_sorted;
};

void hp_timeline_add(struct hp_timeline *timeline, const struct hp_trace_event *event);

// Without this, events come back in any order, and faster. After it, none may be added.
void hp_timeline_sort(struct hp_timeline *timeline);

// Returns false at the end.
bool hp_timeline_take(struct hp_timeline *timeline, struct hp_trace_event *out);

void hp_timeline_deinit(struct hp_timeline *timeline);

#endif
