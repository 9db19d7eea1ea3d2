// Gives each repeat of a program the input that the first had.
//
// Inherited files are wound back. What comes through a pipe is kept, and handed on in a new pipe;
// a program that does not read it leaves it unread.
#ifndef HP_SAMPLER_INPUT_H
#define HP_SAMPLER_INPUT_H

#include "base/error.h"

enum {
    HP_MOST_KEPT_INPUT_MIB = 1024
};

struct hp_input;

HP_NEVER_NULL struct hp_input *hp_input_create(void);
void hp_input_destroy(struct hp_input *input);
HP_DEFINE_CLEANUP(hp_input, hp_input_destroy)

// Before each repeat. `*fd` is for the program's standard input, or 0 if ours will do; it lasts
// until the next call.
HP_MUST_USE struct hp_error *hp_input_rewind(struct hp_input *input, int *fd);

#endif
