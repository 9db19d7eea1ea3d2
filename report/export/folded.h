// The folded-stack format that flame graph tools read: `outer;inner samples`, a line per stack.
#ifndef HP_REPORT_EXPORT_FOLDED_H
#define HP_REPORT_EXPORT_FOLDED_H

#include "profile/selection.h"

void hp_folded_write(const struct hp_selection *selection, FILE *out);

#endif
