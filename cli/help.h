// Help text, drawn from the operation table.
#ifndef HP_CLI_HELP_H
#define HP_CLI_HELP_H

#include "ops/op.h"

void hp_help_write_overview(const struct hp_view *view, FILE *out);
void hp_help_write_command(const struct hp_op *op, const struct hp_view *view, FILE *out);

#endif
