#include "tma/constraints.h"

enum {
    OTHER_USERS = 2,       // the watchdog and a sampler
    SAMPLER_COUNTERS = 0xf // the fewest that its event is likely to be confined to
};

#define GENERAL_COUNTERS 0xffffffffULL

static const unsigned register_count[HP_TMA_REGISTER_COUNT] = {
    [HP_TMA_OFFCORE_REGISTER] = 2,
    [HP_TMA_LATENCY_REGISTER] = 1,
    [HP_TMA_FRONTEND_REGISTER] = 1,
};

static bool is_slots(const struct hp_tma_event *event)
{
    return event->counters == HP_TMA_SLOTS_COUNTER && !event->flags;
}

static int rank_of(const struct hp_tma_event *event)
{
    return is_slots(event) ? 0 : event->flags & HP_TMA_FROM_METRICS ? 1 : 2;
}

bool hp_tma_line_up(const struct hp_tma_definitions *definitions, const struct hp_tma_set *events,
                    struct hp_tma_lineup *out)
{
    const struct hp_tma_event *all = definitions->events.items;
    bool needs_slots = false;
    for (unsigned i = 0; i < definitions->events.count; i++)
        needs_slots |= hp_tma_set_has(events, i) && all[i].flags & HP_TMA_FROM_METRICS;

    out->count = 0;
    for (int rank = 0; rank <= 2; rank++)
        for (unsigned i = 0; i < definitions->events.count; i++) {
            if (rank_of(&all[i]) != rank || !(hp_tma_set_has(events, i) || (!rank && needs_slots)))
                continue;
            if (out->count == HP_MOST_GROUP_EVENTS - OTHER_USERS)
                return false;
            out->events[out->count++] = i;
        }
    return true;
}

// Events share an extra register if they want the same value in it.
static bool registers_fit(const struct hp_tma_event *all, const struct hp_tma_lineup *lineup)
{
    unsigned used[HP_TMA_REGISTER_COUNT] = {0};
    for (size_t i = 0; i < lineup->count; i++) {
        const struct hp_tma_event *event = &all[lineup->events[i]];
        bool shared = !event->extra_register;
        for (size_t j = 0; j < i; j++)
            shared |= all[lineup->events[j]].extra_register == event->extra_register &&
                      all[lineup->events[j]].config1 == event->config1;
        if (!shared && ++used[event->extra_register] > register_count[event->extra_register])
            return false;
    }
    return true;
}

// Narrows each choice of counters to one, the kernel's way: the event with the fewest choices goes
// first, and takes a fixed counter if it can, else the lowest.
static bool assign_counters(uint64_t *choices, size_t count)
{
    uint64_t taken = 0;
    bool served[HP_MOST_GROUP_EVENTS] = {0};
    for (size_t turn = 0; turn < count; turn++) {
        size_t next = count;
        for (size_t i = 0; i < count; i++)
            if (!served[i] && (next == count || __builtin_popcountll(choices[i]) <
                                                    __builtin_popcountll(choices[next])))
                next = i;
        uint64_t spare = choices[next] & ~taken;
        if (!spare)
            return false;
        if (spare & ~GENERAL_COUNTERS)
            spare &= ~GENERAL_COUNTERS;
        choices[next] = spare & -spare;
        taken |= choices[next];
        served[next] = true;
    }
    return true;
}

static uint64_t fixed_cycles_counter(const struct hp_tma_definitions *definitions)
{
    HP_EACH (event, definitions->events)
        if (event->counters & HP_TMA_CYCLES_COUNTER)
            return HP_TMA_CYCLES_COUNTER;
    return 0;
}

bool hp_tma_group_fits(const struct hp_tma_limits *limits, const struct hp_tma_set *events)
{
    const struct hp_tma_definitions *definitions = limits->definitions;
    struct hp_tma_lineup lineup;
    if (!hp_tma_line_up(definitions, events, &lineup) ||
        !registers_fit(definitions->events.items, &lineup))
        return false;

    unsigned general_count =
        limits->smt ? definitions->counters_with_smt : definitions->counters_without_smt;
    uint64_t general = (1ULL << general_count) - 1, choices[HP_MOST_GROUP_EVENTS];
    size_t count = 0;
    if (limits->watchdog)
        choices[count++] = general | fixed_cycles_counter(definitions);
    if (limits->sampler)
        choices[count++] = general & SAMPLER_COUNTERS;
    size_t first_own = count;
    bool alone = false;
    for (size_t i = 0; i < lineup.count; i++) {
        const struct hp_tma_event *event = &definitions->events.items[lineup.events[i]];
        alone |= event->flags & HP_TMA_ALONE;
        if (!(event->flags & HP_TMA_FROM_METRICS))
            choices[count++] = event->counters & (general | ~GENERAL_COUNTERS);
    }
    if (!assign_counters(choices, count))
        return false;

    unsigned on_general = 0;
    for (size_t i = first_own; i < count; i++)
        on_general += (choices[i] & general) != 0;
    return !alone || on_general <= 1;
}
