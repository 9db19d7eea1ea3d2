// The models against the vendors' files, as vendor.py reads them, and against libpfm4.
#include <inttypes.h>
#include <math.h>

#include "sampler/pfm.h"
#include "tests/tma/support.h"

SCRATCH_SUITE(vendor);

static const cJSON *truth_about(const struct hp_tma_model *model)
{
    FILE *names = fopen("events", "we");
    cr_assert_not_null(names);
    HP_EACH (event, model->definitions->events)
        fprintf(names, "%s\n", event->name);
    fclose(names);
    return shell_json("xargs python3 -B $SOURCE/tests/tma/cases.py $REFERENCE %s <events",
                      model->name);
}

static void check_shape(const struct hp_tma_model *model, const cJSON *metrics)
{
    cr_assert_eq((int)model->metrics.count, cJSON_GetArraySize(metrics), "%s", model->name);
    HP_EACH (metric, model->metrics) {
        const cJSON *truth = hp_json_get(metrics, metric->name);
        const char *domain = hp_json_string(truth, "unit");
        cr_assert_str_eq(metric->path, hp_json_text(truth, "path"));
        cr_assert_eq(metric->level > 0, domain != NULL, "%s", metric->name);
        cr_assert_eq(metric->threshold != NULL, hp_json_bool(truth, "has_threshold"), "%s %s",
                     model->name, metric->name);
        if (domain)
            cr_assert_str_eq(metric->unit + strlen("% "), domain);
    }
}

static void check_inputs(const struct hp_tma_model *model, const cJSON *truth)
{
    HP_EACH (event, model->definitions->events) {
        HP_AUTO_FREE char *own =
            hp_format("0x%" PRIx64 " 0x%" PRIx64, event->config, event->config1);
        const char *vendors = hp_json_text(hp_json_get(truth, "encodings"), event->name);
        cr_assert_str_eq(own, vendors, "%s %s: %s, not %s", model->name, event->name, own, vendors);
    }
    HP_EACH (symbol, model->definitions->symbols) {
        double vendors = symbol->kind == HP_TMA_LATENCY
                             ? hp_json_number(hp_json_get(truth, "latencies"), symbol->name)
                             : symbol->typical;
        cr_assert(symbol->typical == vendors || (isnan(symbol->typical) && isnan(vendors)));
    }
}

static void check_case(struct hp_tma_model *model, const cJSON *truth)
{
    const cJSON *inputs = hp_json_get(truth, "inputs");
    HP_EACH (symbol, model->definitions->symbols)
        if (symbol->kind == HP_TMA_LATENCY)
            symbol->typical = hp_json_number(inputs, symbol->name);
    HP_AUTO_FREE double *values = evaluate_all(model, inputs);
    HP_EACH (metric, model->metrics) {
        double own = values[metric - model->metrics.items];
        double vendors = hp_json_number(hp_json_get(truth, "values"), metric->name);
        if (isnan(vendors) ? !isnan(own) : !(fabs(own - vendors) <= 1e-9 * fmax(1, fabs(vendors))))
            cr_assert_fail("%s %s is %.15g, not %.15g", model->name, metric->name, own, vendors);
        double over = hp_json_number(hp_json_get(truth, "over"), metric->name);
        if (!isnan(over) && hp_tma_over_threshold(model, values, metric) != over)
            cr_assert_fail("%s %s: the threshold differs", model->name, metric->name);
    }
}

Test(vendor, every_metric_threshold_and_encoding_is_the_vendors)
{
    require_reference();
    size_t count = 0;
    for (const char *name; (name = hp_tma_model_name(count)); count++) {
        HP_AUTO(hp_tma_model) struct hp_tma_model *model = load_model(name);
        const cJSON *truth = truth_about(model), *cases = hp_json_get(truth, "cases");
        check_shape(model, hp_json_get(truth, "metrics"));
        check_inputs(model, truth);
        cr_assert_geq(cJSON_GetArraySize(cases), 20);
        HP_EACH_JSON (one, cases)
            check_case(model, one);
    }
    cr_assert_geq(count, 24);
}

