#include "tma/binding.h"

#include <math.h>

struct hp_tma_binding *hp_tma_binding_create(const struct hp_tma_model *model,
                                             struct hp_tma_circumstances circumstances)
{
    struct hp_tma_binding *binding = HP_NEW(struct hp_tma_binding);
    binding->definitions = model->definitions;
    binding->circumstances = circumstances;
    binding->terms = hp_alloc(model->definitions->terms.count, sizeof(*binding->terms));
    return binding;
}

void hp_tma_binding_destroy(struct hp_tma_binding *binding)
{
    if (binding)
        free(binding->terms);
    free(binding);
}

static const char *obstacle_to(struct hp_tma_binding *binding, unsigned event)
{
    if (!hp_tma_set_has(&binding->asked, event)) {
        hp_tma_set_add(&binding->asked, event);
        binding->obstacles[event] = binding->circumstances.obstacle(
            binding->circumstances.context, &binding->definitions->events.items[event]);
    }
    return binding->obstacles[event];
}

static struct hp_tma_bound_term bind_symbol(struct hp_tma_binding *binding,
                                            const struct hp_tma_term *term)
{
    const struct hp_tma_symbol *symbol = &binding->definitions->symbols.items[term->symbol];
    struct hp_tma_bound_term bound = {.term = term};
    if (symbol->formula.term)
        bound = *hp_tma_bind(binding, symbol->formula.term);
    if (symbol->kind == HP_TMA_NODE) {
        bound = (struct hp_tma_bound_term){term, symbol, .missing = bound.missing,
                                           .replaced = bound.replaced};
    } else if (symbol->kind == HP_TMA_LATENCY && isnan(symbol->typical)) {
        bound.missing = (struct hp_tma_lack){
            symbol->name, "takes sampling to measure, and the vendor gives no typical value"};
    } else if (symbol->kind == HP_TMA_EVENT) {
        const char *obstacle = obstacle_to(binding, symbol->event_index);
        if (obstacle)
            bound.missing = (struct hp_tma_lack){symbol->name, obstacle};
        else
            hp_tma_set_add(&bound.events, symbol->event_index);
    }

    if (bound.missing.name && symbol->fallback.term) {
        struct hp_tma_bound_term fallback = *hp_tma_bind(binding, symbol->fallback.term);
        fallback.replaced = bound.missing;
        if (!fallback.missing.name)
            return fallback;
    }
    return bound;
}

// The operand of an `if` that is taken whatever the counts are, or 0.
static unsigned certain_branch(struct hp_tma_binding *binding, const struct hp_tma_term *term)
{
    const struct hp_tma_term *terms = binding->definitions->terms.items;
    const struct hp_tma_term *condition = &terms[term->operands[0]];
    if (condition->operation == HP_TMA_SYMBOL && condition->symbol == HP_TMA_SMT_ON)
        return term->operands[binding->circumstances.smt ? 1 : 2];

    // Intel asks whether a latency is known with `latency >= 0`.
    const struct hp_tma_term *left = &terms[condition->operands[0]];
    if (condition->operation != HP_TMA_AT_LEAST || left->operation != HP_TMA_SYMBOL)
        return 0;
    const struct hp_tma_symbol *symbol = &binding->definitions->symbols.items[left->symbol];
    return symbol->kind == HP_TMA_LATENCY && isnan(symbol->typical) ? term->operands[2] : 0;
}

static struct hp_tma_bound_term bind_operation(struct hp_tma_binding *binding,
                                               const struct hp_tma_term *term)
{
    unsigned branch = term->operation == HP_TMA_IF ? certain_branch(binding, term) : 0;
    if (branch)
        return *hp_tma_bind(binding, branch);

    struct hp_tma_bound_term bound = {.term = term};
    struct hp_tma_lack lacks[HP_COUNT(term->operands)] = {0};
    for (size_t i = 0; i < HP_COUNT(term->operands) && term->operands[i]; i++) {
        const struct hp_tma_bound_term *operand = hp_tma_bind(binding, term->operands[i]);
        lacks[i] = operand->missing;
        if (!operand->missing.name)
            hp_tma_set_join(&bound.events, &operand->events);
        if (!bound.replaced.name)
            bound.replaced = operand->replaced;
    }
    // One branch of an `if` may be all that it takes.
    bool needs_second = term->operation != HP_TMA_IF || lacks[2].name;
    bound.missing = lacks[0].name || !needs_second ? lacks[0] : lacks[1];
    return bound;
}

const struct hp_tma_bound_term *hp_tma_bind(struct hp_tma_binding *binding, unsigned index)
{
    const struct hp_tma_term *term = &binding->definitions->terms.items[index];
    if (!binding->terms[index].term)
        binding->terms[index] = term->operation == HP_TMA_SYMBOL ? bind_symbol(binding, term)
                                                                 : bind_operation(binding, term);
    return &binding->terms[index];
}

unsigned hp_tma_binding_formula(const struct hp_tma_binding *binding,
                                const struct hp_tma_metric *metric)
{
    return hp_tma_symbol_named(binding->definitions, metric->name)->formula.term;
}
