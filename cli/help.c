#include "cli/help.h"

#include "cli/arguments.h"
#include "ops/text/style.h"

void hp_help_write_overview(const struct hp_view *view, FILE *out)
{
    fputs("hotprof finds out why a program is slow.\n\n"
          "Usage: hotprof [OPTIONS] [--] PROGRAM [ARGS...]    short for `hotprof record`\n"
          "       hotprof COMMAND [OPTIONS]\n\nCommands:\n",
          out);
    HP_AUTO_VEC hp_op_list ops = hp_ops_in_order();
    HP_EACH (op, ops) {
        if (!(*op)->command)
            continue;
        HP_AUTO_FREE char *prefix = hp_format("  %-16s ", (*op)->command);
        hp_write_wrapped(view, out, prefix, (*op)->summary);
    }
    fputs("\n`hotprof help COMMAND` lists a command's options.\n", out);
}

static void write_param(const struct hp_param *param, const struct hp_view *view, FILE *out)
{
    HP_AUTO_FREE char *flag = hp_param_flag(param);
    const char *value = param->type == HP_PARAM_FLAG ? ""
                        : param->placeholder         ? param->placeholder
                                                     : "VALUE";
    HP_AUTO_FREE char *spelling = param->positional && !param->flag ? hp_strdup(value)
                                  : param->letter
                                      ? hp_format("-%c, --%s %s", param->letter, flag, value)
                                      : hp_format("    --%s %s", flag, value);
    HP_AUTO_FREE char *prefix = hp_format("  %-26s ", spelling);
    HP_AUTO_FREE char *help = param->fallback
                                  ? hp_format("%s (default: %s)", param->help, param->fallback)
                                  : hp_strdup(param->help);
    hp_write_wrapped(view, out, prefix, help);
}

void hp_help_write_command(const struct hp_op *op, const struct hp_view *view, FILE *out)
{
    HP_AUTO_VEC hp_params params = hp_command_params(op);
    fprintf(out, "Usage: hotprof %s [OPTIONS]", op->command);
    HP_EACH (param, params)
        if ((*param)->positional)
            fprintf(out, (*param)->required ? " %s" : " [%s]", (*param)->placeholder);
    fputs("\n\n", out);
    hp_write_wrapped(view, out, "", op->summary);
    if (op->details) {
        fputc('\n', out);
        hp_write_wrapped(view, out, "", op->details);
    }
    fputc('\n', out);
    HP_EACH (param, params)
        write_param(*param, view, out);
    fputs("\nFormats:", out);
    for (int format = 0; format < HP_FORMAT_COUNT; format++)
        if (hp_op_has_format(op, format))
            fprintf(out, " %s", hp_format_names[format]);
    fputc('\n', out);
}
