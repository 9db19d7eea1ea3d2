#include "tma/evaluate.h"

#include <math.h>

#include "tma/formula.h"

struct evaluation {
    struct hp_tma_binding *binding;
    const struct hp_tma_readings *readings;
    struct hp_tma_value result;
};

static double lack(struct evaluation *evaluation, struct hp_tma_lack missing)
{
    if (!evaluation->result.missing.name)
        evaluation->result.missing = missing;
    return NAN;
}

static const struct hp_tma_tally *tally_with(const struct hp_tma_readings *readings,
                                             const struct hp_tma_set *events)
{
    HP_EACH (tally, readings->tallies)
        if (!hp_tma_set_excess(events, &tally->events))
            return tally;
    return NULL;
}

static double read_symbol(struct evaluation *evaluation, unsigned index,
                          const struct hp_tma_tally *tally)
{
    const struct hp_tma_symbol *symbol = &evaluation->binding->definitions->symbols.items[index];
    if (symbol->kind == HP_TMA_CONSTANT) {
        double value = evaluation->readings->constants[index];
        return isnan(value) ? lack(evaluation, (struct hp_tma_lack){symbol->name, "is not known"})
                            : value;
    }
    if (symbol->kind == HP_TMA_LATENCY) {
        evaluation->result.assumes_latency = true;
        return symbol->typical;
    }
    if (!tally)
        return lack(evaluation,
                    (struct hp_tma_lack){symbol->name,
                                         "never got a counter: the run was too short for all "
                                         "groups to take a turn, or another program holds them"});
    evaluation->result.share = fmin(evaluation->result.share, tally->share);
    return tally->counts[symbol->event_index];
}

static double evaluate(struct evaluation *evaluation, unsigned index,
                       const struct hp_tma_tally *tally)
{
    const struct hp_tma_bound_term *bound = hp_tma_bind(evaluation->binding, index);
    const struct hp_tma_term *term = bound->term;
    if (bound->missing.name)
        return lack(evaluation, bound->missing);
    if (bound->node)
        return evaluate(evaluation, bound->node->formula.term, NULL);
    if (term->operation == HP_TMA_NUMBER)
        return term->number;
    if (!tally)
        tally = tally_with(evaluation->readings, &bound->events);
    if (term->operation == HP_TMA_SYMBOL)
        return read_symbol(evaluation, term->symbol, tally);

    double first = evaluate(evaluation, term->operands[0], tally);
    if (term->operation != HP_TMA_IF)
        return hp_tma_apply(term->operation, first, evaluate(evaluation, term->operands[1], tally));
    return isnan(first) ? NAN : evaluate(evaluation, term->operands[first != 0 ? 1 : 2], tally);
}

struct hp_tma_value hp_tma_evaluate(struct hp_tma_binding *binding,
                                    const struct hp_tma_readings *readings,
                                    const struct hp_tma_metric *metric)
{
    unsigned formula = hp_tma_binding_formula(binding, metric);
    struct evaluation evaluation = {
        binding, readings, {.share = 1, .replaced = hp_tma_bind(binding, formula)->replaced}};
    double value = evaluate(&evaluation, formula, NULL);
    evaluation.result.value = metric->level ? 100 * value : value;
    return evaluation.result;
}

static double judge(const struct hp_tma_model *model, const double *values, unsigned index)
{
    const struct hp_tma_term *term = &model->definitions->terms.items[index];
    if (term->operation == HP_TMA_NUMBER)
        return term->number;
    if (term->operation == HP_TMA_SYMBOL) {
        const struct hp_tma_metric *metric =
            hp_tma_model_find(model, model->definitions->symbols.items[term->symbol].name);
        return metric ? values[metric - model->metrics.items] : NAN;
    }
    double first = judge(model, values, term->operands[0]);
    if (term->operation != HP_TMA_IF)
        return hp_tma_apply(term->operation, first, judge(model, values, term->operands[1]));
    return isnan(first) ? NAN : judge(model, values, term->operands[first != 0 ? 1 : 2]);
}

double hp_tma_over_threshold(const struct hp_tma_model *model, const double *values,
                             const struct hp_tma_metric *metric)
{
    unsigned term = hp_tma_symbol_named(model->definitions, metric->name)->threshold.term;
    return term ? judge(model, values, term) : NAN;
}
