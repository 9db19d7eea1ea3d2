// Whether a JVM's compiled code has exact source positions. By default it has them only at calls
// and safepoints; with the option DebugNonSafepoints, what is compiled from then on has them all.
#ifndef HP_SYMBOLIZE_RUNTIMES_JAVA_POSITIONS_H
#define HP_SYMBOLIZE_RUNTIMES_JAVA_POSITIONS_H

#include "symbolize/runtimes/java/layout.h"

// Zero has yet to look.
struct hp_java_positions {
    bool is_known;
    uint64_t exact_from_ns;   // by the clock of samples
    uint32_t last_inexact_id; // the newest compilation that was seen to be older than that
};

// With `may_change`, turns the option on, unless the user has turned it off. Every way of giving it
// from outside either makes the JVM print a line, or does not reach one that a script starts.
void hp_java_positions_find(struct hp_java_positions *positions, const struct hp_jvm *jvm,
                            bool may_change);

// For a sample in the code of a compilation, which the JVM numbers in order.
bool hp_java_positions_are_exact(struct hp_java_positions *positions, uint32_t compilation,
                                 uint64_t time_ns);

#endif
