// Steps over the interpreted and compiled frames in a sample's copy of a Java thread's stack.
#ifndef HP_SYMBOLIZE_RUNTIMES_JAVA_FRAMES_H
#define HP_SYMBOLIZE_RUNTIMES_JAVA_FRAMES_H

#include "symbolize/runtimes/java/code.h"

// Replaces the sites from `first` on, up to where native code called Java. Returns the index of
// that code's first site, or 0 if it was not reached.
size_t hp_java_walk(struct hp_java_code *code, struct hp_walk *walk, size_t first);

#endif
