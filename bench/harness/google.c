// Google Benchmark's JSON: a row for each repetition, and then the aggregates of them.
#include <math.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/files.h"
#include "base/stats.h"
#include "base/text.h"
#include "bench/harness/results.h"
#include "sampler/machine.h"

enum aggregate {
    MEAN,
    MEDIAN,
    STDDEV,
    CV,
    AGGREGATES
};

static const char *const aggregate_names[AGGREGATES] = {"mean", "median", "stddev", "cv"};

// Where a benchmark stands among those that share its name up to the argument.
struct place {
    size_t family, instance;
};

static void add_caches(cJSON *caches)
{
    for (int index = 0;; index++) {
        HP_AUTO_FREE char *directory =
            hp_format("/sys/devices/system/cpu/cpu0/cache/index%d", index);
        HP_AUTO_FREE char *type = hp_read_file(NULL, "%s/type", directory);
        HP_AUTO_FREE char *sharers = hp_read_file(NULL, "%s/shared_cpu_list", directory);
        if (!type || !sharers)
            return;
        HP_AUTO_VEC hp_index_vec cpus = hp_cpu_list_parse(sharers);
        cJSON *cache = hp_json_add_object(caches, NULL);
        hp_json_add_string(cache, "type", hp_trim(type));
        hp_json_add_number(cache, "level", hp_read_number(0, "%s/level", directory));
        hp_json_add_number(cache, "size", 1024 * hp_read_number(0, "%s/size", directory));
        hp_json_add_number(cache, "num_sharing", cpus.count);
    }
}

