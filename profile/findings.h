// Why a line is slow, with the figures that show it. A finding has no weight of its own: the rows
// of samples that it explains refer to it, so its share follows any selection.
#ifndef HP_PROFILE_FINDINGS_H
#define HP_PROFILE_FINDINGS_H

#include "base/members.h"

// The values of these three enumerations are stored.
enum hp_finding_kind {
    HP_FINDING_CACHE_MISS,
    HP_FINDING_FALSE_SHARING,
    HP_FINDING_TRUE_SHARING,
    HP_FINDING_ATOMIC,
    HP_FINDING_DIVISION,
    HP_FINDING_SPIN,
    HP_FINDING_ALLOCATION,
    HP_FINDING_PAGE_FAULTS,
    HP_FINDING_EXCEPTIONS,
    HP_FINDING_SMALL_IO,
    HP_FINDING_MISPREDICTION,
    HP_FINDING_KIND_COUNT
};

enum hp_access_pattern {
    HP_PATTERN_UNKNOWN,
    HP_PATTERN_CHAIN,  // each address comes from the load before
    HP_PATTERN_GATHER, // scattered, but independent
    HP_PATTERN_STREAM, // in steps
    HP_PATTERN_COUNT
};

enum hp_data_kind {
    HP_DATA_UNKNOWN,
    HP_DATA_VARIABLE,
    HP_DATA_STATIC, // of a module, with no symbol
    HP_DATA_HEAP,   // or other anonymous memory
    HP_DATA_STACK,
    HP_DATA_FILE,
    HP_DATA_KIND_COUNT
};

// Strings are interned in the run's. Those that are unknown or do not apply are NULL, and such
// figures 0.
struct hp_finding {
    enum hp_finding_kind kind;
    const char *function, *file; // the user's own line, if one is near
    uint32_t line;
    const char *callee; // the function of others that its heaviest row leads to
    uint64_t samples;

    // Of the sampled addresses; or for small I/O, of the sampled calls.
    uint64_t accesses, cache_lines, pages;
    uint64_t spread_bytes, cache_bytes, bytes_per_second;
    enum hp_access_pattern pattern;
    bool stores;
    enum hp_data_kind data_kind;
    const char *data;
    uint64_t call_bytes; // the median

    // Of the most contended cache line.
    uint64_t contended; // accesses next in time to another thread's, on all lines
    uint32_t threads, writers;
    int64_t line_offset; // where it starts in the variable, which may be before its start
    uint64_t written_offsets, read_offsets; // a bit for each byte at which an access starts

    // As IBS or PEBS measured them: loads and those from beyond L3, or branches and mispredicts.
    uint64_t measured, missed, mean_cycles;
};

typedef HP_VEC(struct hp_finding) hp_findings;

extern const char *const hp_finding_names[HP_FINDING_KIND_COUNT];

// Interns its strings, and adds it unless that line has one of its kind. Returns its index plus
// one.
uint32_t hp_findings_add(hp_findings *findings, struct hp_string_table *strings,
                         struct hp_finding finding);

#endif
