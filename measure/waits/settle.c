#include "measure/waits/settle.h"

#include "base/text.h"
#include "measure/waits/kinds.h"

struct settling {
    const struct hp_sightings *sightings;
    struct hp_run *run;
    uint32_t module;
    uint32_t *stacks;        // by sighting, or 0 until it is needed
    struct hp_map polled;    // by user stack and argument: a sighting plus one
    struct hp_map locations; // by cause
};

static uint32_t user_stack(const struct hp_profile *profile, uint32_t stack)
{
    while (stack >= HP_STACK_ROOTS &&
           profile->modules
                   .items[profile->locations.items[profile->stacks.items[stack].location].module]
                   .kind == HP_MODULE_KERNEL)
        stack = profile->stacks.items[stack].parent;
    return stack;
}

// Where one place waited on several things under one descriptor, none of them can be lent.
static void index_polled(struct settling *settling)
{
    const struct hp_sighting *all = settling->sightings->all.items;
    HP_EACH (sighting, settling->sightings->all) {
        if (!sighting->is_polled || !sighting->stack || sighting->kind == HP_WAIT_CPU)
            continue;
        uint32_t stack = user_stack(settling->run->profile, sighting->stack);
        uint64_t known = hp_map_get(&settling->polled, stack, sighting->argument);
        bool varies = known && (known >> 32 || all[(uint32_t)known - 1].object != sighting->object);
        hp_map_put(&settling->polled, stack, sighting->argument,
                   hp_pair(varies, sighting - all + 1));
    }
}

// A sample of a switch tells no more than a stack, so it borrows from a poll of the same call.
static struct hp_sighting complete(const struct settling *settling, struct hp_sighting sighting)
{
    const struct hp_profile *profile = settling->run->profile;
    if (!sighting.is_polled || (sighting.kind == HP_WAIT_OTHER && !sighting.object)) {
        bool is_futex;
        sighting.kind = hp_wait_kind_by_call(profile, sighting.stack, &is_futex);
        sighting.is_futex = is_futex;
        sighting.object = is_futex && !sighting.is_polled ? sighting.argument : 0;
        uint64_t known =
            hp_map_get(&settling->polled, user_stack(profile, sighting.stack), sighting.argument);
        const struct hp_sighting *twin =
            known ? &settling->sightings->all.items[(uint32_t)known - 1] : NULL;
        if (twin && (twin->kind || twin->object) && sighting.kind != HP_WAIT_PAGE_FAULT) {
            sighting.kind = twin->kind;
            sighting.is_futex = twin->is_futex;
            sighting.awaits_work = twin->awaits_work;
            sighting.object = known >> 32 ? 0 : twin->object;
        }
    }
    enum hp_wait_kind kind =
        hp_wait_kind_by_purpose(profile, sighting.stack, sighting.kind, sighting.is_futex);
    // The descriptors of a poll that serves a lock, and the word of a join, are not what it waits
    // for.
    if (kind == HP_WAIT_THREAD || (kind != sighting.kind && !sighting.is_futex))
        sighting.object = sighting.awaits_work = 0;
    if (kind != HP_WAIT_LOCK)
        sighting.holder = 0;
    sighting.holder_inferred &= sighting.holder != 0;
    sighting.kind = kind;
    return sighting;
}

static char *name_of(const struct hp_wait_cause *cause)
{
    if (cause->kind == HP_WAIT_CPU)
        return hp_strdup("[waiting for a CPU]");
    if (cause->gap && cause->kind == HP_WAIT_OTHER)
        return hp_strdup("[wait without a stack]");
    // Addresses and inodes differ from run to run, and would scatter one place's time.
    bool is_lasting =
        *cause->object && !hp_starts_with(cause->object, "0x") && !strstr(cause->object, ":[");
    return hp_format("[%s%s%s]", cause->kind ? hp_wait_kind_names[cause->kind] : "wait",
                     is_lasting ? " " : "", is_lasting ? cause->object : "");
}

static uint32_t location_of(struct settling *settling, struct hp_wait_cause cause)
{
    struct hp_profile *profile = settling->run->profile;
    uint64_t texts = hp_pair(hp_string_id(cause.object), hp_string_id(cause.outside_holder)),
             rest = hp_pair(cause.holder, cause.kind << 8 | cause.gap << 2 |
                                              cause.awaits_work << 1 | cause.holder_inferred);
    uint64_t known = hp_map_get(&settling->locations, texts, rest);
    if (known)
        return known - 1;
    HP_AUTO_FREE char *name = name_of(&cause);
    uint32_t function = hp_profile_add_function(
        profile, (struct hp_function){.name = name, .module = settling->module});
    uint32_t frame =
        HP_PUSH(profile->frames, {.file = hp_intern(&profile->strings, ""), .function = function});
    uint64_t address = HP_PUSH(settling->run->waits->causes, cause);
    uint32_t location =
        HP_PUSH(profile->locations, {settling->module, address, frame, .frame_count = 1});
    hp_map_put(&settling->locations, texts, rest, location + 1);
    return location;
}

// A holder has no holder of its own, so this goes one deep.
static uint32_t stack_of(struct settling *settling, uint32_t index)
{
    const struct hp_sighting *seen = &settling->sightings->all.items[index];
    if (seen->is_running)
        return seen->stack;
    if (settling->stacks[index])
        return settling->stacks[index];
    struct hp_sighting sighting = complete(settling, *seen);
    const char *const *texts = settling->sightings->texts.by_id.items;
    struct hp_string_table *strings = &settling->run->strings;
    struct hp_wait_cause cause = {sighting.kind,
                                  sighting.gap,
                                  hp_intern(strings, texts[sighting.object]),
                                  sighting.awaits_work,
                                  sighting.holder ? stack_of(settling, sighting.holder - 1) : 0,
                                  sighting.holder_inferred,
                                  hp_intern(strings, texts[sighting.outside_holder])};
    return settling->stacks[index] = hp_profile_add_stack(settling->run->profile, sighting.stack,
                                                          location_of(settling, cause));
}

void hp_waits_settle(const struct hp_sightings *sightings, struct hp_run *run)
{
    struct hp_profile *profile = run->profile;
    struct hp_waits *waits = run->waits = HP_NEW(struct hp_waits);
    waits->seconds_per_weight = 1e-9;
    const char *name = hp_intern(&profile->strings, "[waiting]");
    HP_AUTO_FREE uint32_t *stacks = hp_alloc(sightings->all.count, sizeof(*stacks)),
                          *rows = hp_alloc(sightings->rows.count, sizeof(*rows));
    struct settling settling = {
        sightings, run,
        HP_PUSH(profile->modules,
                {name, name, hp_intern(&profile->strings, ""), .kind = HP_MODULE_WAIT}),
        .stacks = stacks};
    index_polled(&settling);
    HP_SCOPED(hp_map_deinit) struct hp_map known = {0};
    HP_EACH (row, sightings->rows) {
        if (!row->weight)
            continue;
        uint32_t stack = stack_of(&settling, row->stack);
        uint32_t index = rows[row - sightings->rows.items] = HP_FIND_OR_PUSH(
            &known, row->thread, stack, waits->samples, {.thread = row->thread, .stack = stack});
        waits->samples.items[index].count += row->count;
        waits->samples.items[index].weight += row->weight;
    }
    hp_moments_merge(&waits->moments, &sightings->moments, rows);
    hp_map_deinit(&settling.polled);
    hp_map_deinit(&settling.locations);
}
