// thread_clocks THREADS WORK_MS ROUNDS SLEEP_MS: each thread works and sleeps by turns; the nth is
// named wN and, with STAGGER set, works n times as long. Writes `tid milliseconds` by each thread's
// own CPU clock to the file `clocks`.
#define _GNU_SOURCE 1
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

static double work_ms, sleep_ms;
static long rounds;

struct worker {
    pthread_t thread;
    long number;
    pid_t tid;
    double cpu_ms;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    char name[32];
    snprintf(name, sizeof(name), "w%ld", worker->number);
    pthread_setname_np(pthread_self(), name);
    double each_ms = getenv("STAGGER") ? work_ms * worker->number : work_ms;
    for (long round = 0; round < rounds; round++) {
        for (double end_ms = thread_ms() + each_ms; thread_ms() < end_ms;)
            for (volatile int turn = 0; turn < 2000; turn++)
                continue;
        if (sleep_ms > 0)
            usleep(sleep_ms * 1000);
    }
    worker->tid = gettid();
    worker->cpu_ms = thread_ms();
    return NULL;
}

int main(int argc, char **argv)
{
    FILE *out = argc == 5 ? fopen("clocks", "w") : NULL;
    if (!out)
        return 2;
    long count = atol(argv[1]);
    work_ms = atof(argv[2]);
    rounds = atol(argv[3]);
    sleep_ms = atof(argv[4]);
    struct worker *workers = calloc(count, sizeof(*workers));
    for (long i = 0; i < count; i++) {
        workers[i].number = i + 1;
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (long i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    for (long i = 0; i < count; i++)
        fprintf(out, "%d %.6f\n", workers[i].tid, workers[i].cpu_ms);
    free(workers);
    return fclose(out) != 0;
}
