#include "profile/waits.h"

#include "base/members.h"

const char *const hp_wait_kind_names[HP_WAIT_KIND_COUNT] = {
    "other", "lock", "condition", "sleep",  "pipe",       "socket",
    "disk",  "poll", "child",     "thread", "page_fault", "cpu"};
const char *const hp_wait_gap_names[HP_WAIT_GAP_COUNT] = {
    NULL, "too_short", "yama", "not_dumpable", "denied", "not_recorded"};

void hp_waits_destroy(struct hp_waits *waits)
{
    if (!waits)
        return;
    free(waits->causes.items);
    free(waits->samples.items);
    hp_moments_deinit(&waits->moments);
    free(waits);
}

const struct hp_wait_cause *hp_wait_cause_of(const struct hp_waits *waits,
                                             const struct hp_profile *profile, uint32_t stack)
{
    return hp_stack_is_wait(profile, stack)
               ? &waits->causes.items
                      [profile->locations.items[profile->stacks.items[stack].location].address]
               : NULL;
}

// In a stripped program, a function that has a name says more than the nameless one that it calls.
struct hp_own_call hp_own_call_of(const struct hp_profile *profile, uint32_t stack)
{
    HP_AUTO_VEC hp_index_vec frames = {0};
    hp_profile_expand(profile, stack, &frames);
    struct hp_own_call found = {HP_NO_FRAME, HP_NO_FRAME};
    uint32_t nearest = HP_NO_FRAME; // the caller of the innermost module, or else its own innermost
    uint32_t innermost_module = 0;
    HP_EACH (frame, frames) {
        uint32_t index = profile->frames.items[*frame].function;
        const struct hp_function *function = &profile->functions.items[index];
        enum hp_module_kind kind = profile->modules.items[function->module].kind;
        if (kind == HP_MODULE_KERNEL || kind == HP_MODULE_WAIT)
            continue;
        if (nearest == HP_NO_FRAME) {
            nearest = *frame;
            innermost_module = function->module;
        } else if (function->module != innermost_module && !function->unnamed &&
                   profile->functions.items[profile->frames.items[nearest].function].module ==
                       innermost_module) {
            nearest = *frame;
        }
        if (!hp_profile_is_own_code(profile, index))
            found.call = found.own == HP_NO_FRAME ? *frame : found.call;
        else if (!function->unnamed)
            return (struct hp_own_call){*frame, found.call};
        else if (found.own == HP_NO_FRAME)
            found.own = *frame;
    }
    return found.own == HP_NO_FRAME ? (struct hp_own_call){nearest, HP_NO_FRAME} : found;
}

bool hp_waits_are_sound(const struct hp_waits *waits, const struct hp_profile *profile)
{
    bool sound = waits->seconds_per_weight > 0 && waits->seconds_per_weight <= 1;
    HP_EACH (location, profile->locations)
        sound &= profile->modules.items[location->module].kind != HP_MODULE_WAIT ||
                 location->address < waits->causes.count;
    HP_EACH (cause, waits->causes)
        sound &= cause->holder < profile->stacks.count;
    HP_EACH (sample, waits->samples)
        sound &= sample->thread < profile->threads.count && sample->stack < profile->stacks.count &&
                 hp_stack_is_wait(profile, sample->stack);
    int64_t tick_ns = waits->moments.tick_ns;
    HP_EACH (moment, waits->moments.rows)
        sound &= moment->sample < waits->samples.count && tick_ns > 0 &&
                 (int64_t)moment->tick + moment->more_ticks < HP_LARGEST_WHOLE / tick_ns;
    return sound;
}
