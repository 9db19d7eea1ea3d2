#include "cli/arguments.h"
#include "cli/help.h"

static const char opening[] =
    ".TH HOTPROF 1 \"\" \"hotprof " HP_VERSION "\" \"User Commands\"\n"
    ".SH NAME\nhotprof \\- find out why a program is slow, and whether a change helped\n"
    ".SH SYNOPSIS\n.B hotprof\n[\\fIOPTIONS\\fR] [\\-\\-] \\fIPROGRAM\\fR [\\fIARGS\\fR...]\n"
    ".br\n.B hotprof\n\\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n"
    ".SH DESCRIPTION\n"
    "hotprof samples a program, a running process or the whole system, and reports its hottest\n"
    "functions with an account of what could not be measured. Runs are stored, and can be "
    "compared.\n"
    "The first form is short for \\fBhotprof record\\fR; options end at the name of the program.\n"
    ".SH OPTIONS OF EVERY COMMAND\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    "With a launched program: its status, or 128 plus its signal; 125 if hotprof failed, 126 if "
    "the\n"
    "program is not executable, and 127 if it was not found. Otherwise 0, or 1 for a failure.\n"
    "A wrong command line gives 2.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B HOTPROF_DEBUGINFOD\nIf 1, debug files are fetched from the servers in "
    "DEBUGINFOD_URLS.\n"
    ".TP\n.B HOTPROF_DB\nThe database: a file, or a postgresql:// URL.\n"
    ".TP\n.B HOTPROF_CACHE_MB\nThe bound of the cache, 1024 by default; 0 turns it off.\n"
    ".TP\n.B HOTPROF_CPUID\nOverrides the detection of the CPU.\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".SH FILES\n.TP\n.I $XDG_DATA_HOME/hotprof/runs.db\nThe default database.\n"
    ".TP\n.I $XDG_CACHE_HOME/hotprof/\nThe cache of debug information. It may be deleted.\n"
    ".SH SEE ALSO\n.BR perf_event_open (2),\nand the pages installed under share/doc/hotprof.\n";

// Takes `text`, and writes it as a line that roff cannot mistake for a request.
static void write_line(FILE *out, const char *request, char *owned_text)
{
    HP_AUTO_FREE char *text = owned_text;
    fprintf(out, "%s\\&", request);
    for (const char *c = text; *c; c++)
        *c == '\\'  ? fputs("\\e", out)
        : *c == '-' ? fputs("\\-", out)
        : *c == '"' ? fputs("\\(dq", out)
                    : fputc(*c, out);
    fputc('\n', out);
}

static void write_params(FILE *out, const struct hp_param *params, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_line(out, ".TP\n.B ", hp_help_spelling(&params[i]));
        write_line(out, "", hp_help_meaning(&params[i]));
    }
}

static void write_command(FILE *out, const struct hp_command *command)
{
    write_line(out, ".SS ", hp_help_usage(command));
    write_line(out, "", hp_format("%s.", command->summary));
    if (command->details)
        write_line(out, "", hp_strdup(command->details));
    HP_AUTO_VEC hp_params params = {0};
    hp_params_add(&params, command->params);
    write_params(out, params.items, params.count);
    fputs(".PP\nFormats:", out);
    hp_help_write_formats(command, out);
    fputc('\n', out);
}

void hp_manual_write(FILE *out)
{
    fputs(opening, out);
    HP_AUTO_VEC hp_params shared = hp_command_params(&(struct hp_command){0});
    write_params(out, shared.items, shared.count);
    fputs(".SH COMMANDS\n", out);
    HP_EACH_COMMAND (command)
        write_command(out, *command);
    fputs(closing, out);
}
