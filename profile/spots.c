#include "profile/spots.h"

enum grain {
    FILES,
    LINES,
    ADDRESSES
};

struct tally {
    const struct hp_profile *profile;
    const bool *functions;
    enum grain grain;
    hp_spots spots;
    struct hp_map index, last_sample, listed_locations;
};
static size_t spot_of(struct tally *tally, const struct hp_location *location,
                      const struct hp_frame *frame)
{
    bool by_address = tally->grain == ADDRESSES;
    uint32_t line = tally->grain == FILES ? 0 : frame->line;
    uint64_t where = by_address ? location->module : hp_string_id(frame->file);
    // Code without source has a spot for each module.
    uint64_t which = by_address     ? location->address
                     : *frame->file ? line
                                    : hp_pair(location->module, line);
    return HP_FIND_OR_PUSH(&tally->index, where, which, tally->spots,
                           {.file = frame->file,
                            .line = line,
                            .module = location->module,
                            .address = by_address ? location->address : 0});
}

static void list_location(struct tally *tally, size_t spot, uint32_t at)
{
    if (!hp_map_get(&tally->listed_locations, spot, at))
        HP_PUSH(tally->spots.items[spot].locations, at);
    hp_map_put(&tally->listed_locations, spot, at, true);
}

static void add_node(struct tally *tally, const struct hp_sample *sample, uint32_t stack)
{
    const struct hp_profile *profile = tally->profile;
    uint32_t at = profile->stacks.items[stack].location;
    const struct hp_location *location = &profile->locations.items[at];
    for (uint32_t i = 0; i < location->frame_count; i++) {
        const struct hp_frame *frame = &profile->frames.items[location->first_frame + i];
        if (tally->functions && !tally->functions[frame->function])
            continue;
        size_t index = spot_of(tally, location, frame);
        if (hp_map_get(&tally->last_sample, index, 0) == (uintptr_t)sample)
            continue;
        hp_map_put(&tally->last_sample, index, 0, (uintptr_t)sample);
        struct hp_spot *spot = &tally->spots.items[index];
        spot->total_weight += sample->weight;
        if (stack != sample->stack)
            continue;
        if (tally->grain == ADDRESSES || i == 0) {
            spot->self_samples += sample->count;
            spot->self_weight += sample->weight;
        }
        list_location(tally, index, at);
    }
}

// Events that are sampled beside the profile's fall on instructions that those never do.
static void add_unsampled(struct tally *tally, uint32_t at)
{
    const struct hp_location *location = &tally->profile->locations.items[at];
    for (uint32_t i = 0; i < location->frame_count; i++) {
        const struct hp_frame *frame = &tally->profile->frames.items[location->first_frame + i];
        if (tally->functions[frame->function])
            list_location(tally, spot_of(tally, location, frame), at);
    }
}

static hp_spots compute(const struct hp_selection *selection, const bool *functions,
                        enum grain grain)
{
    const struct hp_profile *profile = selection->profile;
    struct tally tally = {.profile = profile, .functions = functions, .grain = grain};
    HP_AUTO_FREE bool *through = functions ? hp_stacks_through(profile, functions) : NULL;
    HP_EACH (sample, selection->samples)
        for (uint32_t stack = sample->stack; through ? through[stack] : stack >= HP_STACK_ROOTS;
             stack = profile->stacks.items[stack].parent)
            add_node(&tally, sample, stack);
    const struct hp_memory_table *memory =
        hp_memory_table_of(&selection->run->memory, selection->choice.event);
    for (size_t i = 0; functions && memory && i < memory->rows.count; i++)
        add_unsampled(&tally, memory->rows.items[i].location);
    const struct hp_topdown *topdown = selection->run->topdown;
    for (size_t i = 0; functions && topdown && i < topdown->hits.count; i++)
        add_unsampled(&tally, topdown->hits.items[i].location);
    hp_map_deinit(&tally.index);
    hp_map_deinit(&tally.last_sample);
    hp_map_deinit(&tally.listed_locations);
    return tally.spots;
}

hp_spots hp_spots_by_line(const struct hp_selection *selection, const bool *functions)
{
    return compute(selection, functions, LINES);
}

hp_spots hp_spots_by_file(const struct hp_selection *selection, const bool *functions)
{
    return compute(selection, functions, FILES);
}

hp_spots hp_spots_by_address(const struct hp_selection *selection, const bool *functions)
{
    return compute(selection, functions, ADDRESSES);
}

void hp_spots_deinit(hp_spots *spots)
{
    HP_EACH (spot, *spots)
        free(spot->locations.items);
    free(spots->items);
}
