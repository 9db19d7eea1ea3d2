#include "measure/findings/findings.h"

#include "base/stats.h"
#include "base/text.h"
#include "measure/findings/sharing.h"
#include "measure/findings/suspects.h"
#include "profile/selection.h"
#include "symbolize/demangle.h"
#include "symbolize/origin.h"

enum {
    LEAST_SAMPLES = 15,
    ECHO_DIVISOR = 4,
    LEAST_ACCESSES = 8,
    LARGEST_SMALL_CALL_BYTES = 512,
};

static const double LEAST_SHARE = 0.03, MOST_CONTENDED_SHARE_OF_ATOMIC = 0.05;

struct trial {
    struct hp_run *run;
    struct hp_stalls *stalls;
    struct hp_measured measured;
    struct hp_sharing sharing;
    uint64_t cache_bytes;
    double *whole_weights, *sampled_weights; // by event
};

static void trial_deinit(struct trial *trial)
{
    hp_measured_deinit(&trial->measured);
    hp_sharing_deinit(&trial->sharing);
    free(trial->whole_weights);
    free(trial->sampled_weights);
}

static double share_of(const struct trial *trial, const struct hp_suspect *suspect)
{
    return suspect->weight / trial->whole_weights[suspect->event];
}

// Of a system call, an ordinary user sees only the return. So such time is weighed against what was
// seen.
static bool is_notable(const struct trial *trial, const struct hp_suspect *suspect)
{
    enum hp_finding_kind kind = suspect->finding.kind;
    bool is_call = suspect->is_service && (kind == HP_FINDING_SMALL_IO || kind == HP_FINDING_SPIN);
    const double *totals = is_call ? trial->sampled_weights : trial->whole_weights;
    return suspect->finding.samples >= LEAST_SAMPLES &&
           suspect->weight >= LEAST_SHARE * totals[suspect->event];
}

static void set_data(struct trial *trial, struct hp_data_place place, struct hp_finding *finding)
{
    finding->data_kind = place.kind;
    finding->data = place.kind == HP_DATA_VARIABLE
                        ? hp_demangle(&trial->run->strings, place.name).name
                        : place.name;
}

// By what most of the accesses touch, of those for which that is known.
static void name_data(struct trial *trial, const hp_access_list *accesses,
                      struct hp_finding *finding)
{
    HP_SCOPED(hp_map_deinit) struct hp_map counts = {0};
    struct hp_data_place commonest = {0};
    uint64_t most = 0, known = 0;
    HP_EACH (access, *accesses) {
        struct hp_data_place place = hp_stalls_name_data(trial->stalls, (*access)->data);
        uint64_t count =
            place.kind ? hp_weights_add(&counts, place.kind, (uintptr_t)place.name, 1) : 0;
        known += count > 0;
        commonest = count > most ? place : commonest;
        most = HP_MAX(most, count);
    }
    if (2 * most > known && 4 * known >= accesses->count)
        set_data(trial, commonest, finding);
}

static bool judge_sharing(struct trial *trial, struct hp_suspect *suspect)
{
    struct hp_finding *finding = &suspect->finding;
    const struct hp_access *busiest =
        hp_sharing_judge(&trial->sharing, &suspect->accesses, finding);
    if (!busiest)
        return false;
    struct hp_data_place place = {0};
    HP_EACH (access, suspect->accesses)
        if (!place.kind && (*access)->pid == busiest->pid && (*access)->address == busiest->address)
            place = hp_stalls_name_data(trial->stalls, (*access)->data);
    set_data(trial, place, finding);
    if (place.kind == HP_DATA_VARIABLE)
        finding->line_offset = place.offset - busiest->address % HP_CACHE_LINE_BYTES;
    return true;
}

static uint32_t location_of(const struct hp_profile *profile, uint32_t row)
{
    return profile->stacks.items[profile->samples.items[row].stack].location;
}

// A line may have several operands. Those whose own addresses are few take no part in its misses,
// nor do those that the processor saw hit.
static struct hp_suspect without_hits(const struct trial *trial, const struct hp_suspect *suspect)
{
    const struct hp_profile *profile = trial->run->profile;
    HP_SCOPED(hp_map_deinit) struct hp_map verdicts = {0};
    enum {
        HITS = 1,
        MAY_MISS
    };
    struct hp_suspect rest = {suspect->finding, .event = suspect->event};
    rest.finding.samples = 0;
    HP_EACH (row, suspect->rows) {
        uint32_t location = location_of(profile, *row);
        if (!hp_map_get(&verdicts, location, 0)) {
            HP_AUTO_VEC hp_access_list own = {0};
            HP_EACH (access, suspect->accesses)
                if ((*access)->location == location)
                    HP_PUSH(own, *access);
            struct hp_spread spread = hp_spread_of(&own);
            bool hits = hp_measured_knows_loads(&trial->measured, location) ||
                        (spread.accesses >= LEAST_ACCESSES && spread.bytes < trial->cache_bytes);
            hp_map_put(&verdicts, location, 0, hits ? HITS : MAY_MISS);
            for (size_t i = 0; !hits && i < own.count; i++)
                HP_PUSH(rest.accesses, own.items[i]);
        }
        if (hp_map_get(&verdicts, location, 0) == MAY_MISS) {
            HP_PUSH(rest.rows, *row);
            rest.weight += profile->samples.items[*row].weight;
            rest.finding.samples += profile->samples.items[*row].count;
        }
    }
    return rest;
}

