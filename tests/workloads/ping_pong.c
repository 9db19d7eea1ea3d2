// ping_pong TURNS: two threads on one CPU hand a byte back and forth, which switches about as often
// as a machine can. Prints the CPU seconds that they took.
#define _GNU_SOURCE 1
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int there[2], back[2];

static void *answer(void *unused)
{
    for (char ball; read(there[0], &ball, 1) == 1 && write(back[1], &ball, 1) == 1;)
        continue;
    return unused;
}

int main(int argc, char **argv)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    pthread_t partner;
    if (argc != 2 || sched_setaffinity(0, sizeof(one), &one) || pipe(there) || pipe(back) ||
        pthread_create(&partner, NULL, answer, NULL))
        return 2;
    char ball = 0;
    for (long turns = atol(argv[1]); turns > 0; turns--)
        if (write(there[1], &ball, 1) != 1 || read(back[0], &ball, 1) != 1)
            return 1;
    close(there[1]);
    pthread_join(partner, NULL);
    printf("%f\n", (double)clock() / CLOCKS_PER_SEC);
    return 0;
}
