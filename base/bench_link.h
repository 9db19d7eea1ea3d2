// What passes between hotprof and a benchmark program. The two may come from different releases,
// so nothing here changes, and messages only gain keys.
#ifndef HP_BASE_BENCH_LINK_H
#define HP_BASE_BENCH_LINK_H

#include <stdatomic.h>
#include <stdint.h>

// Names a socket to which the program writes JSON lines in place of its table: {"hello": true} at
// once, any number of {"progress": TEXT, "done": N, "total": N}, and last either {"results": ...}
// or {"error": TEXT, "hint": TEXT, "usage": BOOL}.
#define HP_BENCH_REPORT_FD "HOTPROF_BENCH_REPORT_FD"

// Names a file that holds a struct hp_loop_log, for the program to fill.
#define HP_BENCH_LOOP_LOG_FD "HOTPROF_BENCH_LOOP_LOG_FD"

enum {
    HP_LOOP_LOG_SPANS = 1 << 21
};

// A stretch of CLOCK_MONOTONIC for which a benchmark's timer ran.
struct hp_loop_span {
    _Atomic uint64_t start_ns, end_ns; // UINT64_MAX until they are known
    uint32_t pid;
    uint32_t benchmark; // its index in the results
};

// A ring of the latest spans, in order of time. One process writes at a time.
struct hp_loop_log {
    _Atomic uint64_t count;
    struct hp_loop_span spans[HP_LOOP_LOG_SPANS];
};

#endif
