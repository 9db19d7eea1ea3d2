// The stacks of a HotSpot JVM. The frames are in the sample; only what their code and methods are,
// which seldom changes, is read from the process.
#ifndef HP_SYMBOLIZE_RUNTIMES_JAVA_JAVA_H
#define HP_SYMBOLIZE_RUNTIMES_JAVA_JAVA_H

#include "symbolize/runtimes/runtime.h"

extern const struct hp_runtime_reader hp_java_reader;

#endif
