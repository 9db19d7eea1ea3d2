#include "sampler/import/perfetto/clocks.h"

#include "profile/utilisation.h"

enum {
    MOST_CLOCKS_IN_SNAPSHOT = 16,
    LAST_BUILTIN_CLOCK = 10
};

static hp_ranges *find_link(const struct hp_clocks *clocks, uint64_t from, uint64_t to)
{
    uint64_t found = hp_map_get(&clocks->link_by_clocks, from, to);
    return found ? &clocks->links.items[found - 1] : NULL;
}

void hp_clocks_link(struct hp_clocks *clocks, uint64_t from, uint64_t from_ns, uint64_t to,
                    uint64_t to_ns)
{
    hp_ranges *link = find_link(clocks, from, to);
    if (!link) {
        hp_map_put(&clocks->link_by_clocks, from, to, HP_PUSH(clocks->links, {0}) + 1);
        link = &clocks->links.items[clocks->links.count - 1];
    }
    // A clock that went backwards cannot be searched, so such a reading is left out.
    if (!link->count || link->items[link->count - 1].start < from_ns)
        HP_PUSH(*link, {.start = from_ns, .value = to_ns});
}

static uint64_t nanoseconds(const Pf__ClockSnapshot__Clock *clock)
{
    return clock->timestamp * HP_MAX(clock->unit_multiplier_ns, 1);
}

static void set_encoding(struct hp_clocks *clocks, uint64_t key,
                         const Pf__ClockSnapshot__Clock *clock)
{
    if (!clock->is_incremental && clock->unit_multiplier_ns <= 1)
        return;
    uint64_t index = HP_FIND_OR_PUSH(&clocks->encoding_by_clock, key, 0, clocks->encodings, {0});
    clocks->encodings.items[index] = (struct hp_clock_encoding){
        HP_MAX(clock->unit_multiplier_ns, 1), nanoseconds(clock), clock->is_incremental};
}

void hp_clocks_add_snapshot(struct hp_clocks *clocks, const Pf__ClockSnapshot *snapshot,
                            uint32_t sequence)
{
    if (snapshot->primary_trace_clock && !clocks->primary_is_fixed)
        clocks->primary = snapshot->primary_trace_clock;
    size_t count = HP_MIN(snapshot->n_clocks, MOST_CLOCKS_IN_SNAPSHOT);
    for (size_t i = 0; i < count; i++) {
        const Pf__ClockSnapshot__Clock *from = snapshot->clocks[i];
        uint64_t key = hp_clock_key(from->clock_id, sequence);
        set_encoding(clocks, key, from);
        for (size_t j = 0; j < count; j++) {
            const Pf__ClockSnapshot__Clock *to = snapshot->clocks[j];
            if (i != j && (to->clock_id <= LAST_BUILTIN_CLOCK || to->clock_id == clocks->primary))
                hp_clocks_link(clocks, key, nanoseconds(from), to->clock_id, nanoseconds(to));
        }
    }
}

static uint64_t follow(const hp_ranges *link, uint64_t time_ns)
{
    const struct hp_range *snapshot = hp_ranges_floor(link, time_ns);
    snapshot = snapshot ? snapshot : link->items;
    return time_ns - snapshot->start + snapshot->value;
}

// Directly, or by way of one built-in clock.
static uint64_t to_primary(const struct hp_clocks *clocks, uint64_t clock, uint64_t time_ns)
{
    uint64_t primary = hp_clocks_primary(clocks);
    if (clock == primary)
        return time_ns;
    const hp_ranges *first = find_link(clocks, clock, primary), *second;
    if (first)
        return follow(first, time_ns);
    for (uint64_t between = 1; between <= LAST_BUILTIN_CLOCK; between++)
        if ((first = find_link(clocks, clock, between)) &&
            (second = find_link(clocks, between, primary)))
            return follow(second, follow(first, time_ns));
    return UINT64_MAX;
}

int64_t hp_clocks_convert(struct hp_clocks *clocks, uint64_t clock, uint64_t timestamp)
{
    uint64_t found = hp_map_get(&clocks->encoding_by_clock, clock, 0);
    if (found) {
        struct hp_clock_encoding *encoding = &clocks->encodings.items[found - 1];
        timestamp *= encoding->unit_ns;
        if (encoding->is_incremental)
            timestamp = encoding->last_ns += timestamp;
    }
    uint64_t time_ns = to_primary(clocks, clock, timestamp);
    return time_ns < HP_LATEST_TIME_NS ? (int64_t)time_ns : -1;
}

void hp_clocks_deinit(struct hp_clocks *clocks)
{
    HP_EACH (link, clocks->links)
        free(link->items);
    free(clocks->links.items);
    free(clocks->encodings.items);
    hp_map_deinit(&clocks->link_by_clocks);
    hp_map_deinit(&clocks->encoding_by_clock);
}
