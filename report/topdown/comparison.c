// The top-down values of two runs, compared.
#include "report/compare/comparison.h"

#include <math.h>

#include "base/text.h"
#include "report/text/csv.h"
#include "report/topdown/analysis.h"
#include "report/topdown/analysis_text.h"
#include "report/topdown/cores.h"
#include "tma/analysis/difference.h"

struct pair {
    const struct hp_breakdown *a, *b;
};

struct pairing {
    hp_cores a, b;
    HP_VEC(struct pair) pairs;
};

// Like cores are compared with like. Runs with no kind in common are from different machines, and
// then the main ones are compared.
static struct pairing pair_up(const struct hp_run *run_a, const struct hp_run *run_b)
{
    struct pairing pairing = {.a = hp_cores_of(run_a), .b = hp_cores_of(run_b)};
    HP_EACH (a, pairing.a)
        HP_EACH (b, pairing.b)
            if (hp_equal((*a)->core, (*b)->core))
                HP_PUSH(pairing.pairs, {*a, *b});
    if (!pairing.pairs.count)
        HP_PUSH(pairing.pairs, {pairing.a.items[0], pairing.b.items[0]});
    return pairing;
}

static void pairing_deinit(struct pairing *pairing)
{
    hp_cores_deinit(&pairing->a);
    hp_cores_deinit(&pairing->b);
    free(pairing->pairs.items);
}

static void fill_row(const struct hp_difference *difference, cJSON *row)
{
    const struct hp_node *a = difference->a, *b = difference->b, *either = a ? a : b;
    hp_json_add_string(row, "metric_name", either->path);
    hp_json_add_number(row, "value_a", a ? a->value : NAN);
    hp_json_add_number(row, "value_b", b ? b->value : NAN);
    hp_json_add_number(row, "delta", difference->delta);
    hp_json_add_number(row, "delta_percent",
                       a && a->value ? 100 * difference->delta / fabs(a->value) : NAN);
    hp_json_add_string(row, "direction", difference->direction);
    hp_json_add_string(row, "unit", either->unit);
    hp_json_add_number(row, "level", either->level);
    if (a && b && !isnan(a->value + b->value) && !difference->direction)
        hp_json_add_string(row, "unit_b", b->unit);
}

static void add_rows(const struct pairing *pairing, int depth,
                     hp_differences (*list)(const struct hp_breakdown *,
                                            const struct hp_breakdown *),
                     cJSON *rows)
{
    HP_EACH (pair, pairing->pairs) {
        HP_AUTO_VEC hp_differences differences = list(pair->a, pair->b);
        HP_EACH (difference, differences) {
            if (depth && (difference->a ? difference->a : difference->b)->level > depth)
                continue;
            cJSON *row = hp_json_add_object(rows, NULL);
            fill_row(difference, row);
            hp_cores_name(&pairing->a, pair->a, row);
            hp_cores_name(&pairing->b, pair->b, row);
        }
    }
}

cJSON *hp_analysis_compare(const struct hp_run *a, const struct hp_run *b)
{
    HP_SCOPED(pairing_deinit) struct pairing pairing = pair_up(a, b);
    cJSON *rows = hp_allocated(cJSON_CreateArray());
    add_rows(&pairing, 0, hp_differences_by_size, rows);
    return rows;
}

cJSON *hp_analysis_compare_funnels(const struct hp_run *a, const struct hp_run *b,
                                   const char *label_a, const char *label_b, int depth)
{
    HP_SCOPED(pairing_deinit) struct pairing pairing = pair_up(a, b);
    const struct pair *main_pair = &pairing.pairs.items[0];
    cJSON *funnels = hp_allocated(cJSON_CreateObject());
    hp_json_add_string(funnels, "label_a", label_a);
    hp_json_add_string(funnels, "label_b", label_b);
    hp_json_add_string(funnels, "run_id_a", a->id);
    hp_json_add_string(funnels, "run_id_b", b->id);
    hp_json_add_number(funnels, "useful_work_a", hp_breakdown_value(main_pair->a, "Retiring"));
    hp_json_add_number(funnels, "useful_work_b", hp_breakdown_value(main_pair->b, "Retiring"));
    add_rows(&pairing, depth, hp_differences_by_tree, hp_json_add_array(funnels, "entries"));
    return funnels;
}

static double threshold_of(const struct hp_call *call)
{
    double threshold = hp_json_number(call->args, "threshold");
    return isnan(threshold) ? 1 : threshold;
}

static struct hp_error *compare(const struct hp_call *call, struct hp_result *result)
{
    HP_AUTO(cJSON) cJSON *all = hp_analysis_compare(result->baseline, result->run);
    if (!all->child)
        return hp_error_create(HP_ERROR_NOT_FOUND, "runs %s and %s have no measured node in common",
                               result->baseline->id, result->run->id);
    cJSON_Delete(result->data);
    result->data = hp_allocated(cJSON_CreateArray());
    double top = hp_json_number(call->args, "top"), room = top > 0 ? top : INFINITY;
    const cJSON *row;
    cJSON_ArrayForEach (row, all) {
        double points = fabs(hp_json_number(row, "delta"));
        if (points >= threshold_of(call) && room-- > 0)
            hp_json_add(result->data, NULL, cJSON_Duplicate(row, true));
        if (hp_equal(hp_json_text(row, "direction"), "regressed") &&
            points > hp_json_number(call->args, "fail_above"))
            result->exit_status = 1;
    }
    return NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    fputs("A: ", out);
    hp_analysis_write_heading(view, out, view->result->baseline);
    fputs("B: ", out);
    hp_analysis_write_heading(view, out, view->result->run);
    fputc('\n', out);
    hp_analysis_write_comparison(view, out, view->data, threshold_of(view->call));
    if (view->result->exit_status)
        fprintf(out, "Failed: a share of the slots got worse by more than %g points.\n",
                hp_json_number(view->call->args, "fail_above"));
    return NULL;
}

static struct hp_error *write_csv(const struct hp_view *view, FILE *out)
{
    hp_analysis_write_csv(
        out, "metric_name,value_a,value_b,delta,delta_percent,direction,unit,level", view->data);
    return NULL;
}

static const struct hp_comparison topdown_comparison = {
    .name = "topdown",
    .order = 30,
    .applies = hp_analysis_applies,
    .compare = compare,
    .render = {[HP_FORMAT_TEXT] = write_text, [HP_FORMAT_CSV] = write_csv},
};
HP_REGISTER(hp_comparison, topdown_comparison)
