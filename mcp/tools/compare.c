// Tools that compare two stored runs.
#include "base/text.h"
#include "mcp/fit.h"
#include "mcp/tools/tools.h"
#include "measure/pairs/params.h"
#include "report/compare/hotspots.h"
#include "report/text/style.h"
#include "report/topdown/comparison.h"

#define RUN_PARAMS                                                                                 \
    HP_LIKE(hp_param_run_a, .required = true),                                                     \
        HP_LIKE(hp_param_run_b, .required = true, .help = "the run after")
#define VIEW_PARAMS &hp_param_compare_by, &hp_param_top, &hp_param_of_event, HP_STRETCH_PARAMS

static void say_largest_move(struct hp_reply *reply)
{
    const struct hp_difference *largest = NULL;
    HP_EACH (change, ((const struct hp_topdown_comparison *)reply->outcome.answer)->changes)
        if (hp_verdict_is_clear(change->difference.verdict) &&
            (!largest || fabs(change->difference.delta) > fabs(largest->delta)))
            largest = &change->difference;
    if (largest)
        hp_tool_say(reply, "The largest change is %s, which %s from %.1f%% to %.1f%% of the slots.",
                    largest->a->path, hp_verdict_name(largest->verdict), largest->a->value,
                    largest->b->value);
    else
        hp_tool_say(reply, "No significant differences in the shares of the slots.");
}

static void say_verdict(struct hp_reply *reply)
{
    const struct hp_hotspot_changes *changes =
        (const struct hp_hotspot_changes *)reply->outcome.answer;
    HP_AUTO_FREE char *verdict = hp_hotspot_changes_verdict(changes);
    hp_tool_say(reply, "%s", verdict);
    HP_EACH (note, changes->answer.notes)
        if (note->code == HP_NOTE_WALL_TIME_DIFFERS || note->code == HP_NOTE_RESULTS_DIFFER)
            hp_tool_say(reply, "%s", note->cause);
    size_t screenful = HP_SCREENFUL_OF_CHANGES;
    HP_EACH (function, changes->comparison.own_code) {
        if (!hp_verdict_is_clear(function->self.verdict))
            continue;
        screenful = HP_CHANGES_BELOW_OWN_CODE;
        HP_AUTO_FREE char *name = hp_short_name(function->name, HP_NAME_COLUMNS);
        hp_tool_say(reply, "In your code, %s %s most.", name,
                    hp_verdict_name(function->self.verdict));
        break;
    }
    struct hp_view view = hp_reply_view(reply);
    if (hp_view_wanted(&view, changes->changed_count, screenful) < changes->changed_count)
        HP_PUSH(reply->cuts, hp_format("%zu functions changed; a larger top_n gives more",
                                       changes->changed_count));
}

static struct hp_error *load(struct hp_reply *reply)
{
    struct hp_outcome *outcome = &reply->outcome;
    HP_TRY(hp_runs_load_pair(&reply->call, &outcome->baseline, &outcome->run));
    hp_json_add_string(reply->extra, "run_id_a", outcome->baseline->id);
    hp_json_add_string(reply->extra, "run_id_b", outcome->run->id);
    if (hp_equal(outcome->baseline->id, outcome->run->id))
        hp_tool_say(reply, "A and B are the same run, so this says nothing about a change.");
    return NULL;
}

static struct hp_error *compare(struct hp_reply *reply)
{
    static void (*const say[])(struct hp_reply *) = {[HP_COMPARED_BENCHMARKS] =
                                                         hp_tool_say_benchmark_changes,
                                                     [HP_COMPARED_HOTSPOTS] = say_verdict,
                                                     [HP_COMPARED_TOPDOWN] = say_largest_move};
    HP_TRY(load(reply));
    struct hp_compare_options options = hp_compare_options_of(&reply->call);
    enum hp_compared by;
    HP_TRY(hp_compare(reply->outcome.baseline, reply->outcome.run, &options, &by,
                      &reply->outcome.answer));
    say[by](reply);
    return NULL;
}

static void trim(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    (void)reply, (void)view;
    hp_tool_shorten_names(data, "own_code");
    hp_tool_shorten_names(data, "functions");
    hp_tool_shorten_names(data, "unchanged_functions");
}

static const struct hp_key comparison_keys[] = {
    {"run_id_a", HP_KEY_STRING, "the run before"},
    {"run_id_b", HP_KEY_STRING, "the run after"},
    {"verdict", HP_KEY_STRING,
     "of profiles: improved, regressed, unchanged, or broken if B failed"},
    {"total", HP_KEY_OBJECT, "of profiles: CPU time in a and b, delta_pct and margin_pct"},
    {"functions", HP_KEY_OBJECTS, "of profiles: the functions that changed, with the same"},
    {"own_code", HP_KEY_OBJECTS, "of profiles: the user's that changed, with library time"},
    {"changes", HP_KEY_OBJECTS, "of top-down or benchmark runs: the rows that were compared"},
    {0},
};

