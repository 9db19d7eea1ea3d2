// Tells a loop whose body is one quick instruction from an empty one, which no clock can: it steps
// through the loop with the CPU's trap flag. For one thread at a time.
#ifndef HP_BENCH_HARNESS_STEPPER_H
#define HP_BENCH_HARNESS_STEPPER_H

void hp_stepper_start(void);

// The instructions since the start, less those that keep a loop going or only move a value to
// where a barrier wants it.
long hp_stepper_stop(void);

#endif
