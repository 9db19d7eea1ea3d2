// The manual page, in roff, drawn from the commands' declarations.
#ifndef HP_CLI_MANUAL_H
#define HP_CLI_MANUAL_H

#include <stdio.h>

void hp_manual_write(FILE *out);

#endif
