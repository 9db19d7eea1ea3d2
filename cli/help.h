// Help, the manual page and completions, drawn from the commands' declarations.
#ifndef HP_CLI_HELP_H
#define HP_CLI_HELP_H

#include "cli/command.h"

void hp_help_write_overview(struct hp_view *view);
void hp_help_write_command(const struct hp_command *command, struct hp_view *view);

// Each name follows a space.
void hp_help_write_formats(const struct hp_command *command, FILE *out);

// The pieces, for the manual page too. The caller frees them.
HP_NEVER_NULL char *hp_help_usage(const struct hp_command *command);
HP_NEVER_NULL char *hp_help_spelling(const struct hp_param *param); // -F, --frequency HZ
HP_NEVER_NULL char *hp_help_meaning(const struct hp_param *param);

// The manual page, in roff, drawn from the commands' declarations.
void hp_manual_write(FILE *out);

// Completion scripts, drawn from the commands' declarations. Where no command is named, they
// complete the options of `record` and a program.
void hp_completions_write_bash(FILE *out);
void hp_completions_write_zsh(FILE *out);
void hp_completions_write_fish(FILE *out);

#endif
