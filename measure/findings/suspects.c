#include "measure/findings/suspects.h"

#include "measure/findings/services.h"

enum {
    // An instruction further than this from the user's code is reported where it is.
    MOST_CALLS_TO_OWN_CODE = 4
};

struct grouping {
    const struct hp_profile *profile;
    bool *is_own; // by function
    hp_suspects suspects;
    struct hp_map index;
};

struct place {
    const struct hp_frame *frame, *callee;
};

static const struct hp_frame *innermost(const struct hp_profile *profile, uint32_t location)
{
    return &profile->frames.items[profile->locations.items[location].first_frame];
}

// The first frame of the user's own from `node` outwards, within so many calls. Without a line it
// says little, and only counts where the search starts. Else the innermost frame.
static struct place own_place(const struct grouping *grouping, struct hp_stack_node node,
                              size_t most_calls, const struct hp_frame *callee)
{
    const struct hp_profile *profile = grouping->profile;
    struct place otherwise = {innermost(profile, node.location), callee};
    for (size_t calls = 0;; calls++, node = profile->stacks.items[node.parent]) {
        const struct hp_location *location = &profile->locations.items[node.location];
        for (uint32_t i = 0; i < location->frame_count; i++) {
            const struct hp_frame *frame = &profile->frames.items[location->first_frame + i];
            if (grouping->is_own[frame->function])
                return frame->line || !calls ? (struct place){frame, callee} : otherwise;
            callee = frame;
        }
        if (calls == most_calls || node.parent < HP_STACK_ROOTS)
            return otherwise;
    }
}

static struct place place_of_service(const struct grouping *grouping, struct hp_stack_node entry,
                                     enum hp_finding_kind kind)
{
    const struct hp_profile *profile = grouping->profile;
    if (entry.parent < HP_STACK_ROOTS)
        return (struct place){0};
    // A fault is no call.
    const struct hp_frame *callee =
        kind == HP_FINDING_PAGE_FAULTS
            ? NULL
            : hp_outermost_frame(profile, &profile->locations.items[entry.location]);
    return own_place(grouping, profile->stacks.items[entry.parent], SIZE_MAX, callee);
}

static bool suspect_instruction(const struct hp_culprit *culprit, struct hp_finding *finding)
{
    finding->kind = culprit->class == HP_OP_PAUSES || culprit->pause ? HP_FINDING_SPIN
                    : culprit->class == HP_OP_DIVIDES                ? HP_FINDING_DIVISION
                    : culprit->locked                                ? HP_FINDING_ATOMIC
                                                                     : HP_FINDING_CACHE_MISS;
    if (finding->kind == HP_FINDING_SPIN)
        return true;
    finding->pattern = culprit->loop.pattern;
    finding->stores = culprit->stores && !culprit->loads;
    return finding->kind != HP_FINDING_CACHE_MISS || culprit->loads || culprit->stores;
}

// Returns the suspect's index.
static size_t add_row(struct grouping *grouping, uint32_t row, struct place place,
                      struct hp_suspect like)
{
    const struct hp_profile *profile = grouping->profile;
    const struct hp_sample *sample = &profile->samples.items[row];
    const struct hp_frame *frame = place.frame;
    like.event = sample->event;
    like.finding.function = profile->functions.items[frame->function].name;
    like.finding.file = frame->line ? frame->file : NULL;
    like.finding.line = frame->line;
    uint32_t what = sample->event << 16 | like.finding.kind << 8 | like.finding.pattern << 3 |
                    like.finding.stores << 2 | like.is_service << 1 | (like.finding.measured > 0);
    size_t index =
        HP_FIND_OR_PUSH(&grouping->index, hp_pair(frame->function, frame->line),
                        hp_pair(hp_string_id(frame->file), what), grouping->suspects, like);
    struct hp_suspect *suspect = &grouping->suspects.items[index];
    HP_PUSH(suspect->rows, row);
    suspect->weight += sample->weight;
    suspect->finding.samples += sample->count;
    if (sample->weight > suspect->heaviest_row_weight) {
        suspect->heaviest_row_weight = sample->weight;
        like.finding.samples = suspect->finding.samples;
        like.finding.callee =
            place.callee ? profile->functions.items[place.callee->function].name : NULL;
        suspect->finding = like.finding;
    }
    return index;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct hp_suspect *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight)
                                  : HP_ORDER(a->rows.items[0], b->rows.items[0]);
}

hp_suspects hp_suspects_of(const struct hp_run *run, const struct hp_stalls *stalls,
                           const struct hp_measured *measured)
{
    const struct hp_profile *profile = run->profile;
    HP_AUTO_FREE bool *is_own = hp_alloc(profile->functions.count, sizeof(*is_own));
    for (uint32_t i = 0; i < profile->functions.count; i++)
        is_own[i] = hp_profile_is_own_code(profile, i);
    struct grouping grouping = {profile, .is_own = is_own};
    HP_SCOPED(hp_services_deinit) struct hp_services services = hp_services_of(profile);
    HP_AUTO_FREE size_t *of_row = hp_alloc(profile->samples.count, sizeof(*of_row)); // plus one
    HP_SCOPED(hp_map_deinit) struct hp_map of_location = {0};

    for (uint32_t row = 0; row < profile->samples.count; row++) {
        const struct hp_sample *sample = &profile->samples.items[row];
        const struct hp_culprit *culprit = hp_stalls_culprit(stalls, row);
        uint32_t entry = services.entries[sample->stack];
        uint32_t location = profile->stacks.items[sample->stack].location;
        bool is_time = profile->events.items[sample->event].is_cpu_time;
        if (!is_time && !hp_memory_table_of(&run->memory, sample->event))
            continue;
        struct hp_suspect like = {.is_service = is_time && entry};
        struct place place = {0};
        if (like.is_service) {
            like.finding.kind = services.kinds[profile->stacks.items[entry].location];
            place = place_of_service(&grouping, profile->stacks.items[entry], like.finding.kind);
        } else if (hp_measured_judge(measured, location, &like.finding) ||
                   (is_time && culprit && suspect_instruction(culprit, &like.finding))) {
            struct hp_stack_node node = profile->stacks.items[sample->stack];
            if (like.finding.kind == HP_FINDING_SPIN && culprit && culprit->pause)
                node.location = culprit->pause - 1;
            place = own_place(&grouping, node, MOST_CALLS_TO_OWN_CODE, NULL);
        }
        if (!place.frame)
            continue;
        of_row[row] = add_row(&grouping, row, place, like) + 1;
        uint64_t rival = hp_map_get(&of_location, location, 0);
        if (!rival || grouping.suspects.items[rival - 1].weight <
                          grouping.suspects.items[of_row[row] - 1].weight)
            hp_map_put(&of_location, location, 0, of_row[row]);
    }
    HP_EACH (access, stalls->accesses) {
        size_t known = access->kind == HP_ACCESS_COMING
                           ? hp_map_get(&of_location, access->location, 0)
                           : of_row[access->row];
        struct hp_suspect *suspect = known ? &grouping.suspects.items[known - 1] : NULL;
        if (suspect && suspect->is_service == (access->kind == HP_ACCESS_CALL))
            HP_PUSH(suspect->accesses, access);
    }
    hp_map_deinit(&grouping.index);
    HP_SORT(grouping.suspects, heaviest_first);
    return grouping.suspects;
}

void hp_suspects_deinit(hp_suspects *suspects)
{
    HP_EACH (suspect, *suspects) {
        free(suspect->rows.items);
        free(suspect->accesses.items);
    }
    free(suspects->items);
}
