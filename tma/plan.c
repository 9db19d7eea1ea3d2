#include "tma/plan.h"

// Events that belong in one group.
struct wish {
    struct hp_tma_set events;
    unsigned size, order;
};

struct planner {
    const struct hp_tma_plan_request *request;
    bool *seen; // by term
    HP_VEC(struct wish) wishes;
    hp_tma_sets groups;
};

static void wish_for_formula(struct planner *planner, unsigned term);

// `granted` says that a wish already covers the term's own events, though not its nodes'.
static void wish_for(struct planner *planner, unsigned index, bool granted)
{
    const struct hp_tma_plan_request *request = planner->request;
    const struct hp_tma_bound_term *bound = hp_tma_bind(request->binding, index);
    if (bound->missing.name)
        return;
    if (bound->node) {
        wish_for_formula(planner, bound->node->formula.term);
        return;
    }
    unsigned size = hp_tma_set_size(&bound->events);
    if (!granted && size && request->fits(request->context, &bound->events)) {
        HP_PUSH(planner->wishes, {bound->events, size, planner->wishes.count});
        granted = true;
    }
    const unsigned *operands = bound->term->operands;
    for (size_t i = 0; i < HP_COUNT(bound->term->operands) && operands[i]; i++)
        wish_for(planner, operands[i], granted);
}

static void wish_for_formula(struct planner *planner, unsigned term)
{
    if (planner->seen[term])
        return;
    planner->seen[term] = true;
    wish_for(planner, term, false);
}

static int compare_wishes(const void *left, const void *right)
{
    const struct wish *a = left, *b = right;
    return a->size != b->size ? HP_ORDER(b->size, a->size) : HP_ORDER(a->order, b->order);
}

// Into the group to which it adds least, or else a new one.
static void grant(struct planner *planner, const struct wish *wish)
{
    struct hp_tma_set *best = NULL;
    unsigned fewest = wish->size + 1;
    HP_EACH (group, planner->groups) {
        unsigned added = hp_tma_set_excess(&wish->events, group);
        struct hp_tma_set joined = *group;
        hp_tma_set_join(&joined, &wish->events);
        if (added < fewest &&
            (!added || planner->request->fits(planner->request->context, &joined))) {
            best = group;
            fewest = added;
        }
    }
    if (best)
        hp_tma_set_join(best, &wish->events);
    else
        HP_PUSH(planner->groups, wish->events);
}

static void plan_levels(struct planner *planner, int first, int last)
{
    const struct hp_tma_plan_request *request = planner->request;
    HP_EACH (metric, request->model->metrics)
        if (metric->level >= first && metric->level <= last && hp_tma_plan_covers(request, metric))
            wish_for_formula(planner, hp_tma_binding_formula(request->binding, metric));
    HP_SORT(planner->wishes, compare_wishes);
    HP_EACH (wish, planner->wishes)
        grant(planner, wish);
    planner->wishes.count = 0;
}

hp_tma_sets hp_tma_plan(const struct hp_tma_plan_request *request)
{
    HP_AUTO_FREE bool *seen = hp_alloc(request->model->definitions->terms.count, sizeof(*seen));
    struct planner planner = {.request = request, .seen = seen};
    // The top levels go first, so that they share a group and even the shortest run has them.
    plan_levels(&planner, 1, 1);
    plan_levels(&planner, 2, 2);
    plan_levels(&planner, 0, HP_TMA_DEEPEST_LEVEL);
    free(planner.wishes.items);
    return planner.groups;
}
