#include "bench/harness/catalogue.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/vec.h"

static HP_VEC(struct hp_benchmark) benchmarks;
static struct hp_error *first_error;

static void refuse(const char *name, const char *problem)
{
    if (!first_error)
        first_error = hp_error_create(HP_ERROR_FAILED, "the benchmark '%s' %s", name, problem);
}

static void add(const struct hp_bench_definition *definition, const int64_t *argument)
{
    HP_AUTO_FREE char *raw = argument ? hp_format("%s/%" PRId64, definition->name, *argument)
                                      : hp_strdup(definition->name);
    char *name = hp_text_valid(raw); // as it will be after a trip through JSON
    if (hp_catalogue_find(name))
        refuse(name, "is defined twice");
    HP_PUSH(benchmarks, {name, definition->function, definition->context, argument ? *argument : 0,
                         definition->flags & HP_BENCH_UNOPTIMISED});
}

static void add_range(const struct hp_bench_definition *definition)
{
    if (definition->first < 0 || definition->last < definition->first || definition->factor < 2) {
        refuse(definition->name, "needs a range with 0 <= first <= last and a factor of 2 or more");
        return;
    }
    for (int64_t argument = definition->first; argument < definition->last;) {
        add(definition, &argument);
        if (__builtin_mul_overflow(argument, definition->factor, &argument))
            break;
        argument = HP_MAX(argument, 1);
    }
    add(definition, &definition->last);
}

void hp_bench_register(const struct hp_bench_definition *definition)
{
    struct hp_bench_definition known = {0};
    memcpy(&known, definition, HP_MIN(definition->size, sizeof(known)));
    if (!known.name || !*known.name || !known.function) {
        refuse(known.name ? known.name : "", "lacks its size, name or function");
        return;
    }
    for (size_t i = 0; i < known.argument_count; i++)
        add(&known, &known.arguments[i]);
    if (known.first || known.last || known.factor)
        add_range(&known);
    else if (!known.argument_count)
        add(&known, NULL);
}

struct hp_error *hp_catalogue_check(void)
{
    return HP_MOVE(first_error);
}

cJSON *hp_catalogue_names(void)
{
    cJSON *names = hp_json_array();
    HP_EACH (benchmark, benchmarks)
        hp_json_add_string(names, NULL, benchmark->name);
    return names;
}

const struct hp_benchmark *hp_catalogue_find(const char *name)
{
    HP_EACH (benchmark, benchmarks)
        if (hp_equal(benchmark->name, name))
            return benchmark;
    return NULL;
}
