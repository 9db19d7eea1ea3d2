#include "tests/tma/support.h"

#include <math.h>

struct hp_tma_model *load_model(const char *name)
{
    struct hp_tma_model *model = NULL;
    assert_ok(hp_tma_model_load(name, &model));
    return model;
}

static const char *unless_given(void *inputs, const struct hp_tma_event *event)
{
    return hp_json_get(inputs, event->name) ? NULL : "was not given";
}

double *evaluate_all(const struct hp_tma_model *model, const cJSON *inputs)
{
    const struct hp_tma_definitions *definitions = model->definitions;
    struct hp_tma_tally tally = {.share = 1};
    for (unsigned i = 0; i < definitions->events.count; i++) {
        hp_tma_set_add(&tally.events, i);
        tally.counts[i] = hp_json_number(inputs, definitions->events.items[i].name);
    }
    struct hp_tma_readings readings = {.tallies = {&tally, 1, 1}};
    for (int i = 0; i < HP_TMA_CONSTANT_COUNT; i++)
        readings.constants[i] = hp_json_number(inputs, definitions->symbols.items[i].name);

    HP_AUTO(hp_tma_binding)
    struct hp_tma_binding *binding = hp_tma_binding_create(
        model, (struct hp_tma_circumstances){readings.constants[HP_TMA_SMT_ON] == 1, unless_given,
                                             (void *)inputs});
    double *values = hp_alloc(model->metrics.count, sizeof(*values));
    for (size_t i = 0; i < model->metrics.count; i++)
        values[i] = hp_tma_evaluate(binding, &readings, &model->metrics.items[i]).value;
    return values;
}

double value_of(const struct hp_tma_model *model, const double *values, const char *name)
{
    const struct hp_tma_metric *metric = hp_tma_model_find(model, name);
    cr_assert_not_null(metric, "%s has no %s", model->name, name);
    return values[metric - model->metrics.items];
}
