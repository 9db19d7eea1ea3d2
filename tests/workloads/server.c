// Runs until it is killed: one lasting thread, and a stream of new ones doing as much work.
// Its main thread ends at once if it is given an argument.
#include <pthread.h>
#include <stdio.h>

#include "tests/workloads/burn.h"

static FRAME void *new_thread(void *unused)
{
    BURN(20);
    return unused;
}

static FRAME void *old_thread(void *unused)
{
    for (pthread_t thread; pthread_create(&thread, NULL, new_thread, NULL) == 0;) {
        pthread_join(thread, NULL);
        BURN(20);
    }
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    pthread_t thread;
    pthread_create(&thread, NULL, old_thread, NULL);
    fclose(fopen("ready", "w"));
    if (argc > 1)
        pthread_exit(NULL);
    return pthread_join(thread, NULL);
}
