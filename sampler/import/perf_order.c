#include "sampler/import/perf_order.h"

// Past these, the older half is delivered without waiting for the end of the round.
enum {
    MOST_PENDING_RECORDS = 16 << 20,
    MOST_COPIED_BYTES = 1 << 30,
    PREFETCHED_RECORDS = 4,
    PREFETCHED_BYTES = 320, // a sample's fields and registers
};

struct hp_pending_record {
    uint64_t time_ns, sequence;
    const void *bytes;
    uint16_t size;
    bool is_copy;
};

static int earliest_first(const void *left, const void *right)
{
    const struct hp_pending_record *a = left, *b = right;
    return a->time_ns != b->time_ns ? HP_ORDER(a->time_ns, b->time_ns)
                                    : HP_ORDER(a->sequence, b->sequence);
}

static void release(struct hp_perf_order *order, const struct hp_pending_record *record)
{
    if (record->is_copy) {
        order->copied_bytes -= record->size;
        free((void *)record->bytes);
    }
}

static void prefetch(const struct hp_pending_record *record)
{
    const char *bytes = record->bytes;
    for (size_t at = 0; at < HP_MIN(record->size, PREFETCHED_BYTES); at += HP_CACHE_LINE_BYTES)
        hp_prefetch(bytes + at);
    hp_prefetch(bytes + record->size - 1);
}

static struct hp_error *deliver_until(struct hp_perf_order *order, uint64_t time_ns, size_t most)
{
    HP_SORT(order->pending, earliest_first);
    struct hp_error *error = NULL;
    size_t done = 0;
    while (!error && done < most && order->pending.items[done].time_ns <= time_ns) {
        if (done + PREFETCHED_RECORDS < order->pending.count)
            prefetch(&order->pending.items[done + PREFETCHED_RECORDS]);
        const struct hp_pending_record *record = &order->pending.items[done++];
        error = order->deliver(order->context, record->bytes, record->size);
        release(order, record);
    }
    order->pending.count -= done;
    for (size_t i = 0; done && i < order->pending.count; i++)
        order->pending.items[i] = order->pending.items[i + done];
    return error;
}

struct hp_error *hp_perf_order_add(struct hp_perf_order *order, uint64_t time_ns,
                                   const void *record, uint16_t size, bool copy)
{
    HP_PUSH(order->pending,
            {time_ns, order->count++, copy ? hp_memdup(record, size) : record, size, copy});
    order->copied_bytes += copy ? size : 0;
    order->newest_ns = HP_MAX(order->newest_ns, time_ns);
    bool is_full =
        order->pending.count >= MOST_PENDING_RECORDS || order->copied_bytes >= MOST_COPIED_BYTES;
    return is_full ? deliver_until(order, UINT64_MAX, order->pending.count / 2) : NULL;
}

struct hp_error *hp_perf_order_end_round(struct hp_perf_order *order)
{
    uint64_t until_ns = order->settled_ns;
    order->settled_ns = order->newest_ns;
    return deliver_until(order, until_ns, order->pending.count);
}

struct hp_error *hp_perf_order_finish(struct hp_perf_order *order)
{
    return deliver_until(order, UINT64_MAX, order->pending.count);
}

void hp_perf_order_deinit(struct hp_perf_order *order)
{
    HP_EACH (record, order->pending)
        release(order, record);
    free(order->pending.items);
}
