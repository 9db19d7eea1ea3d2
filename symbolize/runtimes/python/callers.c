#include "symbolize/runtimes/python/callers.h"

enum {
    MOST_CALLERS = 12, // that are remembered of one code
    LONGEST_SEARCH_STEPS = 256,
    LONGEST_RUN = 2048,
    // A caller that was not seen in this round is sure only if it has been seen this often, and no
    // caller is sure if it changed in more than one of this many sightings.
    SURE_SIGHTINGS = 3,
    SIGHTINGS_PER_CHANGE = 20,
};

struct hp_python_sighting {
    struct hp_python_code *code;
    uint64_t address;
    uint32_t caller; // a sighting plus one, or 0 if C called it
    uint32_t caller_line;
    uint64_t seen, changes, round;
};

struct hp_python_calls {
    uint32_t count;
    uint32_t sightings[MOST_CALLERS]; // one for each calling code, the latest first
};

struct search {
    const struct hp_python_callers *callers;
    struct hp_python_codes *codes;
    uint64_t
        base; // where the first frame above the outer call of the loop lies; 0 if that is unknown
    hp_python_frames *frames;
    int steps;
};

void hp_python_callers_deinit(struct hp_python_callers *callers)
{
    free(callers->sightings.items);
    free(callers->by_code.items);
    hp_map_deinit(&callers->by_frame);
    hp_map_deinit(&callers->by_end);
    *callers = (struct hp_python_callers){0};
}

static const struct hp_python_sighting *numbered(const struct hp_python_callers *callers,
                                                 uint64_t number)
{
    return number ? &callers->sightings.items[number - 1] : NULL;
}

static const struct hp_python_code *calling_code(const struct hp_python_callers *callers,
                                                 uint32_t number)
{
    const struct hp_python_sighting *caller = numbered(callers, numbered(callers, number)->caller);
    return caller ? caller->code : NULL;
}

static void note_call(struct hp_python_callers *callers, uint32_t number)
{
    uint32_t id = numbered(callers, number)->code->id, i = 0;
    HP_FILL_UP(callers->by_code, id + 1);
    struct hp_python_calls *calls = &callers->by_code.items[id];
    while (i < calls->count &&
           calling_code(callers, calls->sightings[i]) != calling_code(callers, number))
        i++;
    calls->count += i == calls->count && i < MOST_CALLERS;
    memmove(calls->sightings + 1, calls->sightings,
            HP_MIN(i, MOST_CALLERS - 1) * sizeof(*calls->sightings));
    calls->sightings[0] = number;
}

void hp_python_callers_learn(struct hp_python_callers *callers, const hp_python_frames *frames,
                             uint64_t round)
{
    uint32_t caller = 0, caller_line = 0;
    HP_EACH (frame, *frames) {
        uint32_t number =
            HP_FIND_OR_PUSH(&callers->by_frame, frame->address, frame->code->id, callers->sightings,
                            {frame->code, .address = frame->address}) +
            1;
        struct hp_python_sighting *sighting = &callers->sightings.items[number - 1];
        caller = frame->is_entry ? 0 : caller;
        const struct hp_python_code *before = calling_code(callers, number);
        sighting->caller = caller;
        sighting->changes += sighting->seen && before != calling_code(callers, number);
        sighting->caller_line = caller_line;
        sighting->seen++;
        sighting->round = round;
        note_call(callers, number);
        if (frame->code->frame_bytes)
            hp_map_put(&callers->by_end, frame->address + frame->code->frame_bytes, 0, number);
        caller = number;
        caller_line = frame->line;
    }
}

bool hp_python_callers_know(const struct hp_python_callers *callers, uint64_t address,
                            const struct hp_python_code *code)
{
    return hp_map_get(&callers->by_frame, address, code->id);
}

static void push(struct search *search, const struct hp_python_sighting *caller, uint32_t line,
                 bool is_inferred)
{
    HP_PUSH(*search->frames, {caller->address, caller->code, line, .is_inferred = is_inferred});
}

