#include "base/progress.h"

#include "base/memory.h"

void hp_progress_report(const struct hp_progress *progress, double done, double total,
                        const char *format, ...)
{
    if (!progress->report)
        return;
    HP_AUTO_FREE char *message = HP_WITH_ARGUMENTS(hp_vformat, format);
    progress->report(progress->context, done, total, message);
}

void hp_progress_end(const struct hp_progress *progress)
{
    if (progress->report)
        progress->report(progress->context, 0, 0, NULL);
}
