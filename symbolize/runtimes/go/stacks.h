// Go's stacks beyond a switch to the system's stack, a signal handler's or C's. A sample copies
// only the stack in use, but the kernel's chain of frame pointers leads on into the goroutine's.
#ifndef HP_SYMBOLIZE_RUNTIMES_GO_STACKS_H
#define HP_SYMBOLIZE_RUNTIMES_GO_STACKS_H

#include "symbolize/runtimes/runtime.h"

extern const struct hp_runtime_reader hp_go_reader;

// Whether samples of this program should have that chain: it is Go's, or may start one that is.
bool hp_go_may_run(const char *path);

#endif
