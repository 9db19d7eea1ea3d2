// Loops that stall, and twins that run like code without stalling. `slow_loops NAME MS MB` runs one
// for MS of CPU time over MB of memory, a power of two or 0 for 16 KB. Lines that stall are marked.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define LOOP __attribute__((noinline))
#else
#define LOOP __attribute__((noipa))
#endif

enum {
    TURNS = 1 << 16,
    BLOCK = 512
};

static double milliseconds;
static size_t words;
static uint64_t *table;
static volatile uint64_t sink;

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

#define REPEAT for (double end = now_ms() + milliseconds; now_ms() < end;)

static inline uint64_t mix(uint64_t x)
{
    x *= 0x9e3779b97f4a7c15;
    return x ^ x >> 29;
}

struct link {
    struct link *next;
    uint64_t value, rest[30];
};

LOOP struct link *walk(struct link *at)
{
    uint64_t sum = 0;
    for (int i = 0; i < TURNS; i++) {
        sum += at->value; // walk stalls
        at = at->next;
    }
    sink = sum;
    return at;
}

LOOP struct link *follow(struct link *at)
{
    for (int i = 0; i < TURNS; i++)
        at = at->next; // follow stalls
    return at;
}

static struct link *make_ring(void)
{
    struct link *links = (struct link *)table;
    size_t count = words * sizeof(*table) / sizeof(*links);
    for (size_t i = 0; i < count; i++)
        links[i].next = &links[(i * 1103515245 + 12345) & (count - 1)];
    return links;
}

LOOP uint64_t gather(const uint8_t *bytes, uint64_t mask, uint64_t seed)
{
    uint64_t sum = 0;
    for (uint64_t i = seed; i < seed + TURNS; i++) {
        uint64_t place = mix(i) & mask;
        sum += bytes[place]; // gather stalls
    }
    return sum;
}

LOOP void scatter(uint64_t *to, uint64_t mask, uint64_t seed)
{
    for (uint64_t i = seed; i < seed + TURNS; i++) {
        uint64_t place = mix(i) & mask;
        to[place] += i; // scatter stalls
    }
}

LOOP uint64_t look_up(const uint64_t *keys, uint64_t mask, uint64_t seed)
{
    uint64_t probes = 0;
    for (uint64_t key = seed; key < seed + TURNS; key++) {
        uint64_t slot = mix(key) & mask;
        while (keys[slot] > 1) // look_up stalls
            slot = (slot + 1) & mask;
        probes += slot;
    }
    return probes;
}

LOOP uint64_t sweep(const uint64_t *from, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i += 8)
        sum += from[i]; // sweep stalls
    return sum;
}

// It passes over as much memory, but waits for its own arithmetic.
LOOP uint64_t digest(const uint8_t *from, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash * 31 + from[i];
    return hash;
}

// Its addresses lie all over the table, but it stays in each block for long.
LOOP uint64_t dwell(const uint64_t *block, uint64_t at)
{
    for (int i = 0; i < TURNS; i++)
        at = (block[at % BLOCK] + at * 5) & 0xffff;
    return at;
}

LOOP uint64_t reduce(uint64_t x, uint64_t by)
{
    for (int i = 0; i < TURNS; i++) {
        x %= by; // reduce stalls
        x += 0x7654321 + i;
    }
    return x;
}

static _Alignas(128) struct {
    uint64_t counts[32];
} tally;

LOOP void *add_locked(void *count)
{
    REPEAT
    for (int i = 0; i < TURNS; i++)
        __atomic_fetch_add((uint64_t *)count, 1, __ATOMIC_SEQ_CST); // add_locked stalls
    return NULL;
}

LOOP void *add_plainly(void *count)
{
    REPEAT
    for (int i = 0; i < TURNS; i++)
        ++*(volatile uint64_t *)count; // add_plainly stalls
    return NULL;
}

