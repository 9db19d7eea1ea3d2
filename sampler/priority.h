// For threads of ours that are of use only if they run as soon as they wake.
#ifndef HP_SAMPLER_PRIORITY_H
#define HP_SAMPLER_PRIORITY_H

// Of the calling thread. It may be refused.
void hp_ask_to_run_promptly(void);

#endif
