// tree SEED: a random tree of threads and processes, which exec, daemonise, end early and crash.
// Each process adds the CPU milliseconds that the kernel accounts to it to the file `spent`.
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/burn.h"

enum {
    DEEPEST = 3
};

static void *work(void *ms)
{
    BURN(*(int *)ms);
    return NULL;
}

static _Noreturn void end(unsigned seed)
{
    struct timespec spent;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &spent);
    dprintf(open("spent", O_WRONLY | O_CREAT | O_APPEND, 0666), "%f\n",
            spent.tv_sec * 1e3 + spent.tv_nsec / 1e6);
    if (rand_r(&seed) % 4 == 0)
        raise(rand_r(&seed) % 2 ? SIGSEGV : SIGKILL);
    _exit(0);
}

static _Noreturn void live(unsigned seed, int depth)
{
    for (int children = depth == DEEPEST ? 0 : 2 + rand_r(&seed) % 2; children--;) {
        unsigned own = rand_r(&seed), way = rand_r(&seed) % 4;
        pid_t child = fork();
        if (child && way == 0)
            waitpid(child, NULL, 0);
        if (child)
            continue;
        char words[2][16];
        snprintf(words[0], sizeof(words[0]), "%u", own);
        snprintf(words[1], sizeof(words[1]), "%d", depth + 1);
        if (way == 1)
            execl("/proc/self/exe", "tree", words[0], words[1], NULL);
        if (way == 2 && (setsid(), fork()))
            end(own);
        live(own, depth + 1);
    }
    pthread_t threads[3];
    int count = rand_r(&seed) % 4, ms = rand_r(&seed) % 3 * 6;
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, &ms);
    BURN(rand_r(&seed) % 20);
    for (int i = 0; i < count && ms < 10; i++) // the others are cut short
        pthread_join(threads[i], NULL);
    end(seed);
}

int main(int argc, char **argv)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    live(strtoul(argv[1], NULL, 10), argc > 2 ? strtol(argv[2], NULL, 10) : 0);
}
