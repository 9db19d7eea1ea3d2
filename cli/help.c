#include "cli/help.h"

#include "base/text.h"
#include "cli/arguments.h"
#include "report/text/style.h"

void hp_help_write_overview(const struct hp_view *view, FILE *out)
{
    fputs("hotprof finds out why a program is slow.\n\n"
          "Usage: hotprof [OPTIONS] [--] PROGRAM [ARGS...]    short for `hotprof record`\n"
          "       hotprof COMMAND [OPTIONS]\n\nCommands:\n",
          out);
    HP_AUTO_VEC hp_op_list ops = hp_commands_in_order();
    HP_EACH (op, ops) {
        HP_AUTO_FREE char *prefix = hp_format("  %-16s ", (*op)->command);
        hp_write_wrapped(view, out, prefix, (*op)->summary);
    }
    fputs("\n`hotprof help COMMAND` lists a command's options.\n", out);
}

void hp_help_write_formats(const struct hp_op *op, FILE *out)
{
    for (int format = 0; format < HP_FORMAT_COUNT; format++)
        if (hp_op_has_format(op, format))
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

char *hp_help_usage(const struct hp_op *op)
{
    HP_AUTO_VEC hp_params params = hp_op_params(op);
    char *usage = hp_format("hotprof %s [OPTIONS]", op->command);
    HP_EACH (param, params) {
        if (!(*param)->positional)
            continue;
        HP_AUTO_FREE char *before = usage;
        usage = hp_format((*param)->required ? "%s %s" : "%s [%s]", before, (*param)->placeholder);
    }
    return usage;
}

static void write_param(const struct hp_param *param, const struct hp_view *view, FILE *out)
{
    HP_AUTO_FREE char *spelling = hp_help_spelling(param), *meaning = hp_help_meaning(param);
    int indent = hp_starts_with(spelling, "--") ? (int)strlen("-x, ") : 0;
    HP_AUTO_FREE char *prefix = hp_format("  %*s%-*s ", indent, "", 26 - indent, spelling);
    hp_write_wrapped(view, out, prefix, meaning);
}

void hp_help_write_command(const struct hp_op *op, const struct hp_view *view, FILE *out)
{
    HP_AUTO_VEC hp_params params = hp_command_params(op);
    HP_AUTO_FREE char *usage = hp_help_usage(op);
    fprintf(out, "Usage: %s\n\n", usage);
    hp_write_wrapped(view, out, "", op->summary);
    if (op->details) {
        fputc('\n', out);
        hp_write_wrapped(view, out, "", op->details);
    }
    fputc('\n', out);
    HP_EACH (param, params)
        write_param(*param, view, out);
    fputs("\nFormats:", out);
    hp_help_write_formats(op, out);
    fputc('\n', out);
}
