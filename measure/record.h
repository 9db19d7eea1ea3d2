// Recording a profile, once or several times.
#ifndef HP_MEASURE_RECORD_H
#define HP_MEASURE_RECORD_H

#include "measure/pipeline.h"
#include "measure/subject.h"

struct hp_record_options {
    struct hp_subject subject;
    struct hp_pipeline_options pipeline;
    int repeats;
    bool leaves_node_alone; // NODE_OPTIONS is not added to
    int warmups;            // runs before those, which are not kept
    // Called when the program is about to start. May be NULL.
    void (*before_start)(void *context);
    void *context;
};

// The run is not stored yet.
HP_MUST_USE struct hp_error *hp_record(const struct hp_record_options *options, struct hp_run **out,
                                       struct hp_exit *exit);

#endif
