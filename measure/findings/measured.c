#include "measure/findings/measured.h"

enum {
    LEAST_EVENTS = 10
};

// Of the line's loads or branches, and of all the run's sampled instructions. A miss costs some
// hundreds of cycles and a misprediction fifteen, so each is then a few percent of the time.
static const double LEAST_RATE = 0.05, LEAST_MISS_SHARE = 0.0002, LEAST_MISPREDICT_SHARE = 0.002;

// Code without line numbers is told apart by address.
static struct hp_map_entry key_of(const struct hp_profile *profile, uint32_t location)
{
    const struct hp_frame *frame =
        &profile->frames.items[profile->locations.items[location].first_frame];
    return (struct hp_map_entry){hp_pair(frame->function, frame->line),
                                 .key_b = frame->line ? hp_string_id(frame->file) : location};
}

struct hp_measured hp_measured_of(const struct hp_run *run)
{
    struct hp_measured measured = {.profile = run->profile};
    HP_EACH (table, run->memory) {
        HP_EACH (row, table->rows) {
            struct hp_map_entry key = key_of(run->profile, row->location);
            size_t line =
                HP_FIND_OR_PUSH(&measured.index, key.key_a, key.key_b, measured.lines, {{0}});
            hp_memory_counts_add(&measured.lines.items[line], &row->counts);
            measured.ops += row->counts.of[HP_OPS];
        }
    }
    return measured;
}

void hp_measured_deinit(struct hp_measured *measured)
{
    free(measured->lines.items);
    hp_map_deinit(&measured->index);
}

static const uint64_t *counts_at(const struct hp_measured *measured, uint32_t location)
{
    static const struct hp_memory_counts none;
    if (!measured->lines.count)
        return none.of;
    struct hp_map_entry key = key_of(measured->profile, location);
    uint64_t known = hp_map_get(&measured->index, key.key_a, key.key_b);
    return known ? measured->lines.items[known - 1].of : none.of;
}

static bool matters(const struct hp_measured *measured, uint64_t events, uint64_t chances,
                    double least_share)
{
    return events >= LEAST_EVENTS && events >= LEAST_RATE * chances &&
           events >= least_share * measured->ops;
}

bool hp_measured_judge(const struct hp_measured *measured, uint32_t location,
                       struct hp_finding *finding)
{
    const uint64_t *of = counts_at(measured, location);
    uint64_t misses =
        of[HP_FROM_DRAM] + of[HP_FROM_REMOTE_DRAM] + of[HP_FROM_FAR_MEMORY] + of[HP_FROM_BEYOND_L3];
    if (matters(measured, misses, of[HP_LOADS], LEAST_MISS_SHARE)) {
        finding->kind = HP_FINDING_CACHE_MISS;
        finding->measured = of[HP_LOADS];
        finding->missed = misses;
        finding->mean_cycles = of[HP_LOAD_CYCLES] / HP_MAX(of[HP_TIMED_LOADS], 1);
        return true;
    }
    if (!matters(measured, of[HP_MISPREDICTS], of[HP_BRANCHES], LEAST_MISPREDICT_SHARE))
        return false;
    finding->kind = HP_FINDING_MISPREDICTION;
    finding->measured = of[HP_BRANCHES];
    finding->missed = of[HP_MISPREDICTS];
    return true;
}

bool hp_measured_knows_loads(const struct hp_measured *measured, uint32_t location)
{
    const uint64_t *of = counts_at(measured, location);
    return of[HP_LOADS] - of[HP_FROM_UNKNOWN] >= LEAST_EVENTS;
}
