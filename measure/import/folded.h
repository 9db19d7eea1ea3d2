// Folded stacks as a run: a line for each stack, `main;parse;next_token 12`.
#ifndef HP_MEASURE_IMPORT_FOLDED_H
#define HP_MEASURE_IMPORT_FOLDED_H

#include "profile/run.h"
#include "sampler/import/infile.h"

bool hp_folded_recognises(struct hp_cursor head);
HP_MUST_USE struct hp_error *hp_folded_import(struct hp_infile *input, const char *name,
                                              struct hp_run **out);

#endif
