#include "profile/merge.h"

#include "profile/own_code.h"

static uint32_t merge_module(struct hp_profile *into, struct hp_module module)
{
    module.name = hp_intern(&into->strings, module.name);
    module.path = hp_intern(&into->strings, module.path);
    module.build_id = hp_intern(&into->strings, module.build_id);
    module.evidence.debug_path = hp_intern(&into->strings, module.evidence.debug_path);
    // A JIT's addresses mean something else in each process, and those of waits in each run.
    HP_EACH (known, into->modules)
        if (known->path == module.path && known->build_id == module.build_id &&
            known->mtime_ns == module.mtime_ns && module.kind != HP_MODULE_JIT &&
            module.kind != HP_MODULE_WAIT)
            return known - into->modules.items;
    return HP_PUSH(into->modules, module);
}

static void append_frames(struct hp_profile *into, const struct hp_profile *from,
                          struct hp_location *location)
{
    const struct hp_frame *frames = from->frames.items + location->first_frame;
    location->first_frame = into->frames.count;
    for (uint32_t i = 0; i < location->frame_count; i++) {
        struct hp_function function = from->functions.items[frames[i].function];
        function.module = location->module;
        HP_PUSH(into->frames, {hp_intern(&into->strings, frames[i].file), frames[i].line,
                               hp_profile_add_function(into, function)});
    }
}

// Folded code has a location for each function that it ran as.
static uint64_t owner_key(struct hp_profile *into, uint32_t module, const struct hp_profile *of,
                          const struct hp_location *location)
{
    if (!location->frame_count)
        return module;
    const struct hp_frame *outermost =
        &of->frames.items[location->first_frame + location->frame_count - 1];
    const struct hp_function *function = &of->functions.items[outermost->function];
    return hp_pair(
        function->folded ? hp_string_id(hp_intern(&into->strings, function->name)) + 1 : 0, module);
}

// Returns the index in `into` of each location of `from`.
static uint32_t *merge_locations(struct hp_profile *into, const struct hp_profile *from,
                                 size_t first_cause)
{
    HP_AUTO_FREE uint32_t *modules = hp_alloc(from->modules.count, sizeof(*modules));
    for (size_t i = 0; i < from->modules.count; i++)
        modules[i] = merge_module(into, from->modules.items[i]);
    HP_SCOPED(hp_map_deinit) struct hp_map known = {0};
    for (size_t i = 0; i < into->locations.count; i++)
        hp_map_put(
            &known,
            owner_key(into, into->locations.items[i].module, into, &into->locations.items[i]),
            into->locations.items[i].address, i + 1);

    uint32_t *locations = hp_alloc(from->locations.count, sizeof(*locations));
    for (size_t i = 0; i < from->locations.count; i++) {
        struct hp_location location = from->locations.items[i];
        location.module = modules[location.module];
        location.address +=
            into->modules.items[location.module].kind == HP_MODULE_WAIT ? first_cause : 0;
        uint64_t found =
            hp_map_get(&known, owner_key(into, location.module, from, &location), location.address);
        if (!found)
            append_frames(into, from, &location);
        locations[i] = found ? found - 1 : HP_PUSH(into->locations, location);
    }
    return locations;
}

static void merge_totals(struct hp_profile *into, const struct hp_profile *from, uint32_t event)
{
    struct hp_event_totals *sum = &into->events.items[event];
    const struct hp_event_totals *more = &from->events.items[event];
    double ours = hp_profile_whole_weight(into, event),
           theirs = hp_profile_whole_weight(from, event);
    if (ours + theirs > 0)
        sum->seconds_per_weight =
            (ours * sum->seconds_per_weight + theirs * more->seconds_per_weight) / (ours + theirs);
    sum->lost_samples += more->lost_samples;
    sum->lost_weight += more->lost_weight;
    sum->kernel_unseen_weight += more->kernel_unseen_weight;
    sum->unsampled_weight += more->unsampled_weight;
    sum->too_deep_weight += more->too_deep_weight;
    sum->unwatched_weight += more->unwatched_weight;
    sum->throttled_weight += more->throttled_weight;
    sum->outrun_weight += more->outrun_weight;
    sum->squared_weights += more->squared_weights;
}

static void merge_waits(struct hp_run *run, const struct hp_waits *from, const uint32_t *stacks,
                        uint32_t first_thread)
{
    struct hp_waits *into = run->waits;
    HP_EACH (each, from->causes) {
        struct hp_wait_cause cause = *each;
        cause.object = hp_intern(&run->strings, cause.object);
        cause.outside_holder = hp_intern(&run->strings, cause.outside_holder);
        cause.holder = stacks[cause.holder];
        HP_PUSH(into->causes, cause);
    }
    HP_AUTO_FREE uint32_t *rows = hp_alloc(from->samples.count, sizeof(*rows));
    HP_EACH (sample, from->samples)
        rows[sample - from->samples.items] =
            HP_PUSH(into->samples, {.thread = first_thread + sample->thread,
                                    stacks[sample->stack],
                                    sample->count,
                                    sample->weight});
    hp_moments_merge(&into->moments, &from->moments, rows);
}

void hp_run_merge_samples(struct hp_run *run, const struct hp_run *next)
{
    struct hp_profile *into = run->profile;
    const struct hp_profile *from = next->profile;
    for (uint32_t event = 0; event < from->events.count; event++)
        merge_totals(into, from, event);
    HP_AUTO_FREE uint32_t *locations =
        merge_locations(into, from, run->waits ? run->waits->causes.count : 0);
    HP_AUTO_FREE uint32_t *stacks = hp_alloc(from->stacks.count, sizeof(*stacks));
    for (size_t i = 0; i < from->stacks.count; i++) {
        const struct hp_stack_node *node = &from->stacks.items[i];
        stacks[i] = i < HP_STACK_ROOTS ? i
                                       : hp_profile_add_stack(into, stacks[node->parent],
                                                              locations[node->location]);
    }
    hp_profile_mark_own(into);
    uint32_t first_thread = into->threads.count, first_life = into->processes.count;
    HP_EACH (each, from->processes) {
        struct hp_process_life life = *each;
        life.name = hp_intern(&into->strings, life.name);
        life.command = life.command ? hp_intern(&into->strings, life.command) : NULL;
        HP_PUSH(into->processes, life);
    }
    HP_EACH (thread, from->threads)
        HP_PUSH(into->threads, {thread->pid, thread->tid, hp_intern(&into->strings, thread->name),
                                hp_intern(&into->strings, thread->process_name),
                                thread->life ? first_life + thread->life : 0});
    HP_AUTO_FREE uint32_t *rows = hp_alloc(from->samples.count, sizeof(*rows));
    HP_EACH (sample, from->samples)
        rows[sample - from->samples.items] = hp_profile_add_sample(
            into, (struct hp_sample){sample->event, first_thread + sample->thread,
                                     stacks[sample->stack], sample->count, sample->weight,
                                     stacks[sample->fell_on], sample->finding});
    hp_moments_merge(&into->moments, &from->moments, rows);
    if (run->waits && next->waits)
        merge_waits(run, next->waits, stacks, first_thread);
}
