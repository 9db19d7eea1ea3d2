// Samples a target into a run: joins the sampler, the assembly of the run's tables, and what is
// counted beside the samples.
//
// Start it, start the target, wait for that, stop it, finish the target, finish it.
#ifndef HP_MEASURE_PIPELINE_H
#define HP_MEASURE_PIPELINE_H

#include "measure/slot_sampling.h"

struct hp_pipeline_options {
    struct hp_sampler_options sampler;
    bool with_topdown;      // levels 1 and 2, where there are counters
    bool shows_interpreter; // its native frames, beside those of the code that it runs
    // NULL, or what to sample beside the events. It is finished with the pipeline.
    struct hp_slot_sampling *slots;
    // Says whether to keep a sample, on the analysis thread. NULL keeps all.
    bool (*keeps)(void *context, const struct hp_event *sample);
    void *context;
};

struct hp_pipeline;

// `target` and `run` must outlive it.
HP_MUST_USE struct hp_error *hp_pipeline_start(const struct hp_pipeline_options *options,
                                               const struct hp_target *target, struct hp_run *run,
                                               struct hp_pipeline **out);
void hp_pipeline_destroy(struct hp_pipeline *pipeline);
HP_DEFINE_CLEANUP(hp_pipeline, hp_pipeline_destroy)

// Call it a few times a second. Returns the samples so far.
uint64_t hp_pipeline_tick(struct hp_pipeline *pipeline);

void hp_pipeline_stop(struct hp_pipeline *pipeline);
void hp_pipeline_finish(struct hp_pipeline *pipeline);

bool hp_pipeline_sees_kernel(const struct hp_pipeline *pipeline);

#endif
