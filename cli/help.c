#include "cli/help.h"

#include "base/text.h"
#include "cli/arguments.h"
#include "report/text/style.h"

void hp_help_write_overview(struct hp_view *view)
{
    FILE *out = view->out;
    fputs("hotprof finds out why a program is slow.\n\n"
          "Usage: hotprof [OPTIONS] [--] PROGRAM [ARGS...]    short for `hotprof record`\n"
          "       hotprof COMMAND [OPTIONS]\n\nCommands:\n",
          out);
    HP_EACH_COMMAND (command) {
        HP_AUTO_FREE char *prefix = hp_format("  %-16s ", (*command)->name);
        hp_write_wrapped(view, prefix, "%s", (*command)->summary);
    }
    fputs("\n`hotprof help COMMAND` lists a command's options.\n", out);
}

void hp_help_write_formats(const struct hp_command *command, FILE *out)
{
    for (int format = 0; format < HP_FORMAT_COUNT; format++)
        if (hp_command_has_format(command, format))
            fprintf(out, " %s", hp_format_names[format]);
}

char *hp_help_spelling(const struct hp_param *param)
{
    HP_AUTO_FREE char *flag = hp_param_flag(param);
    const char *value = param->type == HP_PARAM_FLAG ? ""
                        : param->placeholder         ? param->placeholder
                                                     : "VALUE";
    if (param->positional && !param->flag)
        return hp_strdup(value);
    const char *space = *value ? " " : "";
    return param->letter ? hp_format("-%c, --%s%s%s", param->letter, flag, space, value)
                         : hp_format("--%s%s%s", flag, space, value);
}

char *hp_help_meaning(const struct hp_param *param)
{
    return param->fallback ? hp_format("%s (default: %s)", param->help, param->fallback)
                           : hp_strdup(param->help);
}

char *hp_help_usage(const struct hp_command *command)
{
    HP_AUTO_VEC hp_params params = hp_command_params(command);
    char *usage = hp_format("hotprof %s [OPTIONS]", command->name);
    HP_EACH (param, params)
        if (param->positional)
            hp_append(&usage, param->required ? " %s" : " [%s]", param->placeholder);
    return usage;
}

static void write_param(const struct hp_param *param, struct hp_view *view)
{
    HP_AUTO_FREE char *spelling = hp_help_spelling(param), *meaning = hp_help_meaning(param);
    int indent = hp_starts_with(spelling, "--") ? (int)strlen("-x, ") : 0;
    HP_AUTO_FREE char *prefix = hp_format("  %*s%-*s ", indent, "", 26 - indent, spelling);
    hp_write_wrapped(view, prefix, "%s", meaning);
}

void hp_help_write_command(const struct hp_command *command, struct hp_view *view)
{
    FILE *out = view->out;
    HP_AUTO_VEC hp_params params = hp_command_params(command);
    HP_AUTO_FREE char *usage = hp_help_usage(command);
    fprintf(out, "Usage: %s\n\n", usage);
    hp_write_wrapped(view, "", "%s", command->summary);
    if (command->details) {
        fputc('\n', out);
        hp_write_wrapped(view, "", "%s", command->details);
    }
    fputc('\n', out);
    HP_EACH (param, params)
        write_param(param, view);
    fputs("\nFormats:", out);
    hp_help_write_formats(command, out);
    fputc('\n', out);
}
