// crowd THREADS: runs until it is killed. So many threads sleep, one computes in old_thread() and
// naps, and in turn with it new threads and new processes compute as much.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static FRAME void *sleep_for_good(void *unused)
{
    pause();
    return unused;
}

static FRAME void *new_thread(void *unused)
{
    BURN(15);
    return unused;
}

static FRAME void doze(void)
{
    usleep(25000);
    NO_TAIL_CALL();
}

static FRAME void new_process(void)
{
    doze();
    BURN(15);
    _exit(0);
}

static FRAME void *old_thread(void *unused)
{
    for (pthread_t thread; pthread_create(&thread, NULL, new_thread, NULL) == 0;) {
        pthread_join(thread, NULL);
        BURN(15);
        if (!fork())
            new_process();
        wait(NULL);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 65536);
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
        if (pthread_create(&thread, &small, sleep_for_good, NULL))
            return 1;
    pthread_create(&thread, NULL, old_thread, NULL);
    fclose(fopen("ready", "w"));
    return pthread_join(thread, NULL);
}