const struct hp_tool hp_compare_runs_tool = {
    .name = "compare_runs",
    .title = "Compare two runs",
    .summary =
        "Say whether a change helped, and where, from stored runs of any kind before and after it.",
    .params = HP_PARAMS(RUN_PARAMS, VIEW_PARAMS),
    .keys = comparison_keys,
    .trim = trim,
    .run = compare,
};

const struct hp_tool hp_compare_labels_tool = {
    .name = "compare_by_labels",
    .title = "Compare by labels",
    .summary = "Compare, as compare_runs does, the newest runs that have two sets of labels.",
    .params = HP_PARAMS(HP_LIKE(hp_param_label_a, .required = true),
                        HP_LIKE(hp_param_label_b, .required = true), &hp_param_filter_process,
                        VIEW_PARAMS),
    .keys = comparison_keys,
    .trim = trim,
    .run = compare,
};

static struct hp_error *compare_commands(struct hp_reply *reply)
{
    struct hp_outcome *outcome = &reply->outcome;
    HP_TRY(hp_pairs_of_call(&reply->call, &outcome->baseline, &outcome->run));
    hp_json_add_string(reply->extra, "run_id_a", outcome->baseline->id);
    hp_json_add_string(reply->extra, "run_id_b", outcome->run->id);
    struct hp_compare_options options = hp_compare_options_of(&reply->call);
    HP_TRY(hp_compare(outcome->baseline, outcome->run, &options, &(enum hp_compared){0},
                      &outcome->answer));
    say_verdict(reply);
    return NULL;
}

// Their count stays, and compare_runs lists them.
static void trim_unchanged(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    cJSON_DeleteItemFromObjectCaseSensitive(data, "unchanged_functions");
    trim(reply, view, data);
}

const struct hp_tool hp_compare_commands_tool = {
    .name = "compare_commands",
    .title = "Compare two commands",
    .summary = "Run two shell commands in pairs and say whether the second is faster, and where.",
    .details = "This sees far smaller changes than compare_runs, and notices different output.",
    .params = HP_PARAMS(HP_LIKE(hp_param_command_a, .required = true),
                        HP_LIKE(hp_param_command_b, .required = true), HP_PAIR_PARAMS,
                        &hp_param_labels, HP_LIKE(hp_param_top, .fallback = "4")),
    .keys = comparison_keys,
    .trim = trim_unchanged,
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES | HP_EFFECT_CALLER_PATHS,
    .more = "compare_runs",
    .run = compare_commands,
};

static const struct hp_param param_title_a =
    HP_PARAM("title_a", STRING, NULL, "column title for the first run", .argument = "label_a",
             .fallback = "Baseline");
static const struct hp_param param_title_b =
    HP_PARAM("title_b", STRING, NULL, "column title for the second run", .argument = "label_b",
             .fallback = "Comparison");

static struct hp_error *compare_funnel(struct hp_reply *reply)
{
    const struct hp_call *call = &reply->call;
    struct hp_outcome *outcome = &reply->outcome;
    HP_TRY(load(reply));
    HP_TRY(hp_run_require_topdown(outcome->baseline));
    HP_TRY(hp_run_require_topdown(outcome->run));
    hp_compare_funnels(outcome->baseline, outcome->run, hp_arg_text(call, &param_title_a),
                       hp_arg_text(call, &param_title_b), hp_arg_number(call, &hp_param_depth),
                       &outcome->answer);
    const struct hp_topdown_comparison *funnels =
        (const struct hp_topdown_comparison *)outcome->answer;
    if (!isnan(funnels->useful_a + funnels->useful_b))
        hp_tool_say(reply, "Useful work went from %.1f%% to %.1f%% of the slots.",
                    funnels->useful_a, funnels->useful_b);
    say_largest_move(reply);
    return NULL;
}

const struct hp_tool hp_compare_funnel_tool = {
    .name = "compare_funnel",
    .title = "Compare two funnels",
    .summary = "Show the pipeline slot funnels of two top-down runs side by side.",
    .params = HP_PARAMS(RUN_PARAMS, &param_title_a, &param_title_b,
                        HP_LIKE(hp_param_depth, .fallback = "2")),
    .keys = HP_KEYS({"useful_work_a", HP_KEY_NUMBER, "percent of slots that retired before"},
                    {"useful_work_b", HP_KEY_NUMBER, "and after"},
                    {"entries", HP_KEY_OBJECTS,
                     "metric_name, value_a, value_b, delta, direction, unit, level"}),
    .run = compare_funnel,
};
