// Walks the profile's own stacks, since merging them all into a call tree would cost more than the
// rest of a report.
#include "profile/hot_path.h"

#include "base/text.h"
#include "profile/call_tree.h"

enum {
    // The least that a step holds: of the selection, and of its caller.
    LEAST_PATH_PCT = 20,
    LEAST_STEP_PCT = 25
};

// A frame of a stack node.
struct position {
    uint32_t stack, inlined_frames_left;
};

typedef HP_VEC(struct position) positions;

struct walk {
    const struct hp_profile *profile;
    const double *weights;
    uint32_t *first_child, *next_sibling;
    double *function_weights; // all zero between steps
    positions callees;        // of the path so far
};

static void walk_deinit(struct walk *walk)
{
    free(walk->first_child);
    free(walk->next_sibling);
    free(walk->function_weights);
    free(walk->callees.items);
}

static const struct hp_location *location_of(const struct hp_profile *profile, uint32_t stack)
{
    return &profile->locations.items[profile->stacks.items[stack].location];
}

static uint32_t function_at(const struct hp_profile *profile, const struct position *position)
{
    uint32_t frame =
        location_of(profile, position->stack)->first_frame + position->inlined_frames_left;
    return profile->frames.items[frame].function;
}

static void add_children(struct walk *walk, uint32_t stack)
{
    for (uint32_t child = walk->first_child[stack]; child; child = walk->next_sibling[child])
        HP_PUSH(walk->callees, {child, location_of(walk->profile, child)->frame_count - 1});
}

struct choice {
    uint32_t function;
    double weight, all_callees_weight;
};

static struct choice heaviest_callee(struct walk *walk)
{
    struct choice choice = {0};
    HP_EACH (callee, walk->callees) {
        uint32_t function = function_at(walk->profile, callee);
        choice.all_callees_weight += walk->weights[callee->stack];
        walk->function_weights[function] += walk->weights[callee->stack];
        if (walk->function_weights[function] > choice.weight) {
            choice.function = function;
            choice.weight = walk->function_weights[function];
        }
    }
    HP_EACH (callee, walk->callees)
        walk->function_weights[function_at(walk->profile, callee)] = 0;
    return choice;
}

static void descend(struct walk *walk, uint32_t function)
{
    HP_AUTO_VEC positions before = walk->callees;
    walk->callees = (positions){0};
    HP_EACH (position, before) {
        if (function_at(walk->profile, position) != function)
            continue;
        if (position->inlined_frames_left)
            HP_PUSH(walk->callees, {position->stack, position->inlined_frames_left - 1});
        else
            add_children(walk, position->stack);
    }
}

hp_hot_path hp_hot_path_find(const struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    HP_AUTO_FREE double *weights = hp_stack_weights(selection);
    HP_SCOPED(walk_deinit)
    struct walk walk = {.profile = profile,
                        .weights = weights,
                        .first_child = hp_alloc(profile->stacks.count, sizeof(uint32_t)),
                        .next_sibling = hp_alloc(profile->stacks.count, sizeof(uint32_t)),
                        .function_weights = hp_alloc(profile->functions.count, sizeof(double))};
    for (uint32_t i = profile->stacks.count; i-- > HP_STACK_ROOTS;) {
        uint32_t parent = profile->stacks.items[i].parent;
        if (weights[i] > 0) {
            walk.next_sibling[i] = walk.first_child[parent];
            walk.first_child[parent] = i;
        }
    }

    hp_hot_path path = {0};
    double whole = weights[HP_STACK_COMPLETE] + weights[HP_STACK_TRUNCATED];
    add_children(&walk, HP_STACK_COMPLETE);
    double caller_weight = weights[HP_STACK_COMPLETE];
    if (weights[HP_STACK_TRUNCATED] > heaviest_callee(&walk).weight) {
        walk.callees.count = 0;
        add_children(&walk, HP_STACK_TRUNCATED);
        caller_weight = weights[HP_STACK_TRUNCATED];
        HP_PUSH(path, {HP_TRUNCATED_NAME, .weight = caller_weight});
    }
    for (bool in_user_code = false; walk.callees.count;) {
        struct choice next = heaviest_callee(&walk);
        if (next.weight < caller_weight - next.all_callees_weight ||
            100 * next.weight < LEAST_STEP_PCT * caller_weight ||
            100 * next.weight < LEAST_PATH_PCT * whole)
            break;
        const struct hp_function *function = &profile->functions.items[next.function];
        bool in_kernel = profile->modules.items[function->module].kind == HP_MODULE_KERNEL;
        HP_PUSH(path, {in_kernel && in_user_code ? "[kernel]" : function->name, next.weight,
                       function->is_own});
        if (in_kernel && in_user_code)
            break;
        in_user_code = !in_kernel;
        caller_weight = next.weight;
        descend(&walk, next.function);
    }
    return path;
}

static size_t first_telling_step(const hp_hot_path *path)
{
    for (size_t i = 0; i < path->count; i++)
        if (hp_equal(path->items[i].name, "main") || hp_equal(path->items[i].name, "main.main"))
            return i;
    for (size_t i = 0; i < path->count; i++)
        if (path->items[i].is_own)
            return hp_equal(path->items->name, HP_TRUNCATED_NAME) ? 0 : i;
    return 0;
}

bool *hp_hot_path_outline(const hp_hot_path *path, size_t most)
{
    enum {
        ENDS,
        OWN,
        CALLED_BY_OWN,
        OTHER,
        RANKS
    };
    bool *kept = hp_alloc(path->count, sizeof(*kept));
    size_t first = first_telling_step(path), last_own = SIZE_MAX;
    for (size_t i = first; i < path->count; i++)
        last_own = path->items[i].is_own ? i : last_own;
    // A part of the way through a library says nothing.
    bool shows_others = last_own == SIZE_MAX || path->count - first <= most;
    for (int rank = ENDS; rank < (shows_others ? RANKS : OTHER); rank++) {
        for (size_t i = path->count; most && i-- > first;) {
            const struct hp_path_step *step = &path->items[i];
            bool is_called = i > first && step[-1].is_own;
            int own_rank = i == last_own ||
                                   (most > 2 && ((i == first && last_own != SIZE_MAX) ||
                                                 i + 1 == path->count)) ||
                                   (is_called && i == last_own + 1 && most > 2)
                               ? ENDS
                           : step->is_own ? OWN
                           : is_called    ? CALLED_BY_OWN
                                          : OTHER;
            if (!kept[i] && own_rank <= rank) {
                kept[i] = true;
                most--;
            }
        }
    }
    return kept;
}
