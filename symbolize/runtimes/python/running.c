#include "symbolize/runtimes/python/running.h"

enum {
    NOWHERE = -1,
    SAVED_WORDS = HP_SLOT_COUNT, // at the top of the loop's frame; they are its caller's
    INSTRUCTION_BYTES = 2,
    // A slot that was left over from another function points into bytecode too.
    STALE_PENALTY = 8,
    USUAL_SHARE = 16, // a place is a usual one if it has this part of the best one's score
    NEAR_PAGES = 2,
    FAR_PAGES = 32,
    ROUNDS_BETWEEN_READS = 16,
    ENOUGH_TO_JUDGE = 64,
};

struct hp_python_places hp_python_places_of(const struct hp_walk *walk, size_t index)
{
    const struct hp_registers *registers = &walk->registers[index];
    const struct hp_unwind_rule *rule = &walk->sites[index]->rule;
    struct hp_python_places places;
    for (places.count = 0; places.count < HP_RIP; places.count++)
        places.value[places.count] =
            registers->known >> places.count & 1 ? registers->value[places.count] : 0;
    if (rule->kind != HP_RULE_OFFSETS || !(registers->known >> rule->cfa_register & 1))
        return places;
    uint64_t end = registers->value[rule->cfa_register] + rule->cfa_offset - SAVED_WORDS * 8ULL;
    for (uint64_t slot = registers->value[HP_RSP];
         slot < end && places.count < HP_PY_PLACES &&
         hp_walk_read_stack(walk, slot, &places.value[places.count]);
         slot += 8)
        places.count++;
    return places;
}

static bool is_register(int place)
{
    return place < HP_RIP;
}

static void score(struct hp_python_scores *scores, int place, int points)
{
    scores->of[place] += points;
    scores->best = HP_MAX(scores->best, scores->of[place]);
}

static bool has_share(const struct hp_python_scores *scores, int place, int share)
{
    return scores->of[place] > 0 && scores->of[place] * share >= scores->best;
}

// Registers come first, because a slot may be left over from an earlier instruction.
static bool ranks_above(const struct hp_python_scores *scores, int place, int other)
{
    if (other == NOWHERE)
        return true;
    bool leads = is_register(place) && has_share(scores, place, USUAL_SHARE),
         other_leads = is_register(other) && has_share(scores, other, USUAL_SHARE);
    return leads != other_leads ? leads : scores->of[place] > scores->of[other];
}

// The pointer is past the start of the instruction that runs.
static uint32_t line_by_pointer(const struct hp_python_scores *scores,
                                const struct hp_python_places *places,
                                const struct hp_python_code *code)
{
    int best = NOWHERE;
    for (int place = 0; place < places->count; place++)
        if (places->value[place] > code->start && places->value[place] <= code->end &&
            ranks_above(scores, place, best))
            best = place;
    return best == NOWHERE ? code->first_line
                           : hp_python_code_line(code, places->value[best] - INSTRUCTION_BYTES);
}

static bool holds_frame_of(const struct hp_python_callers *callers,
                           const struct hp_python_places *places, const struct hp_python_code *code)
{
    for (int place = 0; place < places->count; place++)
        if (hp_python_callers_know(callers, places->value[place], code))
            return true;
    return false;
}

// A slot earns trust by agreeing with a register, or without one, with a frame that was seen.
static void learn_instruction(struct hp_python_scores *scores,
                              const struct hp_python_callers *callers,
                              const struct hp_python_places *places,
                              struct hp_python_code *const *hits)
{
    int witness = NOWHERE;
    for (int place = 0; place < places->count; place++) {
        if (!hits[place])
            continue;
        if (is_register(place)) {
            score(scores, place, 1);
            witness = ranks_above(scores, place, witness) ? place : witness;
        } else if (witness != NOWHERE) {
            score(scores, place, hits[place] == hits[witness] ? 1 : -STALE_PENALTY);
        } else {
            score(scores, place, holds_frame_of(callers, places, hits[place]));
        }
    }
}

static struct hp_python_code *find_code(struct hp_python_codes *codes,
                                        const struct hp_python_callers *callers,
                                        struct hp_python_scores *scores,
                                        const struct hp_python_places *places)
{
    struct hp_python_code *hits[HP_PY_PLACES] = {0};
    int best = NOWHERE;
    for (int place = 0; place < places->count; place++) {
        if (hp_python_may_be_pointer(places->value[place]))
            hits[place] = hp_python_code_around(codes, places->value[place]);
        if (hits[place] && (is_register(place) || scores->of[place] > 0) &&
            ranks_above(scores, place, best))
            best = place;
    }
    // A better place may point into code that has not been met yet.
    for (int place = 0; place < places->count; place++) {
        if (hits[place] || !has_share(scores, place, USUAL_SHARE) ||
            !ranks_above(scores, place, best))
            continue;
        hits[place] = hp_python_code_search(codes, places->value[place],
                                            has_share(scores, place, 2) ? FAR_PAGES : NEAR_PAGES);
        best = hits[place] ? place : best;
    }
    learn_instruction(scores, callers, places, hits);
    return best != NOWHERE && hp_python_code_was_there(codes, hits[best]) ? hits[best] : NULL;
}

