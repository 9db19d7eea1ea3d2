// The part of the report that gives the spread between repeats.
#include <math.h>

#include "base/stats.h"
#include "profile/repeats.h"
#include "report/run/report.h"
#include "report/text/style.h"

static void add_series(cJSON *section, const char *key, const char *spread_key,
                       const hp_repeats *repeats, bool wall)
{
    HP_AUTO_FREE double *values = hp_alloc(repeats->count, sizeof(*values));
    cJSON *series = hp_json_add_array(section, key);
    for (size_t i = 0; i < repeats->count; i++) {
        values[i] = wall ? repeats->items[i].wall_seconds : repeats->items[i].cpu_seconds;
        hp_json_add_rounded(series, NULL, values[i], 6);
    }
    hp_json_add_rounded(section, spread_key, sqrt(hp_summarise(values, repeats->count).variance),
                        6);
}

static void add_json(const struct hp_call *call, const struct hp_run *run, cJSON *report)
{
    (void)call;
    if (!run->profile || !hp_json_get(run->sections, "repeats"))
        return;
    HP_AUTO_VEC hp_repeats repeats = hp_run_repeats(run);
    cJSON *section = hp_json_add_object(report, "repeats");
    hp_json_add_number(section, "count", repeats.count);
    add_series(section, "cpu_seconds", "cpu_seconds_stddev", &repeats, false);
    add_series(section, "wall_seconds", "wall_seconds_stddev", &repeats, true);
}

static void write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *section = hp_json_get(view->data, "repeats");
    if (section)
        fprintf(out,
                "\nTimes are the mean of %.0f repeats, with a standard deviation of %s CPU and %s "
                "wall.\n",
                hp_json_number(section, "count"),
                hp_seconds(hp_json_number(section, "cpu_seconds_stddev")).text,
                hp_seconds(hp_json_number(section, "wall_seconds_stddev")).text);
}

static const struct hp_report_section repeats_section = {1, add_json, write_text};
HP_REGISTER(hp_report_section, repeats_section)
