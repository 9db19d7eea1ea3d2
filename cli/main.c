// Picks the command, runs it, and turns the outcome into output and an exit status.
#include <fcntl.h>

#include "base/invocation.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "measure/params.h"

enum {
    EXIT_USAGE = 2,
    EXIT_OWN_FAILURE = 125,
    EXIT_NOT_RUNNABLE = 126,
    EXIT_NOT_FOUND = 127,
};

// With a launched program, low statuses are the program's.
static int fail(struct hp_error *owned_error, bool launches)
{
    HP_AUTO(hp_error) struct hp_error *error = owned_error;
    hp_terminal_write_error(error);
    if (!launches)
        return error->code == HP_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
    if (error->code == HP_ERROR_PROGRAM_NOT_FOUND)
        return EXIT_NOT_FOUND;
    return error->code == HP_ERROR_PROGRAM_NOT_RUNNABLE ? EXIT_NOT_RUNNABLE : EXIT_OWN_FAILURE;
}

static struct hp_error *unknown_command(const char *name)
{
    return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "there is no command '%s'", name),
                         "`hotprof help` lists them");
}

static int show_help(const char *name, FILE *out)
{
    const struct hp_command *command = name ? hp_command_find(name) : NULL;
    struct hp_view view = hp_terminal_view(fileno(out));
    view.out = out;
    if (name && !command)
        return fail(unknown_command(name), false);
    if (command)
        hp_help_write_command(command, &view);
    else
        hp_help_write_overview(&view);
    return out == stdout ? EXIT_SUCCESS : EXIT_USAGE;
}

// Where the result has no place for notes, they go beside it. What went wrong while measuring or
// storing must also be seen when the result goes to a file, or cannot be written.
static void show_notes(const struct hp_command_run *run, const struct hp_output *output,
                       bool is_fresh, struct hp_note *choice)
{
    const struct hp_outcome *outcome = &run->outcome;
    bool is_seen = output->written && !output->path &&
                   (run->format == HP_FORMAT_TEXT || run->format == HP_FORMAT_JSON);
    if (output->written && outcome->answer && hp_answer_omits_notes(outcome->answer, run->format))
        hp_terminal_write_notes(&outcome->answer->notes);
    else if (!is_seen && is_fresh && outcome->run)
        hp_terminal_write_notes(&outcome->run->notes);
    else if (!is_seen && choice)
        hp_terminal_write_notes(&(hp_notes){choice, 1, 1});
}

static int execute(const struct hp_command *command, struct hp_command_line *line)
{
    struct hp_command_run run = {{HP_MOVE(line->args), .progress = hp_terminal_progress()},
                                 .format = line->format};
    bool launches = hp_arg(&run.call, &hp_param_command);
    struct hp_output output = {0};
    struct hp_error *error = hp_output_choose(
        line->output_path, launches ? STDERR_FILENO : STDOUT_FILENO, &run, &output);
    if (!error)
        error = command->run(&run);
    hp_progress_end(&run.call.progress);
    struct hp_note *choice = hp_outcome_explain_choice(&run.outcome);
    if (!error && (run.outcome.answer || run.stream))
        error = hp_output_write(&output, command, &run);
    show_notes(&run, &output, command->stores, choice);
    int status = run.outcome.exit_status ? run.outcome.exit_status
                                         : run.outcome.answer && run.outcome.answer->failed;
    hp_outcome_deinit(&run.outcome);
    hp_call_deinit(&run.call);
    return error ? fail(error, launches) : status;
}

// The command that a command line names, and how many words that took.
static struct hp_error *find_command(char **argv, const struct hp_command **command, int *words)
{
    bool serves = hp_invoked_as() == HP_AS_UPROF_MCP;
    const char *name = serves ? "mcp-serve" : hp_equal(argv[1], "--version") ? "version" : argv[1];
    *command = hp_command_find(name);
    *words = *command && !serves;
    if (!*command && hp_invoked_as() != HP_AS_HOTPROF)
        return unknown_command(name);
    *command = *command ? *command : hp_command_find("record");
    return NULL;
}

// Else a file of ours would get the number, and be taken for the stream. The stand-in can be
// neither read nor written, and a launched program finds the stream closed.
static void reserve_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
    reserve_closed_streams();
    hp_tune_heap();
    if (hp_invoked_as() != HP_AS_UPROF_MCP) {
        if (argc < 2)
            return show_help(NULL, stderr);
        if (hp_equal(argv[1], "help") || hp_equal(argv[1], "--help") || hp_equal(argv[1], "-h"))
            return show_help(argv[2], stdout);
    }
    const struct hp_command *command;
    int skipped;
    struct hp_error *error = find_command(argv, &command, &skipped);
    if (error)
        return fail(error, false);

    HP_SCOPED(hp_command_line_deinit) struct hp_command_line line = {0};
    error = hp_command_line_parse(command, argc - skipped, argv + skipped, &line);
    if (error)
        return fail(error->hint ? error : hp_error_hint(error, "see {help=%s}", command->name),
                    false);
    return line.wants_help ? show_help(command->name, stdout) : execute(command, &line);
}