// Failing a frame that was seen to run the code, whatever the usual place holds.
static uint64_t find_frame(const struct hp_python_callers *callers, struct hp_python_scores *scores,
                           const struct hp_python_places *places, const struct hp_python_code *code)
{
    int known = NOWHERE, usual = NOWHERE;
    for (int place = 0; place < places->count; place++) {
        if (!hp_python_may_be_pointer(places->value[place]))
            continue;
        bool is_known = hp_python_callers_know(callers, places->value[place], code);
        score(scores, place, is_known);
        if (!has_share(scores, place, 2))
            continue;
        if (is_known && ranks_above(scores, place, known))
            known = place;
        if (usual == NOWHERE || scores->of[place] > scores->of[usual])
            usual = place;
    }
    return known != NOWHERE ? places->value[known] : usual != NOWHERE ? places->value[usual] : 0;
}

struct hp_python_frame hp_python_running(struct hp_python_codes *codes,
                                         const struct hp_python_callers *callers,
                                         struct hp_python_habits *habits,
                                         const struct hp_python_places *places)
{
    struct hp_python_code *code = find_code(codes, callers, &habits->instruction, places);
    if (!code)
        return (struct hp_python_frame){0};
    return (struct hp_python_frame){find_frame(callers, &habits->frame, places, code), code,
                                    .line = line_by_pointer(&habits->instruction, places, code)};
}

// A function mostly keeps its frame object from call to call, but that is not certain.
static bool points_into(struct hp_python_habits *habits, const struct hp_python_places *places,
                        const struct hp_python_code *code)
{
    bool is_confirmed = false;
    for (int place = 0; code && place < places->count; place++) {
        if (places->value[place] < code->start || places->value[place] > code->end)
            continue;
        score(&habits->bytecode, place, 1);
        score(&habits->instruction, place, places->value[place] > code->start);
        is_confirmed |= is_register(place) || has_share(&habits->bytecode, place, 2);
    }
    return is_confirmed;
}

static struct hp_python_code *code_of_object(struct hp_python_codes *codes,
                                             struct hp_python_frame_objects *objects,
                                             struct hp_python_habits *habits,
                                             const struct hp_python_places *places, int place)
{
    uint64_t address = places->value[place], round = codes->host->round,
             index = HP_FIND_OR_PUSH(&objects->by_address, address, 0, objects->all, {0});
    struct hp_python_frame_object *object = &objects->all.items[index];
    bool is_fresh = object->round && round - object->round < ROUNDS_BETWEEN_READS;
    if (is_fresh && points_into(habits, places, object->code))
        return object->code;
    if (object->round == round)
        return NULL;
    struct hp_python_header header;
    object->round = round;
    if (hp_python_read_header(&codes->heap, address, &header) &&
        hp_python_has_type(&codes->heap, &header, HP_PY_FRAME)) {
        struct hp_python_code *now =
            hp_python_code_at(codes, hp_python_word(&codes->heap, &header, HP_PY_FRAME_CODE));
        if (points_into(habits, places, now))
            return object->code = now;
    }
    return !is_fresh && points_into(habits, places, object->code) ? object->code : NULL;
}

struct hp_python_frame hp_python_running_object(struct hp_python_codes *codes,
                                                struct hp_python_frame_objects *objects,
                                                struct hp_python_habits *habits,
                                                const struct hp_python_places *places)
{
    struct hp_python_scores *scores = &habits->frame;
    // The usual places are tried first, then the registers; and while learning, all.
    for (int pass = 0; pass < 2; pass++) {
        for (int place = 0; place < places->count; place++) {
            uint64_t address = places->value[place];
            if (has_share(scores, place, 2) == pass || address & 7 ||
                !hp_python_may_be_pointer(address) ||
                (!is_register(place) && !scores->of[place] && scores->best > ENOUGH_TO_JUDGE))
                continue;
            struct hp_python_code *code = code_of_object(codes, objects, habits, places, place);
            if (!code || !hp_python_code_was_there(codes, code))
                continue;
            for (int other = 0; other < places->count; other++)
                score(scores, other, places->value[other] == address);
            return (struct hp_python_frame){
                address, code, .line = line_by_pointer(&habits->instruction, places, code)};
        }
    }
    return (struct hp_python_frame){0};
}

void hp_python_frame_objects_deinit(struct hp_python_frame_objects *objects)
{
    hp_map_deinit(&objects->by_address);
    free(objects->all.items);
    *objects = (struct hp_python_frame_objects){0};
}
