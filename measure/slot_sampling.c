#include "measure/slot_sampling.h"

#include "base/text.h"
#include "measure/counting.h"
#include "tma/sampled.h"

enum {
    RATE_HZ = 2917, // of an event at its usual pace
    MOST_PACE = 3,  // times that
};

struct hp_error *hp_slot_sampling_init(struct hp_slot_sampling *sampling, const struct hp_cpu *cpu)
{
    const struct hp_tma_request request = {HP_TMA_SAMPLED_LEVEL, .beside_sampler = true,
                                           .sampled = true};
    HP_TRY(hp_tma_study_create(cpu, request, &sampling->study));
    sampling->events = hp_tma_study_events(sampling->study);
    unsigned rate_hz = hp_allowed_rate(RATE_HZ * MOST_PACE) / MOST_PACE;
    double cycles = hp_cycles_period(HP_MAX(rate_hz, 1));
    HP_EACH (event, sampling->events) {
        size_t index = event - sampling->events.items;
        struct perf_event_attr attr = event->attr;
        // All differ, so that no two events keep step with each other.
        attr.sample_period = (uint64_t)(cycles * event->pace * (1 + index / 307.0)) | 1;
        HP_PUSH(sampling->aids, {(char *)event->source.event, attr,
                                 .follows = index && event[-1].source.group == event->source.group,
                                 .is_aid = true});
    }
    return NULL;
}

void hp_slot_sampling_deinit(struct hp_slot_sampling *sampling)
{
    hp_tma_study_destroy(sampling->study);
    free(sampling->events.items);
    free(sampling->aids.items);
    free(sampling->hits.items);
    hp_map_deinit(&sampling->hit_index);
}

void hp_slot_sampling_add(struct hp_slot_sampling *sampling, uint32_t source, uint32_t tid,
                          uint32_t location)
{
    size_t hit = HP_FIND_OR_PUSH(&sampling->hit_index, source, hp_pair(tid, location),
                                 sampling->hits, {source, tid, .location = location});
    sampling->hits.items[hit].count++;
}

static double seconds_on(const struct hp_topdown *topdown, const char *pmu)
{
    HP_EACH (tree, topdown->trees)
        if (hp_equal(tree->pmu, pmu))
            return tree->core_seconds;
    return 0;
}

static void conclude_from_totals(struct hp_slot_sampling *sampling,
                                 const struct hp_sampler *sampler, uint32_t choice,
                                 struct hp_run *run)
{
    double cpu_seconds = hp_event_set_read(sampler->set, HP_ROLE_CLOCK, 0).count / 1e9;
    HP_EACH (group, *hp_tma_study_groups(sampling->study)) {
        group->wanted_seconds = cpu_seconds;
        for (size_t i = 0; i < group->count; i++) {
            struct hp_role_reading reading = hp_sampler_read(sampler, choice++);
            group->running_seconds = reading.running_ns / 1e9;
            group->values[i] = reading.count * cpu_seconds / group->running_seconds;
        }
    }
    hp_counting_conclude(sampling->study, run);
}

// An event's own total is shared among its samples, which makes up for those that were lost.
void hp_slot_sampling_finish(struct hp_slot_sampling *sampling, const struct hp_sampler *sampler,
                             struct hp_run *run)
{
    uint32_t choice = sampler->choices.count - sampling->aids.count;
    if (!run->topdown)
        conclude_from_totals(sampling, sampler, choice, run);
    struct hp_topdown *topdown = run->topdown;
    bool is_starved = false;
    HP_EACH (event, sampling->events) {
        struct hp_role_reading reading = hp_sampler_read(sampler, choice);
        double period = sampler->choices.items[choice].attr.sample_period,
               samples = sampler->counts.by_event[choice].samples +
                         sampler->counts.by_event[choice].idle_samples,
               seconds = reading.running_ns / 1e9, whole = seconds_on(topdown, event->source.pmu);
        struct hp_topdown_source source = event->source;
        source.pmu = hp_intern(&topdown->strings, source.pmu);
        source.model = hp_intern(&topdown->strings, source.model);
        source.event = hp_intern(&topdown->strings, source.event);
        if (seconds > 0 && whole > 0) {
            source.share = fmin(seconds / whole, 1);
            source.sample_rate = (samples > 0 ? reading.count / samples : period) / seconds;
            source.unplaced =
                fmax(1 - (samples + reading.lost) * period / fmax(reading.count, 1), 0);
        }
        is_starved |= whole > 0 && !reading.running_ns;
        HP_PUSH(topdown->sources, source);
        choice++;
    }
    topdown->hits = sampling->hits;
    sampling->hits = (hp_topdown_hits){0};
    if (is_starved)
        hp_fix(hp_warn(&run->notes, HP_NOTE_TOPDOWN_MISSING,
                       "Some of the events that are sampled never got a counter, so functions lack "
                       "their values."),
               "measure for longer, or stop other programs that use the counters");
}
