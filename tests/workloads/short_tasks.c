// short_tasks threads|processes COUNT MICROSECONDS
// Runs so many tasks, one after another, and then spends as much in long_task() as all of them did
// in short_task().
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static double task_ms, *spent_ms;

static FRAME void *short_task(void *unused)
{
    double start = thread_ms(), now = start;
    while (now < start + task_ms) {
        for (long turn = 0; turn < 50000; turn++)
            __asm__ volatile("" : "+r"(turn));
        now = thread_ms();
    }
    *spent_ms += now - start;
    return unused;
}

static FRAME void long_task(double ms)
{
    BURN(ms);
}

static int run_thread(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, short_task, NULL) || pthread_join(thread, NULL);
}

static int run_process(void)
{
    pid_t child = fork();
    if (!child)
        _exit(short_task(NULL) != NULL);
    return child < 0 || waitpid(child, NULL, 0) < 0;
}

int main(int argc, char **argv)
{
    spent_ms =
        mmap(NULL, sizeof(*spent_ms), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc != 4 || spent_ms == MAP_FAILED)
        return 2;
    task_ms = strtod(argv[3], NULL) / 1000;
    for (long left = strtol(argv[2], NULL, 10); left; left--)
        if (strcmp(argv[1], "threads") == 0 ? run_thread() : run_process())
            return 1;
    long_task(*spent_ms);
    return 0;
}
