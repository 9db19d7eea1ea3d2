// `record`, which is also what plain `hotprof PROGRAM` does, `import`, `report` and `annotate`.
#include "base/text.h"
#include "cli/commands/commands.h"
#include "measure/import/importer.h"
#include "measure/params.h"
#include "profile/function_search.h"
#include "report/annotate/listing.h"
#include "report/params.h"
#include "report/run/function.h"
#include "report/text/style.h"

enum {
    LONGEST_TYPED_NAME = 48
};

#define REPORT_FORMATS (HP_IN(CSV) | HP_IN(HTML) | HP_STACK_FORMATS)

static struct hp_error *report_on(struct hp_command_run *run)
{
    struct hp_report_options options = hp_report_options_of(&run->call);
    return hp_report(run->outcome.run, &options, &run->outcome.answer);
}

static void draft_report(void *context, const struct hp_run *made)
{
    struct hp_command_run *run = context;
    struct hp_report_options options = hp_report_options_of(&run->call);
    HP_AUTO(hp_answer) struct hp_answer *answer = NULL;
    HP_AUTO(hp_error) struct hp_error *error = hp_report(made, &options, &answer);
    if (!error)
        run->outcome.answer = HP_MOVE(answer);
}

static struct hp_keeping keeping_with_draft(struct hp_command_run *run)
{
    struct hp_keeping keeping = hp_keeping_of(&run->call);
    keeping.meanwhile = draft_report;
    keeping.context = run;
    return keeping;
}

// A run that could not be stored has gained notes since the draft.
static struct hp_error *finish_report(struct hp_command_run *run)
{
    if (run->outcome.answer && run->outcome.run->stored)
        return NULL;
    hp_answer_destroy(HP_MOVE(run->outcome.answer));
    return report_on(run);
}

// The options that keep the next command to what this one showed.
static char *scope_flags(const struct hp_command_run *run, const struct hp_report *report)
{
    const struct hp_scope *scope = &report->options.scope;
    const char *event = scope->event                              ? scope->event
                        : report->diagnosis.next == HP_NEXT_WAITS ? "wait"
                                                                  : NULL;
    const char *const pairs[][2] = {
        {"--event", event},
        {"--process", report->diagnosis.next == HP_NEXT_SLOWEST_PROCESS ? NULL : scope->process},
        {"--thread", scope->thread},
        {"--own", scope->own}};
    // The database's address may hold a password.
    char *flags = hp_strdup(hp_arg(&run->call, &hp_param_db) ? " --db …" : "");
    for (size_t i = 0; i < HP_COUNT(pairs); i++) {
        HP_AUTO_FREE char *value =
            pairs[i][1] ? hp_text_command((char *[]){(char *)pairs[i][1], NULL}) : NULL;
        if (value)
            hp_append(&flags, " %s %s", pairs[i][0], value);
    }
    if (report->stretch.from_ns)
        hp_append(&flags, " --from %.9g", report->stretch.from_ns / 1e9);
    if (report->stretch.to_ns)
        hp_append(&flags, " --to %.9g", report->stretch.to_ns / 1e9);
    return flags;
}

static char *function_flag(const struct hp_report *report)
{
    const char *whole = hp_function_name(report->run->profile, report->diagnosis.function);
    HP_AUTO_FREE char *bare = hp_bare_name(whole), *name = hp_text_command((char *[]){bare, NULL});
    if (strlen(name) <= LONGEST_TYPED_NAME)
        return hp_format(" --function %s", name);
    return hp_strdup(report->diagnosis.next == HP_NEXT_LINES && !report->options.scope.function
                         ? ""
                         : " --function NAME");
}

static void suggest_next_step(const struct hp_command_run *run, struct hp_view *view)
{
    const struct hp_report *report = (const struct hp_report *)run->outcome.answer;
    enum hp_next_step next = report->diagnosis.next;
    if (!report->run->stored)
        return;
    hp_ink_print(view, HP_INK_DIM, "\nStored as run %.8s.", report->run->id);
    HP_AUTO_FREE char *flags = scope_flags(run, report),
                      *choice = next == HP_NEXT_PROCESSES ? hp_strdup(" --by process")
                                : next == HP_NEXT_SLOWEST_PROCESS
                                    ? hp_format(" --process %u", report->processes.items->life.pid)
                                : next == HP_NEXT_TREE ? hp_strdup(" --tree")
                                : next                 ? function_flag(report)
                                                       : NULL;
    if (choice)
        hp_ink_print(view, HP_INK_DIM, " Next: hotprof %s %.8s%s%s",
                     next == HP_NEXT_LINES ? "annotate" : "report", report->run->id, flags, choice);
    hp_print(view, "\n");
}

