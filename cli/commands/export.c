// `export`.
#include "cli/commands/commands.h"
#include "report/params.h"
#include "store/blob.h"
#include "store/runs.h"

static const struct hp_param runs_param = HP_PARAM(
    "runs", LIST, "RUN...", "ids, unique prefixes, or last (default: last)", .positional = true);

static struct hp_error *write_runs(const struct hp_command_run *run, struct hp_view *view)
{
    return hp_blobs_write(&run->outcome.found, view->out);
}

static struct hp_error *load(const struct hp_call *call, const char *name, hp_run_list *runs)
{
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_TRY(hp_runs_load(hp_arg_text(call, &hp_param_db), name, (struct hp_run_filter){0}, &run));
    HP_EACH (earlier, *runs)
        if (strcmp((*earlier)->id, run->id) == 0)
            return NULL;
    HP_PUSH(*runs, HP_MOVE(run));
    return NULL;
}

static struct hp_error *export(struct hp_command_run *run)
{
    hp_run_list *runs = &run->outcome.found;
    HP_EACH_JSON (name, hp_arg(&run->call, &runs_param))
        HP_TRY(load(&run->call, name->valuestring, runs));
    if (!runs->count)
        HP_TRY(load(&run->call, NULL, runs));
    if (run->format == HP_FORMAT_HPRUN) {
        run->stream = write_runs;
        return NULL;
    }
    if (runs->count > 1)
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "the format '%s' holds one run",
                                             hp_format_names[run->format]),
                             "export them one by one, or together as a .hprun file");
    run->outcome.run = runs->items[--runs->count];
    return hp_report(run->outcome.run, &(struct hp_report_options){0}, &run->outcome.answer);
}

const struct hp_command hp_export_command = {
    .name = "export",
    .summary = "write stored runs to a file that `import` reads back whole",
    .details = "One run can also be written as a page or for another viewer, as `report` does.",
    .params = HP_PARAMS(&runs_param, &hp_param_db),
    .formats = HP_IN(HPRUN) | HP_IN(HTML) | HP_STACK_FORMATS,
    .run = export,
};
