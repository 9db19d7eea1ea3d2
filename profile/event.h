// What happened in a target, whether it comes from a ring or from a file.
// Pointers in an event are borrowed: they last until the function that received it returns.
#ifndef HP_PROFILE_EVENT_H
#define HP_PROFILE_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "profile/wait_kind.h"

// DWARF's numbering for x86-64.
enum hp_register {
    HP_RAX,
    HP_RDX,
    HP_RCX,
    HP_RBX,
    HP_RSI,
    HP_RDI,
    HP_RBP,
    HP_RSP,
    HP_R8,
    HP_R9,
    HP_R10,
    HP_R11,
    HP_R12,
    HP_R13,
    HP_R14,
    HP_R15,
    HP_RIP,
    HP_REGISTER_COUNT,
};

struct hp_registers {
    uint64_t value[HP_REGISTER_COUNT];
    uint32_t known; // a bit per register
};

enum {
    HP_BUILD_ID_MAX = 20
};

struct hp_build_id {
    uint8_t size; // 0 if there is none
    uint8_t bytes[HP_BUILD_ID_MAX];
};

struct hp_sample_event {
    uint32_t event; // index into the profile's events
    bool in_kernel;
    bool in_guest; // of a virtual machine, whose addresses mean nothing here
    bool exact_ip; // `ip` has no skid
    // IBS or PEBS noted `ip`, also in the registers, some time before the stack was taken.
    bool is_precise;
    bool is_32_bit;
    bool is_kernel_only; // the task has no user side: it is the kernel's own, or is ending
    bool of_cpu;         // its period ran on across the threads of a CPU
    uint64_t ip;
    uint64_t period;
    struct hp_registers user; // none is known for kernel threads, or if they were not recorded
    const uint8_t *stack;     // the user stack, from the stack pointer up
    size_t stack_size;
    const void *callchain; // 64-bit addresses and PERF_CONTEXT_* marks, perhaps unaligned
    size_t callchain_length;
    const void *counters; // as PERF_SAMPLE_READ; only in files
    size_t counters_size;
    const void *raw;
    size_t raw_size;
    uint64_t data_address, data_source, latency; // as PERF_SAMPLE_ADDR, DATA_SRC and WEIGHT
};

// The kernel's own text has the path HP_KERNEL_PATH, then the name of the symbol whose address is
// `file_offset`.
#define HP_KERNEL_PATH "[kernel.kallsyms]"

struct hp_map_event {
    uint64_t start, length, file_offset;
    const char *path;
    bool in_kernel;
    bool executable;
    // The file is identified by its build id if that is given, else by its inode if that is.
    struct hp_build_id build_id;
    uint64_t device, inode, generation;
};

// What /proc showed of a blocked thread.
struct hp_polled_wait {
    uint64_t since_ns; // when the reading began; it holds if the thread did not run from then on
    bool is_update;    // of an earlier reading of this wait, and only of its owner
    enum hp_wait_kind kind;
    enum hp_wait_gap gap;
    bool awaits_work;
    bool is_futex; // its kind is a guess, which the names on its stack may better
    bool may_be_lock;
    uint64_t argument; // the first of the system call
    uint32_t owner;    // what may be the id of the thread that holds the lock, or 0
    char object[256], owner_name[64];
};

enum hp_event_type {
    HP_EVENT_OTHER,
    HP_EVENT_SAMPLE,
    HP_EVENT_MAP,
    HP_EVENT_NAME,
    HP_EVENT_FORK,
    HP_EVENT_EXIT,
    HP_EVENT_SWITCH,
    HP_EVENT_LOST,
    HP_EVENT_WAIT,     // `sample` has the stack of a thread that waits, or is leaving its CPU
    HP_EVENT_THROTTLE, // the kernel stops an event that samples too fast, or starts it again
};

enum hp_stream {
    HP_STREAM_SAMPLES,
    HP_STREAM_MAPPINGS,
    HP_STREAM_SWITCHES,
    HP_STREAM_WAITS,
    HP_STREAM_BELL,
    HP_STREAM_COUNT
};

struct hp_event {
    enum hp_event_type type;
    uint32_t pid, tid, cpu;
    uint64_t time_ns;                    // 0 for what was there before the recording began
    const struct hp_polled_wait *polled; // of a wait, unless it was sampled at a switch
    union {
        struct hp_sample_event sample;
        struct hp_map_event map;
        struct {
            const char *text;
            bool is_exec;
        } name;
        struct {
            uint32_t pid, tid;
        } parent; // of a fork
        struct {
            bool out, preempted;
            bool of_cpu; // from an event that watches a whole CPU
        } context_switch;
        struct {
            enum hp_stream stream;
            uint64_t count;
        } lost;
        struct {
            uint32_t event;
            uint64_t id, counter; // of the event as it was opened, and of the thread's copy
            bool ends;
        } throttle;
    };
};

// Where and when the events of a file happened.
struct hp_origin {
    const char *host, *kernel_release; // NULL if unknown
    int64_t ended_ns;                  // since the epoch; the recording was complete by then
};

// How soon a live target's samples must be read, since what explains them is changing.
enum hp_haste {
    HP_AT_LEISURE,
    HP_AT_EACH_PASS, // over the rings: code is named from a JIT's map
    HP_AT_ONCE,      // frames are read from the target's memory
};

// Receives events on one thread.
struct hp_event_sink {
    // Sees each mapping as early as possible and out of order, so that its file can be opened.
    void (*preview)(void *context, const struct hp_event *event);
    // Sees every event, in time order.
    void (*consume)(void *context, const struct hp_event *event);
    // Called when no more events are at hand for now.
    void (*pause)(void *context);
    void *context;
    // NULL, or told of events that will be consumed next, in this order and perhaps among switches.
    // They last until it is called again, and it is called with none before a pause.
    void (*expect)(void *context, struct hp_event *const *events, size_t count);
};

#endif
