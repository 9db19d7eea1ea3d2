// From the names and times that people give to the samples and functions that they mean.
#ifndef HP_REPORT_SCOPE_H
#define HP_REPORT_SCOPE_H

#include "profile/selection.h"
#include "report/view.h"

// Zero is every thread, the whole time, and the first event that has samples.
struct hp_scope {
    const char *event;
    const char *thread, *process; // a glob on the name, or an id; of a process, also on its command
    const char *module, *function;
    double from_seconds, to_seconds; // the second is 0 for the run's end
    bool raw;                        // samples are shown where they fell
    const char *own;                 // see report/own_globs.h
};

static inline bool hp_scope_has_stretch(const struct hp_scope *scope)
{
    return scope->from_seconds > 0 || scope->to_seconds > 0;
}

// Moves the ends to the nearest ticks of the run, with a note if that is far. Fails if the run has
// no times, or none between them.
HP_MUST_USE struct hp_error *hp_scope_stretch(const struct hp_scope *scope,
                                              const struct hp_run *run, hp_notes *notes,
                                              struct hp_stretch *out);

HP_MUST_USE struct hp_error *hp_run_require_samples(const struct hp_run *run);

struct hp_focus {
    struct hp_scope scope;
    struct hp_selection selection;
    bool *threads;   // a flag per thread of the profile, or NULL for all
    bool *processes; // as in struct hp_choice
    bool *functions; // those that the module and the function's name choose, or NULL without either
};

// Fails, offering near names, if a name matches nothing or is ambiguous. Deinitialise `*out`, which
// starts as zero, either way. With `own`, it marks the run's functions anew.
HP_MUST_USE struct hp_error *hp_focus_on(const struct hp_scope *scope, const struct hp_run *run,
                                         hp_notes *notes, struct hp_focus *out);
void hp_focus_deinit(struct hp_focus *focus);

// Adds "stretch", and writes a line, unless it is the whole run.
void hp_stretch_add_json(const struct hp_run *run, struct hp_stretch stretch, cJSON *object);
void hp_stretch_write(struct hp_view *view, const struct hp_run *run, struct hp_stretch stretch);

// The same with "selection", which says what threads are shown.
void hp_focus_add_json(const struct hp_focus *focus, cJSON *object);
void hp_focus_write(const struct hp_focus *focus, struct hp_view *view);

#endif
