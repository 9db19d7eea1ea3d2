// The model files' format, and the language of their formulas.
#include <math.h>

#include "tests/support/random.h"
#include "tests/tma/support.h"
#include "tma/model_file.h"

static const char base[] = "title Base\n"
                           "match cpu,cpu_core Maker-6-5[AB]-*\n"
                           "credit us\n"
                           "counters 4 8\n"
                           "event cycles 0x3c on=0-3 fixed=1\n"
                           "event stalls 0x1a3 on=0,2\n"
                           "event misses 0x12a on=0-3 offcore=0x10001 alone\n"
                           "let slots = 4 * cycles\n"
                           "node Stalled Slots = stalls / slots\n"
                           "node Stalled/4K_Misses Clocks = misses\n"
                           "    / cycles # a comment\n"
                           "threshold Stalled = self > 10\n"
                           "threshold 4K_Misses = self > 1 & parent\n";

static struct hp_error *load_child(const char *base_text, const char *text,
                                   struct hp_tma_model **out)
{
    const struct hp_embedded_file files[] = {{"base.tma", base_text}, {"child.tma", text}, {0}};
    return hp_tma_model_load_from(files, "child", out);
}

static struct hp_tma_model *extend(const char *statements)
{
    HP_AUTO_FREE char *text = hp_format("title Child\nextends base\n%s", statements);
    struct hp_tma_model *model = NULL;
    assert_ok(load_child(base, text, &model));
    return model;
}

static double compute(const char *statements, const char *inputs)
{
    HP_AUTO(hp_tma_model) struct hp_tma_model *model = extend(statements);
    HP_AUTO(cJSON) cJSON *json = cJSON_Parse(inputs);
    HP_AUTO_FREE double *values = evaluate_all(model, json);
    return value_of(model, values, "X");
}

Test(format, a_model_changes_what_it_inherits)
{
    HP_AUTO(hp_tma_model)
    struct hp_tma_model *model = extend("drop 4K_Misses misses\nthreshold Stalled = none\n"
                                        "node Busy Slots = 1 - Stalled\n"
                                        "node Stalled/Long Stalls = 0.5\n");
    cr_assert_str_eq(model->title, "Child");
    cr_assert_eq(model->metrics.count, 3);
    cr_assert_null(model->metrics.items[0].threshold);
    cr_assert_str_eq(model->metrics.items[1].path, "Stalled.Long");
    cr_assert_str_eq(model->metrics.items[1].unit, "% Stalls");
    cr_assert_eq(model->metrics.items[1].level, 2);
    cr_assert_eq(
        compute("let slots = 8 * cycles\nmetric X = Stalled", "{\"cycles\": 10, \"stalls\": 20}"),
        0.25);
}

Test(format, formulas_follow_the_usual_rules)
{
    static const struct {
        const char *formula;
        double value;
    } cases[] = {
        {"8 - 2 - 1", 5},
        {"8 / 2 / 2", 2},
        {"1 + 2 * 3", 7},
        {"(1 + 2) * 3", 9},
        {"1e3 * 0.5", 500},
        {"min(2, 3) + max(2, 3)", 5},
        {"2 >= 2", 1},
        {"1 + 1 > 2", 0},
        {"1 < 2 | 1 > 2 & 1 > 2", 1},
        {"ratio(1, 0)", 0},
        {"1 / 0", NAN},
        {"max(1 / 0, 1)", NAN},
        {"if(1, 2, 1 / 0)", 2},
        {"if(1 / 0, 1, 1)", NAN},
        {"if(cycles > 1, 3, stalls)", 3},
        {"cycles + stalls", NAN},
        {"if(SMT_ON, stalls, 4)", 4},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        HP_AUTO_FREE char *statement = hp_format("metric X = %s", cases[i].formula);
        double value = compute(statement, "{\"cycles\": 10, \"SMT_ON\": 0}");
        cr_expect(value == cases[i].value || (isnan(value) && isnan(cases[i].value)), "%s gave %g",
                  cases[i].formula, value);
    }
}

Test(format, a_fallback_is_used_only_when_it_must_be)
{
    const char *statements = "fallback stalls = 2 * misses\nmetric X = stalls";
    cr_assert_eq(compute(statements, "{\"stalls\": 1, \"misses\": 5}"), 1);
    cr_assert_eq(compute(statements, "{\"misses\": 5}"), 10);
    cr_assert(isnan(compute(statements, "{}")));
}

Test(format, an_unknown_latency_takes_the_vendors_other_branch)
{
    cr_assert_eq(compute("latency wait\nmetric X = if(wait >= 0, wait, 7)", "{}"), 7);
    cr_assert_eq(compute("latency wait 2.5\nmetric X = if(wait >= 0, wait, 7)", "{}"), 2.5);
    cr_assert(isnan(compute("latency wait\nmetric X = wait", "{}")));
}

