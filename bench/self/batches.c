// `batches N`: sorts 4 N batches and hashes 400. So `batches 106` spends exactly 6% more in
// sort_batch than `batches 100`, and the same in hash_batch. N may have a fraction.
#include <stdint.h>
#include <stdlib.h>

enum {
    SIZE = 4000,
    HASHES = 400
};

static uint32_t values[SIZE];
static volatile uint64_t sink;

static __attribute__((noinline)) void sort_batch(uint32_t seed)
{
    for (int i = 0; i < SIZE; i++)
        values[i] = seed = seed * 1664525 + 1013904223;
    for (int gap = SIZE / 2; gap; gap /= 2)
        for (int i = gap; i < SIZE; i++) {
            uint32_t value = values[i];
            int at = i;
            for (; at >= gap && values[at - gap] > value; at -= gap)
                values[at] = values[at - gap];
            values[at] = value;
        }
}

static __attribute__((noinline)) void hash_batch(uint64_t hash)
{
    for (int i = 0; i < 80 * SIZE; i++)
        hash = (hash ^ (uint64_t)i) * 0x100000001b3;
    sink = hash;
}

int main(int argc, char **argv)
{
    int sorts = (int)(4 * (argc > 1 ? strtod(argv[1], NULL) : 100));
    for (int i = 0; i < sorts || i < HASHES; i++) {
        if (i < sorts)
            sort_batch(i);
        if (i < HASHES)
            hash_batch(i);
    }
    return 0;
}
