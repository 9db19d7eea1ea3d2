// `hotprof annotate`.
#include "measure/runs.h"
#include "report/annotate/listing.h"
#include "report/figures.h"
#include "report/run/drill.h"

static const struct hp_param function_param = {
    .name = "function",
    .letter = 'f',
    .required = true,
    .placeholder = "NAME",
    .help = "the function to show; the end of a qualified name will do",
};
static const struct hp_param source_dir_param = {
    .name = "source_dir",
    .placeholder = "DIR",
    .help = "look for source files here, if they are no longer where they were compiled",
};
static const struct hp_param no_instructions_param = {
    .name = "no_instructions",
    .type = HP_PARAM_FLAG,
    .help = "show source lines only",
};

static void add_function(struct hp_listing *listing, cJSON *function)
{
    HP_SCOPED(hp_calls_deinit)
    struct hp_calls calls = hp_calls_compute(&listing->selection, listing->functions);
    hp_add_focus(function, listing->selection.profile, listing->functions, &listing->account,
                 &calls);
    listing->name = hp_json_string(function, "name");
    listing->function_weight = calls.total_weight;
}

static struct hp_error *annotate(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_runs_load_profile(call, hp_json_string(call->args, hp_param_run.name), &result->run));
    HP_SCOPED(hp_listing_deinit) struct hp_listing listing = {.call = call, .run = result->run};
    HP_AUTO_FREE bool *functions = NULL;
    HP_TRY(hp_report_select(call, result->run, &listing.selection));
    HP_TRY(hp_report_choose_functions(call, &listing.selection, &functions));
    listing.functions = functions;
    listing.account = hp_selection_account(&listing.selection);
    hp_listing_open_columns(&listing);

    cJSON *answer = result->data;
    hp_json_add_string(answer, "run_id", result->run->id);
    hp_json_add_string(answer, "event",
                       result->run->profile->events.items[listing.selection.event].name);
    hp_drill_add_scope(call, &listing.selection, &listing.account, answer);
    add_function(&listing, hp_json_add_object(answer, "function"));
    listing.warnings = hp_json_add_array(answer, "warnings");
    hp_listing_add_lines(&listing, answer);
    if (hp_json_bool(call->args, no_instructions_param.name))
        hp_json_add_array(answer, "instructions");
    else
        hp_listing_add_instructions(&listing, answer);
    return NULL;
}

static const struct hp_op annotate_op = {
    .command = "annotate",
    .order = 40,
    .summary = "show a function's hot source lines and instructions",
    .details =
        "Source and instructions are read from the files as they are now, and a warning says "
        "when those have changed since the run.",
    .params = HP_PARAMS(&hp_param_run, &function_param, &hp_param_thread, &hp_param_of_event,
                        &hp_param_module, &source_dir_param, &no_instructions_param, &hp_param_top,
                        &hp_param_db),
    .effects = HP_EFFECT_CALLER_PATHS,
    .run = annotate,
    .render = {[HP_FORMAT_TEXT] = hp_listing_write_text, [HP_FORMAT_CSV] = hp_listing_write_csv},
};
HP_REGISTER(hp_op, annotate_op)
