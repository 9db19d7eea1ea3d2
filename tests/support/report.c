#include "tests/support/report.h"

const cJSON *row_named(const cJSON *rows, const char *name)
{
    HP_EACH_JSON (row, rows)
        if (hp_equal(hp_json_text(row, "name"), name))
            return row;
    return NULL;
}

static double figure(const cJSON *report, const char *function, const char *key)
{
    const cJSON *row = row_named(hp_json_get(report, "functions"), function);
    return row ? hp_json_number(row, key) : 0;
}

double self_pct(const cJSON *report, const char *function)
{
    return figure(report, function, "self_pct");
}

double total_pct(const cJSON *report, const char *function)
{
    return figure(report, function, "total_pct");
}

double quality_pct(const cJSON *report, const char *key)
{
    return hp_json_number(hp_json_get(report, "quality"), key);
}

const char *warning_with(const cJSON *report, const char *part)
{
    HP_EACH_JSON (warning, hp_json_get(report, "warnings"))
        if (strstr(warning->valuestring, part))
            return warning->valuestring;
    return NULL;
}

void build_workload(const char *file, const char *flags)
{
    shell_ok("gcc -O2 -g -pthread -I\"$SOURCE\" \"$WORKLOADS/%s\" -o app %s", file, flags);
}
