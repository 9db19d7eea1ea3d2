#include "report/run/function.h"

#include "profile/call_tree.h"
#include "report/figures.h"

enum {
    MOST_DEFINITIONS = 5,
    SCREENFUL = 10,
    FIGURES_WIDTH = 58,
    LEAST_NAME_WIDTH = 24
};

const char *hp_function_name(const struct hp_profile *profile, uint32_t function)
{
    return hp_call_node_name(profile, &(struct hp_call_node){.function = function});
}

void hp_add_function_name(cJSON *row, const struct hp_profile *profile, uint32_t function)
{
    if (function == HP_CALL_TRUNCATED)
        hp_json_add_string(row, "name", HP_TRUNCATED_NAME);
    else
        hp_add_identity(row, profile, function);
}

uint32_t hp_focus_function(const struct hp_focus *focus)
{
    uint32_t function = 0;
    while (!focus->functions[function])
        function++;
    return function;
}

static void add_definition(cJSON *row, const struct hp_profile *profile, uint32_t function)
{
    hp_add_identity(row, profile, function);
    hp_add_place(row, profile->functions.items[function].file,
                 profile->functions.items[function].line);
}

void hp_function_add_json(const struct hp_focus *focus, const struct hp_calls *calls, cJSON *object)
{
    const struct hp_profile *profile = focus->selection.profile;
    add_definition(object, profile, hp_focus_function(focus));
    hp_add_share(object, "self_pct", "self_seconds", &focus->selection.account, calls->self_weight);
    hp_add_share(object, "total_pct", "total_seconds", &focus->selection.account,
                 calls->total_weight);
    hp_json_add_number(object, "self_samples", calls->self_samples);
    hp_json_add_number(object, "total_samples", calls->total_samples);
    hp_json_add_bool(object, "recursive", calls->recursive);
    cJSON *definitions = hp_json_add_array(object, "definitions");
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (focus->functions[i])
            add_definition(hp_json_add_object(definitions, NULL), profile, i);
}

void hp_function_write(const struct hp_focus *focus, const struct hp_calls *calls,
                       struct hp_view *view)
{
    const struct hp_profile *profile = focus->selection.profile;
    int count = 0;
    hp_print(view, "\n");
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        const struct hp_function *function = &profile->functions.items[i];
        if (!focus->functions[i] || ++count > MOST_DEFINITIONS)
            continue;
        HP_AUTO_FREE char *place = hp_place_of(function->file, function->line,
                                               hp_module_name(profile, i)),
                          *name = hp_short_name(function->signature, 2 * view->width);
        hp_ink_print(view, HP_INK_BOLD, "%s", name);
        hp_ink_print(view, HP_INK_DIM, "  %s\n", place);
    }
    if (count > 1)
        hp_advise(view, HP_INK_PLAIN,
                  "%d functions have this name and count as one; tell them apart by signature, "
                  "FILE:NAME or {module}.\n",
                  count);
    hp_print(view, "%s in all, %s in its own code%s\n",
             hp_share(&focus->selection.account, calls->total_weight).text,
             hp_share(&focus->selection.account, calls->self_weight).text,
             calls->recursive ? "; recursive" : "");
}

void hp_edges_add_json(const struct hp_selection *selection, const struct hp_calls *calls,
                       struct hp_view *view, cJSON *object)
{
    for (int of_callers = 1; of_callers >= 0; of_callers--) {
        const hp_call_edges *edges = of_callers ? &calls->callers : &calls->callees;
        const char *key = of_callers ? "callers" : "callees";
        hp_json_add_number(object, of_callers ? "caller_count" : "callee_count", edges->count);
        cJSON *rows = hp_json_add_array(object, key);
        for (size_t i = 0, count = hp_view_rows(view, key, edges->count, SCREENFUL); i < count;
             i++) {
            const struct hp_call_edge *edge = &edges->items[i];
            cJSON *row = hp_json_add_object(rows, NULL);
            hp_add_function_name(row, selection->profile, edge->function);
            hp_add_place(row, edge->site ? edge->site->file : NULL,
                         edge->site ? edge->site->line : 0);
            hp_add_share(row, "pct", "seconds", &selection->account, edge->weight);
            hp_add_ratio(row, "share_pct", edge->weight, calls->total_weight);
        }
    }
}

void hp_edges_write(const struct hp_selection *selection, const struct hp_calls *calls,
                    bool of_callers, struct hp_view *view)
{
    const hp_call_edges *edges = of_callers ? &calls->callers : &calls->callees;
    hp_ink_print(view, HP_INK_BOLD, of_callers ? "\nCallers" : "\nCallees");
    hp_print(view, edges->count ? "\n" : ": none\n");
    if (!edges->count)
        return;
    HP_SCOPED(hp_table_deinit)
    struct hp_table table = {.alignment = "rrrll"};
    hp_table_add(&table, HP_INK_DIM, "share|of run|%s|function|call at",
                 hp_amount_title(&selection->account));
    size_t count = hp_view_wanted(view, edges->count, SCREENFUL);
    for (const struct hp_call_edge *edge = edges->items; edge < edges->items + count; edge++) {
        HP_AUTO_FREE char *place =
            edge->site ? hp_place_of(edge->site->file, edge->site->line, "") : hp_strdup("");
        HP_AUTO_FREE char *name =
            hp_short_name(hp_function_name(selection->profile, edge->function),
                          HP_MAX(view->width - FIGURES_WIDTH, LEAST_NAME_WIDTH));
        hp_table_add(&table, HP_INK_PLAIN, "%.1f%%",
                     hp_ratio_pct(edge->weight, calls->total_weight));
        hp_table_add_share(&table, &selection->account, edge->weight);
        hp_table_add(&table, HP_INK_PLAIN, "%s", name);
        hp_table_add(&table, HP_INK_DIM, "%s", place);
    }
    hp_table_write(&table, view);
    if (count < edges->count)
        hp_advise(view, HP_INK_PLAIN, "  and %zu more ({top=0} shows all)\n", edges->count - count);
}
