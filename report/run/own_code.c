#include "report/run/own_code.h"

#include "profile/function_search.h"
#include "report/annotate/source.h"
#include "report/figures.h"

enum {
    SCREENFUL = 5,
    LEAST_SHOWN_PCT = 5, // of a row beside the first, and of all beside the selection
    QUOTED_ROWS = 10,
    QUOTED_IN_TEXT = 3,
    LEAST_QUOTED_PCT = 5,
    FIGURES_WIDTH = 19,
    LEAST_NAME_WIDTH = 20,
};

char *hp_own_cost_callee(const struct hp_profile *profile, const struct hp_own_cost *cost)
{
    if (cost->call == HP_NO_FRAME)
        return NULL;
    const struct hp_function *function =
        &profile->functions.items[profile->frames.items[cost->call].function];
    return profile->modules.items[function->module].kind == HP_MODULE_KERNEL
               ? hp_strdup("[kernel]")
               : hp_bare_name(function->name);
}

size_t hp_own_code_rows(const hp_own_costs *costs, struct hp_view *view)
{
    size_t count = hp_view_wanted(view, costs->count, SCREENFUL);
    while (count && view->brief && view->top != 0 &&
           100 * costs->items[count - 1].weight < LEAST_SHOWN_PCT * costs->items->weight)
        count--;
    return hp_view_room(view, "own_code", count);
}

static char *quote(const struct hp_selection *selection, const struct hp_own_cost *cost)
{
    const struct hp_profile *profile = selection->profile;
    const struct hp_frame *frame = &profile->frames.items[cost->frame];
    return hp_source_quote(selection->run, profile->functions.items[cost->function].module,
                           frame->file, frame->line);
}

void hp_own_code_add_json(const hp_own_costs *costs, const struct hp_selection *selection,
                          struct hp_view *view, cJSON *object)
{
    cJSON *rows = hp_json_add_array(object, "own_code");
    for (size_t i = 0, count = hp_own_code_rows(costs, view); i < count; i++) {
        const struct hp_own_cost *cost = &costs->items[i];
        const struct hp_frame *frame = &selection->profile->frames.items[cost->frame];
        HP_AUTO_FREE char *callee = hp_own_cost_callee(selection->profile, cost),
                          *source = i < QUOTED_ROWS ? quote(selection, cost) : NULL;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_add_identity(row, selection->profile, cost->function);
        hp_add_place(row, frame->file, frame->line);
        hp_add_share(row, "pct", "seconds", &selection->account, cost->weight);
        hp_add_ratio(row, "self_pct", cost->self_weight, selection->account.whole_weight);
        hp_add_ratio(row, "line_pct", cost->line_weight, selection->account.whole_weight);
        hp_json_add_string(row, "calls", callee);
        hp_json_add_string(row, "source", source);
    }
}

static void write_row(const struct hp_selection *selection, const struct hp_own_cost *cost,
                      int name_width, struct hp_view *view)
{
    const struct hp_profile *profile = selection->profile;
    const struct hp_frame *frame = &profile->frames.items[cost->frame];
    double pct = hp_account_pct(&selection->account, cost->weight);
    HP_AUTO_FREE char *name =
                          hp_short_name(profile->functions.items[cost->function].name, name_width),
                      *place = hp_place_of(frame->file, frame->line,
                                           hp_module_name(profile, cost->function)),
                      *callee = hp_own_cost_callee(profile, cost);
    hp_ink_print(view, hp_heat_ink(pct), "%6.1f%%", pct);
    hp_print(view, "  %8s  %s%*s  %s", hp_amount(&selection->account, cost->weight).text, name,
             name_width - hp_text_width(name), "", place);
    int room =
        view->width - FIGURES_WIDTH - name_width - hp_text_width(place) - hp_text_width("   → ");
    HP_AUTO_FREE char *shown =
        callee ? hp_short_name(callee, HP_MAX(room, LEAST_NAME_WIDTH)) : NULL;
    if (shown)
        hp_ink_print(view, HP_INK_DIM, " → %s", shown);
    hp_print(view, "\n");
}

void hp_own_code_write(const hp_own_costs *costs, const struct hp_selection *selection,
                       struct hp_view *view)
{
    hp_own_costs shown = *costs;
    double weight = 0;
    HP_EACH (cost, *costs)
        weight += cost->weight;
    if (!(shown.count = hp_own_code_rows(costs, view)) ||
        hp_ratio_pct(weight, selection->account.weight) < LEAST_SHOWN_PCT)
        return;
    int name_width = 0,
        most_width = HP_MAX((view->width - FIGURES_WIDTH) * 2 / 5, LEAST_NAME_WIDTH);
    HP_EACH (cost, shown) {
        HP_AUTO_FREE char *name =
            hp_short_name(selection->profile->functions.items[cost->function].name, most_width);
        name_width = HP_MAX(name_width, hp_text_width(name));
    }
    hp_ink_print(view, HP_INK_BOLD, "\nYour code");
    hp_print(view, ", with the library and kernel code under it:\n");
    HP_EACH (cost, shown) {
        write_row(selection, cost, name_width, view);
        bool is_quoted = cost < shown.items + QUOTED_IN_TEXT &&
                         hp_ratio_pct(cost->weight, selection->account.weight) >= LEAST_QUOTED_PCT;
        HP_AUTO_FREE char *source = is_quoted ? quote(selection, cost) : NULL;
        if (!source)
            continue;
        HP_AUTO_FREE char *text =
            hp_text_elide(source, HP_MAX(view->width - FIGURES_WIDTH - 2, LEAST_NAME_WIDTH));
        hp_ink_print(view, HP_INK_DIM, "%*s│ %s\n", FIGURES_WIDTH, "", text);
    }
}