static cpu_set_t nth_cpu(int wanted)
{
    cpu_set_t allowed, one;
    sched_getaffinity(0, sizeof(allowed), &allowed);
    CPU_ZERO(&one);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && !wanted--)
            CPU_SET(cpu, &one);
    return one;
}

static void add_on_two_threads(void *(*add)(void *), int second_count, int second_cpu)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        cpu_set_t cpu = nth_cpu(i * second_cpu);
        pthread_attr_setaffinity_np(&attributes, sizeof(cpu), &cpu);
        if (pthread_create(&threads[i], &attributes, add, &tally.counts[1 + i * second_count]))
            exit(1);
    }
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

LOOP void spin(void)
{
    for (int i = 0; i < TURNS && !sink; i++)
        __builtin_ia32_pause(); // spin stalls
}

LOOP void churn(void)
{
    for (int i = 0; i < TURNS; i++)
        free(table = *(void *volatile *)&(void *){malloc(2000 + i % 999)}); // churn stalls
}

LOOP void trickle(int fd, size_t bytes)
{
    for (int i = 0; i < 1000; i++)
        sink = read(fd, table, bytes); // trickle stalls
}

LOOP void touch(void)
{
    char *fresh = mmap(NULL, 4 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(fresh, 4 << 20, MADV_NOHUGEPAGE);
    for (int i = 0; i < 4 << 20; i += 4096)
        fresh[i] = 1; // touch stalls
    munmap(fresh, 4 << 20);
}

// The table is touched before the loops, so that they do not pay for its faults.
static void make_table(size_t megabytes)
{
    size_t bytes = megabytes ? megabytes << 20 : 16 << 10;
    words = bytes / sizeof(*table);
    table = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(table, bytes, MADV_HUGEPAGE);
    for (size_t i = 0; i < words; i += 512)
        table[i] = 1;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    milliseconds = atoi(argv[2]);
    make_table(atoi(argv[3]));
    uint64_t seed = 0;
    int zeros = open("/dev/zero", O_RDONLY);
#define IS(name) (strcmp(argv[1], name) == 0)
    struct link *at = IS("walk") || IS("follow") ? make_ring() : NULL;
    // clang-format off
    if (IS("walk")) REPEAT at = walk(at);
    else if (IS("follow")) REPEAT at = follow(at);
    else if (IS("gather")) REPEAT sink = gather((uint8_t *)table, 8 * words - 1, seed += TURNS);
    else if (IS("scatter")) REPEAT scatter(table, words - 1, seed += TURNS);
    else if (IS("look_up")) REPEAT sink = look_up(table, words - 1, seed += TURNS);
    else if (IS("sweep")) REPEAT sink = sweep(table, words);
    else if (IS("digest")) REPEAT sink = digest((uint8_t *)&table[(seed += TURNS) % words], 8 * TURNS);
    else if (IS("dwell")) REPEAT sink = dwell(&table[mix(++seed) % (words / BLOCK) * BLOCK], 1);
    else if (IS("reduce")) REPEAT sink = reduce(sink, 1000003 + argc);
    else if (IS("neighbours")) add_on_two_threads(add_locked, 2, 1);
    else if (IS("plain_neighbours")) add_on_two_threads(add_plainly, 2, 1);
    else if (IS("one_count")) add_on_two_threads(add_locked, 0, 1);
    else if (IS("apart")) add_on_two_threads(add_locked, 16, 1);
    else if (IS("plain_apart")) add_on_two_threads(add_plainly, 16, 1);
    else if (IS("one_cpu")) add_on_two_threads(add_plainly, 2, 0);
    else if (IS("spin")) REPEAT spin();
    else if (IS("churn")) REPEAT churn();
    else if (IS("trickle")) REPEAT trickle(zeros, 3);
    else if (IS("pour")) REPEAT trickle(zeros, 16 << 10);
    else if (IS("touch")) REPEAT touch();
    else return 2;
    // clang-format on
}
