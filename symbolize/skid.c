#include "symbolize/skid.h"

#include <linux/perf_event.h>

#include "base/cursor.h"

uint64_t hp_chain_start(const struct hp_sample_event *sample, uint64_t mark)
{
    struct hp_cursor chain = hp_cursor_over(sample->callchain, sample->callchain_length * 8);
    while (chain.left && hp_take_u64(&chain) != mark)
        continue;
    uint64_t address = hp_take_u64(&chain);
    return address < (uint64_t)PERF_CONTEXT_MAX ? address : 0;
}

// With a stack pointer of another moment, the unwinder reads a return address of another call, so
// the code must show that each could have been this one. A call through a pointer could go
// anywhere: it takes the interrupt as a witness that the function was running.
static size_t believed_frames(struct hp_sites *sites, const struct hp_code_site *const *frames,
                              size_t count, size_t first, enum hp_skid_start start)
{
    for (size_t i = 0; i <= first + 1 && i + 1 < count; i++) {
        enum hp_call_fit least = start == HP_START_NOTED && !i ? HP_CALL_DIRECT : HP_CALL_INDIRECT;
        if (hp_sites_call_fit(sites, frames[i + 1], frames[i]) < least)
            return i + 1;
    }
    return count;
}

struct hp_skid_fit hp_skid_fit(struct hp_sites *sites, const struct hp_code_site *noted,
                               const struct hp_code_site *const *frames, size_t count,
                               enum hp_skid_start start)
{
    for (size_t i = 0; i < HP_MIN(count, HP_MOST_SKIDDED_FRAMES); i++) {
        if (noted != frames[i] && !hp_sites_share_function(sites, noted, frames[i]))
            continue;
        size_t end =
            start == HP_START_SOUND ? count : believed_frames(sites, frames, count, i, start);
        return (struct hp_skid_fit){i, HP_MAX(i, end)};
    }
    return (struct hp_skid_fit){0};
}

static uint32_t function_at(const struct hp_profile *profile, uint32_t location)
{
    const struct hp_location *place = &profile->locations.items[location];
    return profile->frames.items[place->first_frame + place->frame_count - 1].function;
}

void hp_skid_settle_in_kernel(struct hp_profile *profile, uint32_t row)
{
    struct hp_sample *sample = &profile->samples.items[row];
    struct hp_stack_node leaf = profile->stacks.items[sample->stack];
    uint32_t node = leaf.parent;
    for (int i = 0; i < HP_MOST_SKIDDED_FRAMES && node >= HP_STACK_ROOTS; i++) {
        struct hp_stack_node frame = profile->stacks.items[node];
        if (function_at(profile, frame.location) == function_at(profile, leaf.location)) {
            sample->stack = hp_profile_add_stack(profile, frame.parent, leaf.location);
            return;
        }
        node = frame.parent;
    }
    sample->stack = hp_profile_add_stack(profile, HP_STACK_TRUNCATED, leaf.location);
    profile->events.items[sample->event].outrun_weight += sample->weight;
}