static void add_processor(cJSON *context)
{
    HP_AUTO_FREE char *cpuinfo = hp_read_file(NULL, "/proc/cpuinfo");
    HP_AUTO_FREE char *governor =
        hp_read_file(NULL, "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    const char *line = cpuinfo ? strstr(cpuinfo, "cpu MHz") : NULL;
    hp_json_add_number(context, "num_cpus", sysconf(_SC_NPROCESSORS_ONLN));
    hp_json_add_rounded(context, "mhz_per_cpu",
                        line ? strtod(line + strcspn(line, "0123456789"), NULL) : NAN, 0);
    hp_json_add_bool(context, "cpu_scaling_enabled",
                     governor && !hp_starts_with(governor, "performance"));
    add_caches(hp_json_add_array(context, "caches"));
}

static void add_context(const char *program, cJSON *context)
{
    char date[32];
    struct tm fields;
    struct utsname system;
    strftime(date, sizeof(date), "%FT%T+00:00", gmtime_r(&(time_t){time(NULL)}, &fields));
    uname(&system);
    hp_json_add_string(context, "date", date);
    hp_json_add_string(context, "host_name", system.nodename);
    hp_json_add_string(context, "executable", program);
    add_processor(context);
    double loads[3];
    cJSON *load_avg = hp_json_add_array(context, "load_avg");
    for (int i = 0, count = getloadavg(loads, HP_COUNT(loads)); i < count; i++)
        hp_json_add_rounded(load_avg, NULL, loads[i], 2);
    hp_json_add_string(context, "library_version", "hotprof " HP_VERSION);
    hp_json_add_number(context, "json_schema_version", 1);
}

static cJSON *add_row(cJSON *rows, const cJSON *benchmark, struct place place, const char *run_type)
{
    cJSON *row = hp_json_add_object(rows, NULL);
    hp_json_add_string(row, "name", hp_json_text(benchmark, "name"));
    hp_json_add_number(row, "family_index", place.family);
    hp_json_add_number(row, "per_family_instance_index", place.instance);
    hp_json_add_string(row, "run_name", hp_json_text(benchmark, "name"));
    hp_json_add_string(row, "run_type", run_type);
    hp_json_add_number(row, "repetitions", fmax(1, hp_json_number(benchmark, "repetitions")));
    hp_json_add_number(row, "threads", 1);
    hp_json_add_string(row, "time_unit", "ns");
    return row;
}

static void add_repetition(const cJSON *benchmark, int index, cJSON *row)
{
    static const char *const columns[][2] = {
        {"iterations", "iterations"}, {"real_time", "time_ns"}, {"cpu_time", "cpu_ns"}};
    static const char *const rates[] = {"items_per_second", "bytes_per_second"};
    hp_json_add_number(row, "repetition_index", index);
    for (size_t i = 0; i < HP_COUNT(columns); i++) {
        const cJSON *values = hp_json_get(hp_json_get(benchmark, "by_repetition"), columns[i][1]);
        hp_json_add_number(row, columns[i][0],
                           cJSON_GetNumberValue(cJSON_GetArrayItem(values, index)));
    }
    double speed = hp_json_number(benchmark, "median_ns") / hp_json_number(row, "real_time");
    for (size_t i = 0; i < HP_COUNT(rates); i++)
        if (isfinite(hp_json_number(benchmark, rates[i])))
            hp_json_add_number(row, rates[i], hp_json_number(benchmark, rates[i]) * speed);
    HP_EACH_JSON (counter, hp_json_get(benchmark, "counters"))
        if (cJSON_IsNumber(counter))
            hp_json_add_number(row, counter->string, counter->valuedouble);
}

// Of `count` rows, starting with `row`.
static double aggregate_of(const cJSON *row, int count, const char *key, enum aggregate aggregate)
{
    HP_AUTO_VEC hp_numbers values = {0};
    for (; row && count--; row = row->next)
        HP_PUSH(values, hp_json_number(row, key));
    struct hp_summary summary = hp_summarise(values.items, values.count);
    const double results[AGGREGATES] = {summary.mean, hp_estimate_median(&values).value,
                                        sqrt(summary.variance),
                                        sqrt(summary.variance) / summary.mean};
    return results[aggregate];
}

static void add_measured(cJSON *rows, const cJSON *benchmark, struct place place)
{
    static const char *const keys[] = {"real_time", "cpu_time", "items_per_second",
                                       "bytes_per_second"};
    int count = hp_json_number(benchmark, "repetitions");
    const cJSON *first = NULL;
    for (int i = 0; i < count; i++) {
        cJSON *row = add_row(rows, benchmark, place, "iteration");
        add_repetition(benchmark, i, row);
        first = first ? first : row;
    }
    for (enum aggregate aggregate = 0; count > 1 && aggregate < AGGREGATES; aggregate++) {
        cJSON *row = add_row(rows, benchmark, place, "aggregate");
        hp_json_add_format(row, "name", "%s_%s", hp_json_text(benchmark, "name"),
                           aggregate_names[aggregate]);
        hp_json_add_string(row, "aggregate_name", aggregate_names[aggregate]);
        hp_json_add_string(row, "aggregate_unit", aggregate == CV ? "percentage" : "time");
        hp_json_add_number(row, "iterations", count);
        for (size_t i = 0; i < HP_COUNT(keys); i++)
            if (hp_json_get(first, keys[i]))
                hp_json_add_number(row, keys[i], aggregate_of(first, count, keys[i], aggregate));
    }
}

// Its readers expect the numbers even of a benchmark that has none.
static void add_unmeasured(const cJSON *benchmark, cJSON *row)
{
    static const char *const zeros[] = {"repetition_index", "iterations", "real_time", "cpu_time"};
    bool skipped = hp_equal(hp_json_text(benchmark, "status"), "skipped");
    hp_json_add_bool(row, skipped ? "skipped" : "error_occurred", true);
    hp_json_add_string(row, skipped ? "skip_message" : "error_message",
                       hp_json_text(benchmark, "reason"));
    for (size_t i = 0; i < HP_COUNT(zeros); i++)
        hp_json_add_number(row, zeros[i], 0);
}

static bool share_family(const char *a, const char *b)
{
    size_t length = strcspn(a, "/");
    return a[length] && strncmp(a, b, length + 1) == 0;
}

cJSON *hp_results_for_google(const cJSON *results, const char *program)
{
    cJSON *json = hp_json_object();
    add_context(program, hp_json_add_object(json, "context"));
    cJSON *rows = hp_json_add_array(json, "benchmarks");
    struct place place = {0};
    HP_EACH_JSON (benchmark, hp_json_get(results, "benchmarks")) {
        const char *status = hp_json_text(benchmark, "status");
        if (hp_equal(status, "ok"))
            add_measured(rows, benchmark, place);
        else if (!hp_equal(status, "missing"))
            add_unmeasured(benchmark, add_row(rows, benchmark, place, "iteration"));
        if (share_family(hp_json_text(benchmark, "name"), hp_json_text(benchmark->next, "name")))
            place.instance++;
        else
            place = (struct place){.family = place.family + 1};
    }
    return json;
}
