#include "tma/model.h"

#include <pthread.h>

#include "base/text.h"
#include "tma/formula.h"
#include "tma/model_file.h"

extern const struct hp_embedded_file hp_tma_model_files[];

static const char *const constant_names[HP_TMA_CONSTANT_COUNT] = {
    [HP_TMA_SMT_ON] = "SMT_ON",
    [HP_TMA_CPU_COUNT] = "CPU_COUNT",
    [HP_TMA_MILLISECONDS] = "MILLISECONDS",
    [HP_TMA_TSC_TICKS] = "TSC_TICKS",
};

static HP_VEC(char *) model_names;

static void list_models(void)
{
    for (const struct hp_embedded_file *file = hp_tma_model_files; file->name; file++)
        HP_PUSH(model_names, hp_strndup(file->name, strcspn(file->name, ".")));
}

const char *hp_tma_model_name(size_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_models);
    return index < model_names.count ? model_names.items[index] : NULL;
}

const char *hp_tma_model_for(const char *cpu_id, const char *pmu_name)
{
    for (size_t i = 0; hp_tma_model_files[i].name; i++)
        if (hp_tma_file_matches(hp_tma_model_files[i].text, cpu_id, pmu_name))
            return hp_tma_model_name(i);
    return NULL;
}

static struct hp_error *compile_symbols(struct hp_tma_definitions *definitions)
{
    HP_PUSH(definitions->terms, {0});
    HP_EACH (symbol, definitions->symbols) {
        struct hp_error *error = hp_tma_formula_parse(definitions, NULL, &symbol->formula);
        if (!error)
            error = hp_tma_formula_parse(definitions, NULL, &symbol->fallback);
        if (error)
            return hp_error_context(error, "%s", symbol->name);
        if (symbol->kind == HP_TMA_EVENT)
            symbol->event_index = HP_PUSH(definitions->events, symbol->event);
    }
    if (definitions->events.count > HP_TMA_MOST_EVENTS)
        return hp_error_create(HP_ERROR_CORRUPT, "more than %d events", HP_TMA_MOST_EVENTS);
    return NULL;
}

enum visit {
    UNSEEN,
    ENTERED,
    LEFT
};

// The symbol whose formula leads back to itself, or NULL.
static const struct hp_tma_symbol *find_loop(const struct hp_tma_definitions *definitions,
                                             unsigned index, enum visit *visits)
{
    const struct hp_tma_term *term = &definitions->terms.items[index];
    const struct hp_tma_symbol *loop = NULL;
    for (size_t i = 0; !loop && i < HP_COUNT(term->operands) && term->operands[i]; i++)
        loop = find_loop(definitions, term->operands[i], visits);
    if (term->operation != HP_TMA_SYMBOL || visits[term->symbol] == LEFT)
        return loop;

    const struct hp_tma_symbol *symbol = &definitions->symbols.items[term->symbol];
    if (visits[term->symbol] == ENTERED)
        return symbol;
    visits[term->symbol] = ENTERED;
    loop = find_loop(definitions, symbol->formula.term, visits);
    if (!loop)
        loop = find_loop(definitions, symbol->fallback.term, visits);
    visits[term->symbol] = LEFT;
    return loop;
}

static struct hp_error *refuse_loops(const struct hp_tma_definitions *definitions)
{
    HP_AUTO_FREE enum visit *visits = hp_alloc(definitions->symbols.count, sizeof(*visits));
    for (unsigned i = 0; i < definitions->terms.count; i++) {
        const struct hp_tma_symbol *loop = find_loop(definitions, i, visits);
        if (loop)
            return hp_error_create(HP_ERROR_CORRUPT, "%s depends on itself", loop->name);
    }
    return NULL;
}

static struct hp_error *list_metric(struct hp_tma_model *model, struct hp_tma_symbol *symbol,
                                    const char *path, int level)
{
    HP_PUSH(model->metrics, {symbol->name, hp_intern(&model->definitions->strings, path), level,
                             symbol->unit, symbol->threshold.text});
    return hp_error_context(hp_tma_formula_parse(model->definitions, symbol, &symbol->threshold),
                            "the threshold of %s", symbol->name);
}

// Names are interned, so they are compared as pointers.
static struct hp_error *list_children(struct hp_tma_model *model, const char *parent,
                                      const char *parent_path, int level)
{
    HP_EACH (symbol, model->definitions->symbols) {
        if (symbol->kind != HP_TMA_NODE || symbol->parent != parent)
            continue;
        HP_AUTO_FREE char *path = hp_format("%s%s%s", parent_path, parent ? "." : "", symbol->name);
        HP_TRY(list_metric(model, symbol, path, level));
        if (level < HP_TMA_DEEPEST_LEVEL)
            HP_TRY(list_children(model, symbol->name, path, level + 1));
    }
    return NULL;
}

static struct hp_error *compile(struct hp_tma_model *model)
{
    if (!model->title || !model->credit || !model->definitions->counters_with_smt)
        return hp_error_create(HP_ERROR_CORRUPT, "it needs a title, a credit and counters");
    HP_TRY(compile_symbols(model->definitions));
    HP_TRY(refuse_loops(model->definitions));
    HP_TRY(list_children(model, NULL, "", 1));
    HP_EACH (symbol, model->definitions->symbols) {
        if (symbol->kind == HP_TMA_METRIC)
            HP_TRY(list_metric(model, symbol, symbol->name, 0));
        if (symbol->kind == HP_TMA_NODE && !hp_tma_model_find(model, symbol->name))
            return hp_error_create(HP_ERROR_CORRUPT, "%s is not within %d levels of a root",
                                   symbol->name, HP_TMA_DEEPEST_LEVEL);
    }
    return NULL;
}

struct hp_error *hp_tma_model_load_from(const struct hp_embedded_file *files, const char *name,
                                        struct hp_tma_model **out)
{
    HP_AUTO(hp_tma_model) struct hp_tma_model *model = HP_NEW(struct hp_tma_model);
    model->definitions = HP_NEW(struct hp_tma_definitions);
    model->name = hp_intern(&model->definitions->strings, name);
    for (int i = 0; i < HP_TMA_CONSTANT_COUNT; i++)
        hp_tma_define(model->definitions, constant_names[i], HP_TMA_CONSTANT);
    HP_TRY(hp_tma_file_read(files, name, model));
    HP_TRY(hp_error_context(compile(model), "%s.tma", name));
    *out = HP_MOVE(model);
    return NULL;
}

struct hp_error *hp_tma_model_load(const char *name, struct hp_tma_model **out)
{
    return hp_tma_model_load_from(hp_tma_model_files, name, out);
}

void hp_tma_model_destroy(struct hp_tma_model *model)
{
    if (!model)
        return;
    struct hp_tma_definitions *definitions = model->definitions;
    hp_string_table_deinit(&definitions->strings);
    hp_map_deinit(&definitions->symbol_by_name);
    free(definitions->symbols.items);
    free(definitions->terms.items);
    free(definitions->events.items);
    free(definitions);
    free(model->metrics.items);
    free(model);
}

const struct hp_tma_metric *hp_tma_model_find(const struct hp_tma_model *model, const char *name)
{
    HP_EACH (metric, model->metrics)
        if (hp_equal(metric->name, name))
            return metric;
    return NULL;
}