void hp_choose_following(struct hp_target_options *target, bool once)
{
    target->follows |= target->limit_seconds > 0 ||
                       (once && isatty(STDERR_FILENO) && tcgetpgrp(STDERR_FILENO) == getpgrp());
}

static struct hp_error *record(struct hp_command_run *run)
{
    struct hp_record_options options = hp_record_options_of(&run->call);
    hp_choose_following(&options.subject.target, options.repeats == 1);
    struct hp_exit exit;
    HP_TRY(hp_record(&options, &run->outcome.run, &exit));
    run->outcome.exit_status = exit.status;
    hp_keep(keeping_with_draft(run), run->outcome.run);
    return finish_report(run);
}

const struct hp_command hp_record_command = {
    .name = "record",
    .summary = "sample a program, a running process or the system, and report its hotspots",
    .params =
        HP_PARAMS(HP_TARGET_PARAMS, &hp_param_frequency, &hp_param_event, &hp_param_repeat,
                  HP_KEEP_PARAMS, &hp_param_top, &hp_param_raw, &hp_param_own, &hp_param_no_topdown,
                  &hp_param_no_switches, &hp_param_no_waits, &hp_param_no_node_options,
                  &hp_param_interpreter_frames, &hp_param_warmup_runs),
    .formats = REPORT_FORMATS,
    .stores = true,
    .run = record,
    .sign_off = suggest_next_step,
};

static struct hp_error *import(struct hp_command_run *run)
{
    HP_TRY(hp_import_and_keep(hp_arg_text(&run->call, &hp_param_file), &run->call.progress,
                              keeping_with_draft(run), &run->outcome.run));
    return finish_report(run);
}

const struct hp_command hp_import_command = {
    .name = "import",
    .summary = "read another tool's recording or exported runs, store it and report on it",
    .details =
        "It reads perf.data, the text of `perf script`, folded stacks, pprof, Perfetto traces and "
        "the text of ftrace or atrace. Each may be compressed with gzip, zstd or xz. "
        "Of a SQLite database of topdown-profiler's or hotprof's, it takes every run.",
    .params = HP_PARAMS(HP_LIKE(hp_param_file, .help = "the recording; - is standard input"),
                        HP_REPORT_PARAMS, HP_KEEP_PARAMS),
    .formats = REPORT_FORMATS,
    .stores = true,
    .run = import,
    .sign_off = suggest_next_step,
};

static struct hp_error *report(struct hp_command_run *run)
{
    HP_TRY(hp_runs_load_named(&run->call, &run->outcome.run));
    return report_on(run);
}

const struct hp_command hp_report_command = {
    .name = "report",
    .summary = "show a stored run's hotspots, a function's callers and callees, or the call tree",
    .details = "Percentages are of all the CPU time of the run, or of the stretch of it, whatever "
               "part is shown. `-o page.html` writes a page with a timeline, a flame graph and "
               "source, and `-o cpu.pprof` a file for "
               "`go tool pprof`.",
    .params = HP_PARAMS(&hp_param_run, HP_REPORT_PARAMS, &hp_param_db),
    .formats = REPORT_FORMATS,
    .run = report,
    .sign_off = suggest_next_step,
};

static const struct hp_param no_instructions_param =
    HP_FLAG("no_instructions", "show source lines only");

static struct hp_error *annotate(struct hp_command_run *run)
{
    const struct hp_call *call = &run->call;
    HP_TRY(hp_runs_load_named(call, &run->outcome.run));
    const struct hp_listing_options options = {hp_scope_of(call),
                                               hp_arg_text(call, &hp_param_source_dir),
                                               !hp_arg_flag(call, &no_instructions_param)};
    return hp_annotate(run->outcome.run, &options, &run->outcome.answer);
}

const struct hp_command hp_annotate_command = {
    .name = "annotate",
    .summary = "show a function's hot source lines and instructions",
    .details = "Source and instructions are read from the files as they are now, and a warning "
               "says when those have changed since the run.",
    .params = HP_PARAMS(
        &hp_param_run,
        HP_LIKE(hp_param_function, .help = "the function to show, by default the hottest; the end "
                                           "of a qualified name will do"),
        HP_SCOPE_PARAMS, &hp_param_own, &hp_param_source_dir, &no_instructions_param, &hp_param_top,
        &hp_param_db),
    .formats = HP_IN(CSV),
    .run = annotate,
};
