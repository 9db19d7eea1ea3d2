// `gap_spinner SECONDS THREADS`: spins on the clock and prints the share of its time that went in
// gaps, which is the time taken from it. Gaps of over a millisecond are other processes' turns.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"

enum {
    LEAST_GAP_NS = 400,
    MOST_GAP_NS = 1000000,
    MOST_THREADS = 64
};

static int64_t duration_ns;
static _Atomic int64_t taken_ns, counted_ns;

static void *spin(void *unused)
{
    int64_t taken = 0, counted = 0;
    for (int64_t last = hp_now_ns(), now; counted < duration_ns; last = now) {
        now = hp_now_ns();
        int64_t gap = now - last > MOST_GAP_NS ? 0 : now - last;
        counted += gap;
        taken += gap > LEAST_GAP_NS ? gap : 0;
    }
    taken_ns += taken;
    counted_ns += counted;
    return unused;
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    duration_ns = strtod(argv[1], NULL) * 1e9;
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, spin, NULL);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%.6f\n", (double)taken_ns / counted_ns);
    return 0;
}
