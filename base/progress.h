// How long work tells its caller that it is getting on.
#ifndef HP_BASE_PROGRESS_H
#define HP_BASE_PROGRESS_H

#include "base/cleanup.h"

struct hp_progress {
    // May be NULL. `total` is 0 if unknown, and a NULL `message` says that the work is over.
    void (*report)(void *context, double done, double total, const char *message);
    void *context;
    void (*launched)(void *context, int pid); // told of a program that has started; may be NULL
};

HP_PRINTF(4)
void hp_progress_report(const struct hp_progress *progress, double done, double total,
                        const char *format, ...);
void hp_progress_end(const struct hp_progress *progress);

#endif
