// Picks the operation, runs it, and turns the outcome into output and an exit status.
#include "base/invocation.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/terminal.h"

enum {
    EXIT_USAGE = 2,
    EXIT_OWN_FAILURE = 125,
    EXIT_NOT_RUNNABLE = 126,
    EXIT_NOT_FOUND = 127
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

static struct hp_error *unknown_command(const char *command)
{
    return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "there is no command '%s'", command),
                         "`hotprof help` lists them");
}

static int show_help(const char *command, FILE *out)
{
    const struct hp_op *op = command ? hp_op_find_command(command) : NULL;
    struct hp_view view = hp_terminal_view(fileno(out));
    if (command && !op)
        return fail(unknown_command(command), false);
    if (op)
        hp_help_write_command(op, &view, out);
    else
        hp_help_write_overview(&view, out);
    return out == stdout ? EXIT_SUCCESS : EXIT_USAGE;
}

// What went wrong while measuring or storing must be seen, also when the result does not show it.
static void repeat_warnings(const struct hp_op *op, const struct hp_output *output,
                            enum hp_format format, const struct hp_run *run)
{
    bool shown = !output->path && (format == HP_FORMAT_TEXT || format == HP_FORMAT_JSON);
    if (shown || !run || !(op->effects & HP_EFFECT_STORES))
        return;
    const cJSON *warning;
    cJSON_ArrayForEach (warning, run->warnings)
        hp_terminal_write_error(&(struct hp_error){.message = warning->valuestring});
}

static int run(const struct hp_op *op, const struct hp_command_line *line)
{
    bool launches = hp_json_get(line->args, "command");
    struct hp_call call = {
        .args = line->args, .format = line->format, .progress = hp_terminal_progress()};
    HP_SCOPED(hp_output_deinit) struct hp_output output = {0};
    HP_SCOPED(hp_result_deinit) struct hp_result result = {0};
    struct hp_error *error = hp_output_open(
        line->output_path, launches ? STDERR_FILENO : STDOUT_FILENO, line->format, &output);
    if (!error)
        error = hp_op_run(op, &call, &result);
    hp_call_progress_end(&call);
    if (!error)
        error = hp_output_write(&output, op, &call, &result);
    repeat_warnings(op, &output, line->format, result.run);
    return error ? fail(error, launches) : result.exit_status;
}

// The operation that a command line names, and how many words that took.
static struct hp_error *find_op(char **argv, const struct hp_op **op, int *words)
{
    bool serves = hp_invoked_as() == HP_AS_UPROF_MCP;
    const char *command = serves                           ? "mcp-serve"
                          : hp_equal(argv[1], "--version") ? "version"
                                                           : argv[1];
    *op = hp_op_find_command(command);
    *words = *op && !serves;
    if (!*op && hp_invoked_as() != HP_AS_HOTPROF)
        return unknown_command(command);
    *op = *op ? *op : hp_op_find_command("record");
    return NULL;
}

int main(int argc, char **argv)
{
    if (hp_invoked_as() != HP_AS_UPROF_MCP) {
        if (argc < 2)
            return show_help(NULL, stderr);
        if (hp_equal(argv[1], "help") || hp_equal(argv[1], "--help") || hp_equal(argv[1], "-h"))
            return show_help(argv[2], stdout);
    }
    const struct hp_op *op;
    int skipped;
    struct hp_error *error = find_op(argv, &op, &skipped);
    if (error)
        return fail(error, false);

    HP_SCOPED(hp_command_line_deinit) struct hp_command_line line = {0};
    error = hp_command_line_parse(op, argc - skipped, argv + skipped, &line);
    if (error)
        return fail(error->hint ? error
                                : hp_error_hint(error, "see `hotprof help %s`", op->command),
                    false);
    return line.wants_help ? show_help(op->command, stdout) : run(op, &line);
}
