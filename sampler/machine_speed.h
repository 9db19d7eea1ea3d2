// Evidence of how fast the machine is just now.
#ifndef HP_SAMPLER_MACHINE_SPEED_H
#define HP_SAMPLER_MACHINE_SPEED_H

// The CPU seconds that a fixed piece of work takes, a few milliseconds.
double hp_time_reference_work(void);

#endif