Test(vendor, the_model_files_are_what_the_converter_writes)
{
    require_reference();
    shell_ok("python3 -B $SOURCE/tma/convert/convert.py $REFERENCE/pmu . && test -s spr.tma &&"
             "for file in *.tma; do diff $file $SOURCE/tma/models/$file || exit; done");
}

// Returns how many of the model's events libpfm4 encodes, under the vendor's name, as we do.
static size_t count_agreements(const char *model_name, const char *pmu, const char *known_wrong)
{
    HP_AUTO(hp_tma_model) struct hp_tma_model *model = load_model(model_name);
    size_t count = 0;
    HP_EACH (event, model->definitions->events) {
        HP_AUTO_FREE char *name = hp_format("%s::%s", pmu, event->name);
        struct perf_event_attr attr;
        HP_AUTO(hp_error) struct hp_error *unknown = hp_pfm_encode(name, &attr);
        if (unknown || strchr(event->name, ':') || strstr(known_wrong, event->name))
            continue;
        cr_expect(attr.config == event->config && attr.config1 == event->config1,
                  "libpfm4 makes %s 0x%llx 0x%llx", name, attr.config, attr.config1);
        count++;
    }
    return count;
}

Test(vendor, libpfm4_agrees_where_it_knows_the_event)
{
    setenv("LIBPFM_ENCODE_INACTIVE", "1", true);
    // The exceptions are where libpfm 4.13 differs from the vendor, or from Linux's choice of code.
    static const char *const ice_lake_wrong =
        "TOPDOWN.BACKEND_BOUND_SLOTS MEM_LOAD_MISC_RETIRED.UC INST_RETIRED.ANY";
    cr_assert_gt(count_agreements("skl", "skl", ""), 100);
    cr_assert_gt(count_agreements("skx", "skx", ""), 100);
    cr_assert_gt(count_agreements("clx", "clx", ""), 100);
    cr_assert_gt(count_agreements("icl", "icl", ice_lake_wrong), 100);
    cr_assert_gt(count_agreements("tgl", "icl", ice_lake_wrong), 100);
    cr_assert_gt(count_agreements("icx", "icx", ice_lake_wrong), 100);
    cr_assert_gt(count_agreements("spr", "spr",
                                  "TOPDOWN.BACKEND_BOUND_SLOTS TOPDOWN.BR_MISPREDICT_SLOTS "
                                  "TOPDOWN.MEMORY_BOUND_SLOTS UOPS_RETIRED.MS EXE.AMX_BUSY "
                                  "INT_MISC.UNKNOWN_BRANCH_CYCLES INST_RETIRED.ANY "
                                  "CPU_CLK_UNHALTED.THREAD"),
                 100);

    struct perf_event_attr slots;
    assert_ok(hp_pfm_encode("spr::TOPDOWN:SLOTS", &slots));
    HP_AUTO(hp_tma_model) struct hp_tma_model *spr = load_model("spr");
    cr_assert_eq(slots.config,
                 hp_tma_symbol_named(spr->definitions, "TOPDOWN.SLOTS")->event.config);

    // It has names of its own for AMD's events.
    static const char *const zen4_names[][2] = {
        {"de_no_dispatch_per_slot.no_ops_from_frontend", "DISPATCH_STALLS_1:FE_NO_OPS"},
        {"de_no_dispatch_per_slot.backend_stalls", "DISPATCH_STALLS_1:BE_STALLS"},
        {"de_no_dispatch_per_slot.smt_contention", "DISPATCH_STALLS_1:SMT_CONTENTION"},
        {"ls_not_halted_cyc", "CYCLES_NOT_IN_HALT"},
        {"ex_ret_ops", "RETIRED_OPS"},
        {"ex_ret_brn_misp", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED"},
    };
    HP_AUTO(hp_tma_model) struct hp_tma_model *zen4 = load_model("zen4");
    for (size_t i = 0; i < HP_COUNT(zen4_names); i++) {
        HP_AUTO_FREE char *name = hp_format("amd64_fam19h_zen4::%s", zen4_names[i][1]);
        struct perf_event_attr attr;
        assert_ok(hp_pfm_encode(name, &attr));
        cr_assert_eq(attr.config,
                     hp_tma_symbol_named(zen4->definitions, zen4_names[i][0])->event.config);
    }
}
