// What is unsure or missing in the frames that language runtimes told of.
#ifndef HP_REPORT_RUN_RUNTIME_ADVICE_H
#define HP_REPORT_RUN_RUNTIME_ADVICE_H

#include "profile/selection.h"

// Shares of the stacks. Each counts once, for the gravest doubt that it holds.
struct hp_doubts {
    double pct[HP_DOUBT_COUNT];
    double unread_pct;                    // all that lack frames
    const char *stand_in[HP_DOUBT_COUNT]; // the name of a frame with that doubt, or NULL
};

struct hp_doubts hp_doubts_of(const struct hp_selection *selection);

void hp_warn_of_doubts(const struct hp_selection *selection, hp_notes *notes);

#endif
