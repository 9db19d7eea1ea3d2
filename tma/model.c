#include "tma/model.h"

#include "base/text.h"

const struct hp_tma_metric *hp_tma_model_find(const struct hp_tma_model *model, const char *name)
{
    HP_EACH (metric, model->metrics)
        if (hp_equal(metric->name, name))
            return metric;
    return NULL;
}