// Only generators can lie between C and the frame at the base.
static bool is_below_base(const struct search *search, uint64_t address,
                          const struct hp_python_sighting *caller)
{
    return address == search->base && caller->code->frame_bytes;
}

// Adds the callers that a sighting last had. Those of different moments may form a loop.
static bool follow(struct search *search, const struct hp_python_sighting *sighting,
                   bool is_inferred)
{
    size_t count = search->frames->count;
    while (sighting->caller) {
        const struct hp_python_sighting *caller = numbered(search->callers, sighting->caller);
        if (is_below_base(search, sighting->address, caller))
            break;
        if (search->frames->count - count == LONGEST_RUN) {
            search->frames->count = count;
            return false;
        }
        is_inferred |=
            sighting->changes * SIGHTINGS_PER_CHANGE > sighting->seen ||
            (sighting->round != search->codes->host->round && sighting->seen < SURE_SIGHTINGS);
        push(search, caller, sighting->caller_line, is_inferred);
        sighting = caller;
    }
    return true;
}

static const struct hp_python_calls *calls_of(const struct search *search,
                                              const struct hp_python_code *code)
{
    static const struct hp_python_calls none;
    return code->id < search->callers->by_code.count ? &search->callers->by_code.items[code->id]
                                                     : &none;
}

// A frame that ends just where this one starts, and whose source names this function.
static bool join_by_name(struct search *search, uint64_t address, const struct hp_python_code *code)
{
    const struct hp_python_sighting *caller =
        numbered(search->callers, hp_map_get(&search->callers->by_end, address, 0));
    if (!caller || !hp_python_code_mentions(search->codes, caller->code, code))
        return false;
    push(search, caller, 0, true);
    return follow(search, caller, true);
}

// Looks for calls, each seen before, whose frames add up to `address`. A generator takes no room.
// NOLINTNEXTLINE(misc-no-recursion): bounded by the steps
static bool join(struct search *search, uint64_t address, const struct hp_python_code *code)
{
    const struct hp_python_sighting *known =
        numbered(search->callers, hp_map_get(&search->callers->by_frame, address, code->id));
    if (known)
        return follow(search, known, true);
    const struct hp_python_calls *calls = calls_of(search, code);
    size_t count = search->frames->count;
    for (uint32_t i = 0; i < calls->count && search->steps++ < LONGEST_SEARCH_STEPS; i++) {
        const struct hp_python_sighting *call = numbered(search->callers, calls->sightings[i]),
                                        *caller = numbered(search->callers, call->caller);
        if (!caller && address == search->base)
            return true;
        if (!caller || caller->code->frame_bytes + code->frame_bytes == 0 ||
            is_below_base(search, address, caller))
            continue;
        push(search, caller, call->caller_line, true);
        if (join(search, address - caller->code->frame_bytes, caller->code))
            return true;
        search->frames->count = count;
    }
    if (address == search->base) {
        search->frames->items[count - 1].is_inferred = true;
        return true;
    }
    if (join_by_name(search, address, code))
        return true;
    search->frames->count = count;
    return false;
}

bool hp_python_callers_add(const struct hp_python_callers *callers, struct hp_python_codes *codes,
                           const struct hp_python_frame *outer, hp_python_frames *frames)
{
    const struct hp_python_frame running = frames->items[frames->count - 1];
    bool has_base = outer && outer->code && outer->address && outer->code->frame_bytes;
    struct search search = {
        callers, codes, has_base ? outer->address + outer->code->frame_bytes : 0, .frames = frames};
    // Before 3.12 only C resumes a generator.
    if (!running.code->frame_bytes && codes->heap.layout.minor < 12)
        return true;
    const struct hp_python_sighting *known =
        numbered(callers, hp_map_get(&callers->by_frame, running.address, running.code->id));
    if (known)
        return follow(&search, known, false);
    if (running.address && running.code->frame_bytes &&
        join(&search, running.address, running.code))
        return true;
    const struct hp_python_calls *calls = calls_of(&search, running.code);
    return calls->count && follow(&search, numbered(callers, calls->sightings[0]), true);
}
