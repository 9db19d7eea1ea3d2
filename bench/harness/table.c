// The plain table of a program that runs alone.
#include <math.h>

#include "base/text.h"
#include "bench/harness/results.h"

static void write_figure(FILE *out, const char *name, double value)
{
    if (isfinite(value))
        fprintf(out, "  %s=%.4g", name, value);
}

static void write_counters(const cJSON *row, FILE *out)
{
    const cJSON *counters = hp_json_get(row, "counters");
    if (!cJSON_IsObject(counters))
        return;
    HP_EACH_JSON (item, counters)
        write_figure(out, item->string, cJSON_GetNumberValue(item));
    fputc('\n', out);
    for (int level = 1; level <= 2 && cJSON_IsObject(hp_json_get(row, "topdown")); level++) {
        fprintf(out, "  top-down level %d, %%:", level);
        HP_EACH_JSON (item, hp_json_get(hp_json_get(row, "topdown"), "metrics"))
            if (hp_json_number(item, "level") == level)
                write_figure(out, hp_json_text(item, "name"), hp_json_number(item, "value"));
        fputc('\n', out);
    }
}

static void write_row(const cJSON *row, int name_width, FILE *out)
{
    const char *name = hp_json_text(row, "name");
    fprintf(out, "%s%*s", name, name_width - hp_text_width(name), "");
    if (!hp_equal(hp_json_text(row, "status"), "ok")) {
        fprintf(out, "  %s: %s\n", hp_json_text(row, "status"), hp_json_text(row, "reason"));
        return;
    }
    static const char *const times[] = {"median_ns", "ci_low_ns", "ci_high_ns", "cpu_ns"};
    double median = hp_json_number(row, "median_ns");
    for (size_t i = 0; i < HP_COUNT(times); i++) {
        double time = hp_json_number(row, times[i]);
        if (isnan(time))
            fprintf(out, " %12s", "-");
        else
            fprintf(out, " %12.*f", (median < 10) + (median < 100) + (median < 1000), time);
    }
    fprintf(out, " %5.0f %7.1f%% %9.3g %9.3g", hp_json_number(row, "repetitions"),
            100 * hp_json_number(row, "outliers") / hp_json_number(row, "batches"),
            hp_json_number(row, "page_faults"), hp_json_number(row, "context_switches"));
    write_figure(out, "items/s", hp_json_number(row, "items_per_second"));
    write_figure(out, "bytes/s", hp_json_number(row, "bytes_per_second"));
    write_figure(out, "new/old", hp_json_number(row, "ratio"));
    if (isfinite(hp_json_number(row, "ratio_low")))
        fprintf(out, " (%.4g to %.4g)", hp_json_number(row, "ratio_low"),
                hp_json_number(row, "ratio_high"));
    fputc('\n', out);
    write_counters(row, out);
}

void hp_results_write_table(const cJSON *results, FILE *out)
{
    HP_AUTO(cJSON) cJSON *printable = hp_json_printable(results);
    int name_width = strlen("per iteration");
    HP_EACH_JSON (item, hp_json_get(printable, "benchmarks"))
        name_width = HP_MAX(name_width, hp_text_width(hp_json_text(item, "name")));
    fprintf(out, "%-*s %12s %12s %12s %12s %5s %8s %9s %9s\n", name_width, "per iteration",
            "median ns", "95% from", "to", "CPU ns", "reps", "outliers", "faults", "switches");
    HP_EACH_JSON (item, hp_json_get(printable, "benchmarks"))
        write_row(item, name_width, out);
    HP_EACH_JSON (item, hp_json_get(hp_json_get(printable, "baseline"), "benchmarks"))
        if (hp_json_string(item, "reason"))
            fprintf(out, "warning: %s in the old build: %s\n", hp_json_text(item, "name"),
                    hp_json_text(item, "reason"));
    HP_EACH_JSON (item, hp_json_get(printable, "warnings"))
        fprintf(out, "warning: %s\n", item->valuestring);
}
