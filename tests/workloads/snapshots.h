#ifndef HP_TESTS_WORKLOADS_SNAPSHOTS_H
#define HP_TESTS_WORKLOADS_SNAPSHOTS_H

#include <stdint.h>

enum {
    SNAPSHOT_COUNT = 7,
    SNAPSHOT_BYTES = 1536
};

struct snapshot {
    uint64_t ip, sp, bp;
    uint64_t address; // of the memory, which is the same stretch of the stack in all
    uint8_t memory[SNAPSHOT_BYTES];
};

#endif
