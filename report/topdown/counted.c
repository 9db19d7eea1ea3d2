#include "report/topdown/counted.h"

#include <math.h>

#include "report/text/table.h"
#include "report/topdown/analysis.h"
#include "report/topdown/analysis_text.h"

static void write_method(const struct hp_view *view, FILE *out, const cJSON *tree, bool user_only)
{
    double groups = hp_json_number(tree, "groups"), counted = hp_json_number(tree, "counted_pct");
    if (isnan(counted)) {
        fprintf(out, "No time on %s\n", hp_json_text(tree, "model_title"));
        return;
    }
    HP_AUTO_FREE char *turns =
        counted < 99 ? hp_format("; scaled from %.0f group%s of counters, each on for at least "
                                 "%.1f%% of the time",
                                 groups, groups == 1 ? "" : "s", counted)
                     : hp_strdup("");
    HP_AUTO_FREE char *line = hp_format("Top-down on %s%s%s%s", hp_json_text(tree, "model_title"),
                                        hp_json_get(tree, "estimate") ? " (an estimate)" : "",
                                        user_only ? ", without time in the kernel" : "", turns);
    hp_write_wrapped(view, out, "", line);
}

static void write_other_metrics(const struct hp_view *view, FILE *out, const cJSON *tree)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrl"};
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(tree, "metrics")) {
        if (hp_json_number(row, "level") != 0)
            continue;
        double value = hp_json_number(row, "value");
        enum hp_ink ink = hp_json_bool(row, "over_threshold") ? HP_INK_YELLOW : HP_INK_PLAIN;
        hp_table_add(&table, ink, "%s", hp_json_text(row, "name"));
        if (isnan(value))
            hp_table_add(&table, HP_INK_DIM, "-");
        else
            hp_table_add(&table, ink, "%.*f", fabs(value) < 1000 ? 2 : 0, value);
        hp_table_add(&table, HP_INK_DIM, "%s", hp_json_text(row, isnan(value) ? "reason" : "unit"));
    }
    if (!table.cells.count || isnan(hp_json_number(tree, "counted_pct")))
        return;
    hp_ink_printf(view, out, HP_INK_BOLD, "\nOther metrics on %s\n",
                  hp_json_text(tree, "model_title"));
    hp_table_write(&table, view, out);
}

static bool has_values(const cJSON *root)
{
    const cJSON *node;
    cJSON_ArrayForEach (node, hp_json_get(root, "children"))
        if (!isnan(hp_json_number(node, "value")))
            return true;
    return false;
}

// A kind of core that the target never used is not worth a tree of dashes.
static void drop_empty_roots(cJSON *roots)
{
    for (int i = cJSON_GetArraySize(roots) - 1; i >= 0; i--)
        if (!has_values(cJSON_GetArrayItem(roots, i)))
            cJSON_DeleteItemFromArray(roots, i);
}

void hp_topdown_write_text(const struct hp_view *view, FILE *out, const cJSON *section)
{
    const struct hp_run *run = view->result->run;
    const cJSON *others = hp_json_get(section, "other_cores"), *other;
    bool user_only = hp_json_bool(section, "user_only");
    if (!hp_analysis_applies(run))
        return; // a warning says why

    fputc('\n', out);
    write_method(view, out, section, user_only);
    cJSON_ArrayForEach (other, others)
        write_method(view, out, other, user_only);

    HP_AUTO(cJSON) cJSON *tree = hp_analysis_tree(run, 0);
    drop_empty_roots(hp_json_get(tree, "other_cores"));
    HP_AUTO(cJSON) cJSON *printable = hp_json_printable(tree);
    hp_analysis_write_tree(view, out, printable);

    write_other_metrics(view, out, section);
    cJSON_ArrayForEach (other, others)
        write_other_metrics(view, out, other);
}
