#include "tma/sampled.h"

#include <math.h>

#include "base/text.h"
#include "tma/evaluate.h"

// Standard errors either way, for 99%.
static const double CRITICAL = 2.576;
// Groups take turns of up to 4 ms in a fixed order. At worst, for code that runs in bursts as long
// as half a round, the time for which one sees it varies as a count of slices this long would.
static const double SLICE_SECONDS = 0.0013;
static const double WIDEST_INTERVAL_PCT = 80;

// A source that got a counter.
struct input {
    size_t source, tally;
    unsigned event;
};

struct hp_tma_estimator {
    const hp_topdown_sources *sources;
    struct hp_tma_model *model;
    struct hp_tma_binding *binding;
    struct hp_tma_readings readings;
    HP_VEC(struct input) inputs;
};

static const char *obstacle(void *context, const struct hp_tma_event *event)
{
    const struct hp_tma_estimator *estimator = context;
    HP_EACH (source, *estimator->sources)
        if (hp_equal(source->model, estimator->model->name) && hp_equal(source->event, event->name))
            return NULL;
    return "was not sampled";
}

static void add_input(struct hp_tma_estimator *estimator, const struct hp_topdown_source *source)
{
    const struct hp_topdown_source *all = estimator->sources->items;
    const struct hp_tma_symbol *symbol =
        hp_tma_symbol_named(estimator->model->definitions, source->event);
    if (!symbol || symbol->kind != HP_TMA_EVENT || !(source->share > 0))
        return;
    size_t known = estimator->inputs.count;
    if (!known || all[estimator->inputs.items[known - 1].source].group != source->group)
        HP_PUSH(estimator->readings.tallies, {.share = source->share});
    size_t tally = estimator->readings.tallies.count - 1;
    hp_tma_set_add(&estimator->readings.tallies.items[tally].events, symbol->event_index);
    HP_PUSH(estimator->inputs, {source - all, tally, symbol->event_index});
}

struct hp_error *hp_tma_estimator_create(const hp_topdown_sources *sources, const char *pmu,
                                         struct hp_tma_estimator **out)
{
    const struct hp_topdown_source *first = sources->items;
    while (!hp_equal(first->pmu, pmu))
        first++;
    HP_AUTO(hp_tma_estimator) struct hp_tma_estimator *estimator = HP_NEW(struct hp_tma_estimator);
    *estimator =
        (struct hp_tma_estimator){sources, .readings.constants = {first->smt, NAN, NAN, NAN}};
    HP_TRY(hp_tma_model_load(first->model, &estimator->model));
    estimator->binding = hp_tma_binding_create(
        estimator->model, (struct hp_tma_circumstances){first->smt, obstacle, estimator});
    HP_EACH (source, *sources)
        if (hp_equal(source->pmu, pmu))
            add_input(estimator, source);
    *out = HP_MOVE(estimator);
    return NULL;
}

void hp_tma_estimator_destroy(struct hp_tma_estimator *estimator)
{
    if (!estimator)
        return;
    hp_tma_binding_destroy(estimator->binding);
    hp_tma_model_destroy(estimator->model);
    free(estimator->readings.tallies.items);
    free(estimator->inputs.items);
    free(estimator);
}

static void set_samples(struct hp_tma_estimator *estimator, const struct input *input,
                        double samples)
{
    estimator->readings.tallies.items[input->tally].counts[input->event] =
        samples * estimator->sources->items[input->source].sample_rate;
}

static void scale_group(struct hp_tma_estimator *estimator, size_t tally, const double *samples,
                        double factor)
{
    HP_EACH (input, estimator->inputs)
        if (input->tally == tally)
            set_samples(estimator, input, samples[input->source] * factor);
}

// Adds the square of how far the readings now move each node, to `low` or to `high`.
static void add_deviations(struct hp_tma_estimator *estimator, const hp_tma_estimates *nodes)
{
    HP_EACH (node, *nodes) {
        double moved =
            hp_tma_evaluate(estimator->binding, &estimator->readings, node->metric).value -
            node->value;
        node->low += isnan(moved) ? INFINITY : pow(fmin(moved, 0), 2);
        node->high += isnan(moved) ? INFINITY : pow(fmax(moved, 0), 2);
    }
}

// Each count is moved to either end of its own interval, as Poisson's law gives it. So is each
// group as a whole, which saw the code in only some turns; that cancels in a ratio within it.
static void add_uncertainty(struct hp_tma_estimator *estimator, const double *samples,
                            double seconds, const hp_tma_estimates *nodes)
{
    HP_EACH (input, estimator->inputs) {
        double count = samples[input->source],
               reach = hypot(CRITICAL * sqrt(count + 1),
                             count * estimator->sources->items[input->source].unplaced);
        set_samples(estimator, input, count + reach + 2);
        add_deviations(estimator, nodes);
        set_samples(estimator, input, fmax(count - reach + 2, count / 100));
        add_deviations(estimator, nodes);
        set_samples(estimator, input, count);
    }
    for (size_t i = 0; i < estimator->readings.tallies.count; i++) {
        double share = estimator->readings.tallies.items[i].share,
               factor = 1 + CRITICAL * sqrt((1 - share) * SLICE_SECONDS / (share * seconds));
        if (share >= 1)
            continue;
        scale_group(estimator, i, samples, factor);
        add_deviations(estimator, nodes);
        scale_group(estimator, i, samples, 1 / factor);
        add_deviations(estimator, nodes);
        scale_group(estimator, i, samples, 1);
    }
}

static double within_range(double pct)
{
    return fmin(fmax(pct, 0), 100);
}

// `parent` is NULL on level 1.
static void settle(struct hp_tma_estimate *node, const struct hp_tma_estimate *parent)
{
    node->low = node->value - sqrt(node->low);
    node->high = node->value + sqrt(node->high);
    if (!(node->high - node->low <= WIDEST_INTERVAL_PCT)) {
        node->value = node->low = node->high = NAN;
        return;
    }
    node->is_unreliable = node->high < 0 || node->low > 100 ||
                          (parent && parent->high >= 0 && node->low > parent->high);
    if (node->is_unreliable)
        return;
    node->value = within_range(node->value);
    node->low = within_range(node->low);
    node->high = within_range(node->high);
}

hp_tma_estimates hp_tma_estimate(struct hp_tma_estimator *estimator, const double *samples,
                                 double seconds)
{
    HP_EACH (input, estimator->inputs)
        set_samples(estimator, input, samples[input->source]);
    hp_tma_estimates nodes = {0};
    HP_EACH (metric, estimator->model->metrics)
        if (metric->level && metric->level <= HP_TMA_SAMPLED_LEVEL)
            HP_PUSH(
                nodes,
                {metric,
                 .value = hp_tma_evaluate(estimator->binding, &estimator->readings, metric).value});
    add_uncertainty(estimator, samples, seconds, &nodes);
    const struct hp_tma_estimate *parent = NULL;
    HP_EACH (node, nodes) {
        settle(node, node->metric->level == 1 ? NULL : parent);
        parent = node->metric->level == 1 ? node : parent;
    }
    return nodes;
}

const struct hp_tma_estimate *hp_tma_estimate_named(const hp_tma_estimates *nodes, const char *name)
{
    HP_EACH (node, *nodes)
        if (hp_equal(node->metric->name, name) && !isnan(node->value))
            return node;
    return NULL;
}
