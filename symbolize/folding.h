// A linker may fold identical functions into one. The caller's debug information often says which
// of them the source code called, and the stack is then given that name.
#ifndef HP_SYMBOLIZE_FOLDING_H
#define HP_SYMBOLIZE_FOLDING_H

#include "symbolize/modules.h"

// Call it once the profile's locations have their frames.
void hp_folding_resolve(struct hp_modules *modules);

#endif
