// Labelling and storing a run that was just made.
#ifndef HP_MEASURE_KEEP_H
#define HP_MEASURE_KEEP_H

#include "profile/run.h"

struct hp_keeping {
    const char *database;  // as hp_store_open() takes it
    const cJSON *labels;   // an object of strings, or NULL
    const char *directory; // where the target ran; NULL for here
    bool no_store;
    // May be called, on another thread, with the labelled run while it is being stored. `stored` is
    // not set yet, and the run may still gain notes.
    void (*meanwhile)(void *context, const struct hp_run *run);
    void *context;
};

// The caller's labels win over those the run has, and those over automatic ones. A run of kind
// "import" gets no label that describes this machine. If storing fails, the run is saved to a file
// and gains notes that say so.
void hp_keep(struct hp_keeping keeping, struct hp_run *run);

// Keeps each of at least one, and takes the last off the list. Its notes then tell of the others.
HP_NEVER_NULL struct hp_run *hp_keep_all(struct hp_keeping keeping, hp_run_list *runs);

// Adds those that apply and that the run lacks. `directory` is where the target ran.
void hp_labels_add_automatic(struct hp_run *run, const char *directory);

#endif