Test(format, a_threshold_includes_its_parents_and_may_be_undecided)
{
    HP_AUTO(hp_tma_model) struct hp_tma_model *model = extend("");
    const struct hp_tma_metric *child = hp_tma_model_find(model, "4K_Misses");
    cr_assert_eq(hp_tma_over_threshold(model, (double[]){11, 2}, child), 1);
    cr_assert_eq(hp_tma_over_threshold(model, (double[]){9, 2}, child), 0);
    cr_assert_eq(hp_tma_over_threshold(model, (double[]){NAN, 0}, child), 0);
    cr_assert(isnan(hp_tma_over_threshold(model, (double[]){NAN, 2}, child)));
}

Test(format, line_ends_and_spacing_do_not_matter)
{
    cr_assert_eq(compute("\r\n# note\r\nmetric\tX  =  1 +\r\n\t2 \r\n\r\n", "{}"), 3);
}

Test(format, mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"metric X = nothing", "nothing is not defined"},
        {"metric X = 1 +", "expected a number or a name"},
        {"metric X = (1", "expected )"},
        {"metric X = 1 2", "expected an operator"},
        {"let a = b\nlet b = a", "depends on itself"},
        {"fallback cycles = slots", "depends on itself"},
        {"node Lost/X Slots = 1", "not within 6 levels"},
        {"event e 0x1 on=0-99", "'99' is not a number in range"},
        {"event e 0x1", "no counter"},
        {"event e 0x1 on=0 often", "no option 'often'"},
        {"drop cycles", "cycles is not defined"},
        {"extends child", "extends itself"},
        {"extends nothing", "no CPU model 'nothing'"},
        {"threshold Stalled = parent", "no parent"},
        {"nodes X = 1", "no statement 'nodes'"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        HP_AUTO_FREE char *text = hp_format("title Child\nextends base\n%s\n", cases[i][0]);
        struct hp_tma_model *model = NULL;
        HP_AUTO(hp_error) struct hp_error *error = load_child(base, text, &model);
        cr_assert_not_null(error, "%s", cases[i][0]);
        assert_contains(error->message, cases[i][1]);
        assert_contains(error->message, "child.tma");
    }
}

Test(format, a_damaged_file_loads_or_is_refused)
{
    static const char letters[] = "abcs019 \n#=/(),-+*.";
    HP_AUTO(cJSON) cJSON *inputs = cJSON_Parse("{\"cycles\": 9, \"stalls\": 3, \"misses\": 1}");
    uint64_t seed = 4;
    int loaded = 0, rounds = 3000;
    for (int round = 0; round < rounds; round++) {
        HP_AUTO_FREE char *text = hp_strdup(base);
        for (uint64_t edits = 1 + random_below(&seed, 3); edits; edits--)
            text[random_below(&seed, sizeof(base) - 1)] =
                letters[random_below(&seed, sizeof(letters))];
        HP_AUTO(hp_tma_model) struct hp_tma_model *model = NULL;
        HP_AUTO(hp_error)
        struct hp_error *error = load_child(text, "title Child\nextends base", &model);
        loaded += !error;
        if (!error)
            free(evaluate_all(model, inputs));
    }
    cr_assert(loaded > 0 && loaded < rounds);
}

Test(format, each_cpu_finds_its_model)
{
    static const char *const cases[][3] = {
        {"GenuineIntel-6-55-4", "cpu", "skx"},
        {"GenuineIntel-6-55-7", "cpu", "clx"},
        {"GenuineIntel-6-A6-0", "cpu", "skl"},
        {"genuineintel-6-cf-2", "cpu", "emr"},
        {"GenuineIntel-6-BF-2", "cpu_core", "adl"},
        {"GenuineIntel-6-BF-2", "cpu_atom", "adl-e"},
        {"GenuineIntel-6-97-5", "cpu", "adl"},
        {"GenuineIntel-6-BE-0", "cpu", "adl-e"},
        {"GenuineIntel-6-C5-2", "cpu_lowpower", "arl-lp"},
        {"GenuineIntel-6-3F-2", "cpu", "none"},
        {"AuthenticAMD-23-8-2", "cpu", "none"},
        {"AuthenticAMD-23-18-1", "cpu", "none"},
        {"AuthenticAMD-23-31-0", "cpu", "zen2"},
        {"AuthenticAMD-25-1-1", "cpu", "zen3"},
        {"AuthenticAMD-25-50-0", "cpu", "zen3"},
        {"AuthenticAMD-25-11-1", "cpu", "zen4"},
        {"AuthenticAMD-25-A0-2", "cpu", "zen4"},
        {"AuthenticAMD-26-44-0", "cpu", "zen5"},
        {"AuthenticAMD-26-50-0", "cpu", "zen6"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        const char *model = hp_tma_model_for(cases[i][0], cases[i][1]);
        cr_expect_str_eq(model ? model : "none", cases[i][2], "%s", cases[i][0]);
    }
    cr_assert(hp_tma_file_matches(base, "Maker-6-5B-1", "cpu_core"));
    cr_assert_not(hp_tma_file_matches(base, "Maker-6-5B-1", "cpu_atom"));
}
