// Functions written in assembly, for tests of what is read from code.
#ifndef HP_TESTS_STALLS_CODE_H
#define HP_TESTS_STALLS_CODE_H

#include "symbolize/stalls/flow.h"
#include "tests/support/shell.h"

enum {
    CODE_START = 0x1000
};

// Assembles Intel syntax, with semicolons between instructions. The caller destroys the flow.
struct hp_flow *assemble(const char *text);

#endif
