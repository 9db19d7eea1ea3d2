#include "report/run/drill.h"

#include <math.h>

#include "base/text.h"
#include "profile/call_tree.h"
#include "report/figures.h"

enum {
    TEXT_EDGES = 10,
    TEXT_ROWS = 20,
    DEFAULT_MIN_PCT = 1
};

bool hp_drill_is_wanted(const struct hp_call *call)
{
    const struct hp_param *params[] = {&hp_param_function, &hp_param_thread, &hp_param_of_event,
                                       &hp_param_module, &hp_param_by};
    for (size_t i = 0; i < HP_COUNT(params); i++)
        if (hp_json_string(call->args, params[i]->name))
            return true;
    return hp_json_bool(call->args, hp_param_tree.name);
}

bool hp_drill_is_by(const struct hp_call *call, const char *rows)
{
    return hp_equal(hp_json_text(call->args, hp_param_by.name), rows);
}

void hp_drill_add_scope(const struct hp_call *call, const struct hp_selection *selection,
                        const struct hp_account *account, cJSON *report)
{
    if (!selection->threads)
        return;
    size_t count = 0;
    for (size_t i = 0; i < selection->profile->threads.count; i++)
        count += selection->threads[i];
    cJSON *scope = hp_json_add_object(report, "selection");
    hp_json_add_string(scope, "thread", hp_json_string(call->args, hp_param_thread.name));
    hp_json_add_number(scope, "thread_count", count);
    hp_add_share(scope, "pct", "seconds", account, account->weight);
}

static void add_name(cJSON *row, const struct hp_profile *profile, uint32_t function)
{
    if (function == HP_CALL_TRUNCATED)
        hp_json_add_string(row, "name", HP_TRUNCATED_NAME);
    else
        hp_add_identity(row, profile, function);
}

static void add_function(const struct hp_call *call, const struct hp_selection *selection,
                         const struct hp_account *account, const bool *chosen, cJSON *function)
{
    HP_SCOPED(hp_calls_deinit) struct hp_calls calls = hp_calls_compute(selection, chosen);
    hp_add_focus(function, selection->profile, chosen, account, &calls);
    const struct {
        const char *key, *count_key;
        const hp_call_edges *edges;
    } sides[] = {{"callers", "caller_count", &calls.callers},
                 {"callees", "callee_count", &calls.callees}};
    size_t most = hp_report_row_limit(call, TEXT_EDGES);
    for (size_t side = 0; side < HP_COUNT(sides); side++) {
        const hp_call_edges *edges = sides[side].edges;
        hp_json_add_number(function, sides[side].count_key, edges->count);
        cJSON *rows = hp_json_add_array(function, sides[side].key);
        for (size_t i = 0; i < HP_MIN(edges->count, most); i++) {
            const struct hp_call_edge *edge = &edges->items[i];
            cJSON *row = hp_json_add_object(rows, NULL);
            add_name(row, selection->profile, edge->function);
            hp_add_place(row, edge->site ? edge->site->file : NULL,
                         edge->site ? edge->site->line : 0);
            hp_add_share(row, "pct", "seconds", account, edge->weight);
            hp_add_ratio(row, "share_pct", edge->weight, calls.total_weight);
        }
    }
}

// In pre-order and flat, since stacks can be deeper than JSON readers allow.
static void add_tree(const struct hp_call *call, const struct hp_selection *selection,
                     const struct hp_account *account, const bool *roots, cJSON *rows)
{
    HP_AUTO_VEC hp_call_tree tree = hp_call_tree_outline(selection, roots);
    double min_pct = hp_json_number(call->args, hp_param_min_pct.name);
    double least = tree.items[0].total_weight * (isnan(min_pct) ? DEFAULT_MIN_PCT : min_pct) / 100;
    HP_AUTO_VEC hp_index_vec next = {0}; // the node to visit at each depth
    HP_PUSH(next, tree.items[0].first_child);
    while (next.count) {
        unsigned *index = &next.items[next.count - 1];
        const struct hp_call_node *node = &tree.items[*index];
        if (!*index || node->total_weight < least) {
            next.count--;
            continue;
        }
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_number(row, "depth", next.count - 1);
        add_name(row, selection->profile, node->function);
        hp_add_share(row, "total_pct", "total_seconds", account, node->total_weight);
        hp_add_share(row, "self_pct", "self_seconds", account, node->self_weight);
        *index = node->next_sibling;
        HP_PUSH(next, node->first_child);
    }
}

struct thread_share {
    uint32_t thread;
    uint64_t samples, weight;
};

static int busiest_first(const void *left, const void *right)
{
    const struct thread_share *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight) : HP_ORDER(a->thread, b->thread);
}

static void add_threads(const struct hp_call *call, const struct hp_selection *selection,
                        const struct hp_account *account, cJSON *rows)
{
    const struct hp_profile *profile = selection->profile;
    HP_AUTO_FREE struct thread_share *shares = hp_alloc(profile->threads.count, sizeof(*shares));
    HP_EACH (sample, profile->samples) {
        if (!hp_selection_has(selection, sample))
            continue;
        shares[sample->thread].thread = sample->thread;
        shares[sample->thread].samples += sample->count;
        shares[sample->thread].weight += sample->weight;
    }
    qsort(shares, profile->threads.count, sizeof(*shares), busiest_first);
    size_t most = hp_report_row_limit(call, TEXT_ROWS);
    for (size_t i = 0; i < HP_MIN(profile->threads.count, most) && shares[i].samples; i++) {
        const struct hp_thread *thread = &profile->threads.items[shares[i].thread];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", thread->name);
        hp_json_add_number(row, "tid", thread->tid);
        hp_json_add_number(row, "pid", thread->pid);
        hp_json_add_string(row, "process", thread->process_name);
        hp_json_add_number(row, "samples", shares[i].samples);
        hp_add_share(row, "self_pct", "self_seconds", account, shares[i].weight);
    }
}

void hp_drill_add(const struct hp_call *call, const struct hp_selection *selection,
                  const struct hp_account *account, const bool *chosen, cJSON *report)
{
    hp_drill_add_scope(call, selection, account, report);
    if (hp_json_string(call->args, hp_param_function.name))
        add_function(call, selection, account, chosen, hp_json_add_object(report, "function"));
    if (hp_json_bool(call->args, hp_param_tree.name))
        add_tree(call, selection, account, chosen, hp_json_add_array(report, "call_tree"));

    HP_AUTO_FREE bool *stacks = chosen ? hp_stacks_through(selection->profile, chosen) : NULL;
    struct hp_selection narrowed = *selection;
    narrowed.stacks = stacks;
    if (hp_drill_is_by(call, "thread"))
        add_threads(call, &narrowed, account, hp_json_add_array(report, "by_thread"));
    if (hp_drill_is_by(call, "module"))
        hp_add_modules(report, &narrowed, account, hp_report_row_limit(call, TEXT_ROWS));
}
