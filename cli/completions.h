// Completion scripts, drawn from the commands' declarations. Where no command is named, they
// complete the options of `record` and a program.
#ifndef HP_CLI_COMPLETIONS_H
#define HP_CLI_COMPLETIONS_H

#include <stdio.h>

void hp_completions_write_bash(FILE *out);
void hp_completions_write_zsh(FILE *out);
void hp_completions_write_fish(FILE *out);

#endif
