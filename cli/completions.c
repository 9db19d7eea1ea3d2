#include "base/text.h"
#include "cli/arguments.h"
#include "cli/help.h"

static bool has_flag(const struct hp_param *param)
{
    return !param->positional || param->flag;
}

static bool has_words(const struct hp_param *param)
{
    return param->choices || hp_equal(param->name, "format");
}

// Each word follows a space.
static void write_words(const struct hp_command *command, const struct hp_param *param, FILE *out)
{
    if (!param->choices)
        hp_help_write_formats(command, out);
    for (const char *const *choice = param->choices; choice && *choice; choice++)
        fprintf(out, " %s", *choice);
}

// For use between single quotes; `escaped` also get a backslash.
static void write_quoted(const char *text, const char *escaped, FILE *out)
{
    for (; *text; text++)
        *text == '\'' ? fputs("'\\''", out)
                      : fprintf(out, strchr(escaped, *text) ? "\\%c" : "%c", *text);
}

static void write_command_names(FILE *out)
{
    HP_EACH_COMMAND (command)
        fprintf(out, " %s", (*command)->name);
}

static void write_bash_command(const struct hp_command *command, FILE *out)
{
    HP_AUTO_VEC hp_params params = hp_command_params(command);
    fprintf(out, "    %s)\n        flags='", command->name);
    HP_EACH (param, params) {
        HP_AUTO_FREE char *flag = hp_param_flag(param);
        if (has_flag(param))
            fprintf(out, " --%s", flag);
    }
    fputs("'\n", out);
    HP_EACH (param, params) {
        HP_AUTO_FREE char *flag = hp_param_flag(param);
        if (!has_words(param))
            continue;
        fprintf(out, "        [[ $previous == %s%s ]] && words='", has_flag(param) ? "--" : "",
                has_flag(param) ? flag : command->name);
        write_words(command, param, out);
        fputs("'\n", out);
    }
    fputs("        ;;\n", out);
}

void hp_completions_write_bash(FILE *out)
{
    fputs("_hotprof() {\n    local command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]}\n"
          "    local previous=${COMP_WORDS[COMP_CWORD - 1]} flags='' words='' commands='",
          out);
    write_command_names(out);
    fputs(" help '\n    [[ $commands == *\" $command \"* ]] || command=record\n    case $command "
          "in\n",
          out);
    HP_EACH_COMMAND (command)
        write_bash_command(*command, out);
    fputs("    esac\n"
          "    [[ $COMP_CWORD == 1 || $previous == help ]] && words=$commands\n"
          "    [[ $current == -* ]] && words=$flags\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
          "    if ((COMP_CWORD == 1 && ${#COMPREPLY[@]} == 0)) && [[ $current != */* ]]; then\n"
          "        mapfile -t COMPREPLY < <(compgen -c -- \"$current\")\n    fi\n"
          "}\ncomplete -o default -F _hotprof hotprof\n",
          out);
}

static void write_zsh_value(const struct hp_command *command, const struct hp_param *param,
                            FILE *out)
{
    fprintf(out, ":%s:", param->name);
    if (!has_words(param)) {
        fputs("_files", out);
        return;
    }
    fputc('(', out);
    write_words(command, param, out);
    fputc(')', out);
}

static void write_zsh_option(const struct hp_command *command, const struct hp_param *param,
                             const char *spelling, FILE *out)
{
    fprintf(out, " \\\n            '%s%s[",
            param->type == HP_PARAM_LIST || param->type == HP_PARAM_LABELS || param->joins ? "*"
                                                                                           : "",
            spelling);
    write_quoted(param->help, "[]:\\", out);
    fputc(']', out);
    if (param->type != HP_PARAM_FLAG)
        write_zsh_value(command, param, out);
    fputc('\'', out);
}

static void write_zsh_command(const struct hp_command *command, FILE *out)
{
    HP_AUTO_VEC hp_params params = hp_command_params(command);
    fprintf(out, "    %s)\n        _arguments -S", command->name);
    HP_EACH (param, params) {
        HP_AUTO_FREE char *flag = hp_param_flag(param), *spelling = hp_format("--%s", flag);
        if (has_flag(param))
            write_zsh_option(command, param, spelling, out);
        if (param->letter)
            write_zsh_option(command, param, (char[]){'-', param->letter, '\0'}, out);
        if (param->type == HP_PARAM_COMMAND) {
            fputs(" \\\n            '*::command:_normal'", out);
        } else if (param->positional) {
            fprintf(out, " \\\n            '%s", param->type == HP_PARAM_LIST ? "*" : ":");
            write_zsh_value(command, param, out);
            fputc('\'', out);
        }
    }
    fputs("\n        ;;\n", out);
}

void hp_completions_write_zsh(FILE *out)
{
    fputs("#compdef hotprof\nlocal command=record\nlocal -a described=(\n", out);
    HP_EACH_COMMAND (command) {
        fprintf(out, "    '%s:", (*command)->name);
        write_quoted((*command)->summary, "", out);
        fputs("'\n", out);
    }
    fputs(")\nif ((CURRENT == 2)); then\n    _describe command described\n"
          "elif ((${described[(I)${(b)words[2]}:*]})); then\n    command=$words[2]\n    shift "
          "words\n    ((CURRENT--))\nfi\ncase $command in\n",
          out);
    HP_EACH_COMMAND (command)
        write_zsh_command(*command, out);
    fputs("esac\n", out);
}

static void write_fish_param(const struct hp_command *command, const struct hp_param *param,
                             FILE *out)
{
    if (!has_flag(param) && !has_words(param))
        return;
    HP_AUTO_FREE char *flag = hp_param_flag(param);
    fprintf(out, "complete -c hotprof -n '__hotprof_runs %s'", command->name);
    if (has_flag(param))
        fprintf(out, param->type == HP_PARAM_FLAG ? " -l %s" : " -l %s -r", flag);
    if (param->letter)
        fprintf(out, " -s %c", param->letter);
    if (has_words(param)) {
        fputs(" -f -a '", out);
        write_words(command, param, out);
        fputc('\'', out);
    }
    fputs(" -d '", out);
    write_quoted(param->help, "\\", out);
    fputs("'\n", out);
}

void hp_completions_write_fish(FILE *out)
{
    fputs("function __hotprof_runs\n    set -l words (commandline -opc)\n    contains -- "
          "\"$words[2]\"",
          out);
    write_command_names(out);
    fputs("\n    or set words[2] record\n    test \"$words[2]\" = $argv[1]\nend\n", out);
    HP_EACH_COMMAND (command) {
        fprintf(out, "complete -c hotprof -n 'test (count (commandline -opc)) = 1' -a %s -d '",
                (*command)->name);
        write_quoted((*command)->summary, "\\", out);
        fputs("'\n", out);
        HP_AUTO_VEC hp_params params = hp_command_params(*command);
        HP_EACH (param, params)
            write_fish_param(*command, param, out);
    }
}
