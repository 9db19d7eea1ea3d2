// What a comparison says of a figure, be it a time, a share of slots or a benchmark.
#ifndef HP_BASE_VERDICT_H
#define HP_BASE_VERDICT_H

#include <stdbool.h>
#include <stddef.h>

enum hp_verdict {
    HP_VERDICT_UNKNOWN, // it was not measured, or nothing is known of its error
    HP_UNCHANGED,
    HP_IMPROVED,
    HP_REGRESSED,
    HP_CHANGED, // both ways, or in a way that is neither better nor worse
    HP_ADDED,
    HP_REMOVED,
    HP_BROKEN,
};

// NULL for HP_VERDICT_UNKNOWN.
static inline const char *hp_verdict_name(enum hp_verdict verdict)
{
    static const char *const names[] = {NULL,      "unchanged", "improved", "regressed",
                                        "changed", "added",     "removed",  "broken"};
    return names[verdict];
}

static inline bool hp_verdict_is_clear(enum hp_verdict verdict)
{
    return verdict == HP_IMPROVED || verdict == HP_REGRESSED;
}

#endif
