// Puts the records of a perf.data file in time order. perf copies its rings in rounds, and no
// record is older than the newest of the round before the last.
#ifndef HP_SAMPLER_IMPORT_PERF_ORDER_H
#define HP_SAMPLER_IMPORT_PERF_ORDER_H

#include "base/error.h"
#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

// Set the first two members and zero the rest.
struct hp_perf_order {
    struct hp_error *(*deliver)(void *context, const void *record, size_t size);
    void *context;
    HP_VEC(struct hp_pending_record) pending;
    size_t copied_bytes;
    uint64_t count, newest_ns, settled_ns;
};

// `record` must last until it is delivered, unless `copy`.
HP_MUST_USE struct hp_error *hp_perf_order_add(struct hp_perf_order *order, uint64_t time_ns,
                                               const void *record, uint16_t size, bool copy);
HP_MUST_USE struct hp_error *hp_perf_order_end_round(struct hp_perf_order *order);
HP_MUST_USE struct hp_error *hp_perf_order_finish(struct hp_perf_order *order);
void hp_perf_order_deinit(struct hp_perf_order *order);

#endif
