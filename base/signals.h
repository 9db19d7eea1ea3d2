// The signals that ask us to stop.
#ifndef HP_BASE_SIGNALS_H
#define HP_BASE_SIGNALS_H

#include <signal.h>

// Without SIGHUP if that is ignored, as under nohup.
static inline sigset_t hp_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGQUIT);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

#endif
