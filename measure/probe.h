// Something that is measured beside the samples of a recording, and kept in the run's sections.
// Declare one with HP_REGISTER(hp_probe, ...). Every function may be NULL.
#ifndef HP_MEASURE_PROBE_H
#define HP_MEASURE_PROBE_H

#include "report/answer.h"
#include "sampler/sampler.h"

struct hp_probe {
    const struct hp_param *param; // one that it adds to `record`, or NULL
    void (*configure)(const struct hp_call *call, struct hp_sampler_options *options);
    // Called before the target starts. Returns the probe's state, or NULL to sit this run out.
    void *(*begin)(const struct hp_call *call, const struct hp_target *target,
                   const struct hp_sampler *sampler);
    // Sees every event, on the analysis thread. `location` is a sample's innermost one.
    void (*consume)(void *state, const struct hp_event *event, uint32_t location);
    // Called a few times a second on the main thread, perhaps while consume() runs.
    void (*tick)(void *state);
    // Called when the run is complete but for the probes.
    void (*finish)(void *state, const struct hp_sampler *sampler, struct hp_run *run);
    void (*destroy)(void *state);
};

HP_DECLARE_REGISTRY(hp_probe)

#endif