static void set_spread(const struct hp_spread *spread, struct hp_finding *finding)
{
    finding->accesses = spread->accesses;
    finding->cache_lines = spread->cache_lines;
    finding->pages = spread->pages;
}

static bool judge_misses(struct trial *trial, struct hp_suspect *suspect)
{
    struct hp_suspect rest = without_hits(trial, suspect);
    struct hp_spread spread = hp_spread_of(&rest.accesses);
    struct hp_finding *finding = &rest.finding;
    bool misses = is_notable(trial, &rest) &&
                  hp_spread_shows_misses(&spread, finding->pattern, finding->stores,
                                         share_of(trial, &rest), trial->cache_bytes);
    if (misses) {
        finding->kind = HP_FINDING_CACHE_MISS;
        if (spread.drifts && finding->pattern != HP_PATTERN_CHAIN)
            finding->pattern = HP_PATTERN_STREAM;
        set_spread(&spread, finding);
        finding->spread_bytes = spread.bytes;
        finding->cache_bytes = trial->cache_bytes;
        finding->bytes_per_second = HP_MIN(spread.bytes_per_second, HP_LARGEST_WHOLE);
        name_data(trial, &rest.accesses, finding);
        struct hp_suspect whole = *suspect;
        *suspect = rest;
        rest = whole;
    }
    free(rest.rows.items);
    free(rest.accesses.items);
    return misses;
}

// That they share nothing is a claim too, and needs their addresses.
static bool judge_atomic(struct trial *trial, struct hp_suspect *suspect)
{
    struct hp_spread spread = hp_spread_of(&suspect->accesses);
    set_spread(&spread, &suspect->finding);
    name_data(trial, &suspect->accesses, &suspect->finding);
    return spread.accesses >= LEAST_ACCESSES &&
           suspect->finding.contended <= MOST_CONTENDED_SHARE_OF_ATOMIC * spread.accesses;
}

static bool judge_calls(struct hp_suspect *suspect)
{
    HP_AUTO_VEC HP_VEC(double) sizes = {0};
    HP_EACH (call, suspect->accesses)
        HP_PUSH(sizes, (*call)->bytes);
    if (sizes.count < LEAST_ACCESSES)
        return false;
    suspect->finding.accesses = sizes.count;
    suspect->finding.call_bytes = hp_median(sizes.items, sizes.count);
    return suspect->finding.call_bytes <= LARGEST_SMALL_CALL_BYTES;
}

static bool judge(struct trial *trial, struct hp_suspect *suspect)
{
    enum hp_finding_kind kind = suspect->finding.kind;
    if (suspect->finding.measured) {
        if (kind == HP_FINDING_CACHE_MISS)
            name_data(trial, &suspect->accesses, &suspect->finding);
        return true;
    }
    if (!is_notable(trial, suspect))
        return false;
    if (suspect->is_service || kind == HP_FINDING_SPIN)
        return kind != HP_FINDING_SMALL_IO || judge_calls(suspect);
    return judge_sharing(trial, suspect) || judge_misses(trial, suspect) ||
           kind == HP_FINDING_DIVISION ||
           (kind == HP_FINDING_ATOMIC && judge_atomic(trial, suspect));
}

// A second load from the lines that a heavier one waits for takes a few of its samples.
static uint32_t echoed_finding(const struct hp_run *run, const struct hp_finding *finding)
{
    HP_EACH (known, run->findings)
        if (finding->kind == HP_FINDING_CACHE_MISS && known->kind == finding->kind &&
            hp_equal(known->function, finding->function) &&
            known->data_kind == finding->data_kind &&
            known->samples > ECHO_DIVISOR * finding->samples &&
            known->spread_bytes < 2 * finding->spread_bytes &&
            finding->spread_bytes < 2 * known->spread_bytes)
            return known - run->findings.items + 1;
    return 0;
}

void hp_find_causes(struct hp_run *run, struct hp_stalls *stalls, const struct hp_origin *origin)
{
    struct hp_profile *profile = run->profile;
    if (stalls->no_decoder)
        hp_warn_of_error(&run->notes, HP_NOTE_NO_INSTRUCTIONS,
                         "Samples stay on the instruction after the slow one", stalls->no_decoder);
    bool knows_cpus = !origin;
    HP_EACH (access, stalls->accesses)
        knows_cpus |= access->cpu > 0;
    size_t events = profile->events.count;
    HP_SCOPED(trial_deinit)
    struct trial trial = {run,
                          stalls,
                          hp_measured_of(run),
                          hp_sharing_of(stalls, knows_cpus),
                          !origin || hp_origin_is_this_host(origin) ? hp_last_cache_bytes() : 0,
                          hp_alloc(events, sizeof(double)),
                          hp_alloc(events, sizeof(double))};
    for (uint32_t event = 0; event < events; event++)
        trial.whole_weights[event] = hp_profile_whole_weight(profile, event);
    HP_EACH (sample, profile->samples)
        trial.sampled_weights[sample->event] += sample->weight;

    HP_SCOPED(hp_suspects_deinit)
    hp_suspects suspects = hp_suspects_of(run, stalls, &trial.measured);
    HP_EACH (suspect, suspects) {
        if (!judge(&trial, suspect))
            continue;
        uint32_t finding = echoed_finding(run, &suspect->finding);
        if (!finding)
            finding = hp_findings_add(&run->findings, &run->strings, suspect->finding);
        HP_EACH (row, suspect->rows)
            profile->samples.items[*row].finding = finding;
    }
}
