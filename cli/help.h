// Help text, drawn from the operation table.
#ifndef HP_CLI_HELP_H
#define HP_CLI_HELP_H

#include "report/answer.h"

void hp_help_write_overview(const struct hp_view *view, FILE *out);
void hp_help_write_command(const struct hp_op *op, const struct hp_view *view, FILE *out);

// Each name follows a space.
void hp_help_write_formats(const struct hp_op *op, FILE *out);

// The pieces, for the manual page too. The caller frees them.
HP_NEVER_NULL char *hp_help_usage(const struct hp_op *op);
HP_NEVER_NULL char *hp_help_spelling(const struct hp_param *param); // -F, --frequency HZ
HP_NEVER_NULL char *hp_help_meaning(const struct hp_param *param);

#endif
