// `chase KB THOUSANDS`: takes so many steps through a table of that size, each depending on the
// last.
#include <stdint.h>
#include <stdlib.h>

struct line {
    _Alignas(64) uint32_t next;
};

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    uint32_t count = strtoul(argv[1], NULL, 10) * 1024 / sizeof(struct line), at = 0;
    struct line *table = aligned_alloc(sizeof(*table), count * sizeof(*table));
    if (!table)
        return 1;
    table[0].next = 0;
    uint64_t state = 1;
    for (uint32_t i = 1; i < count; i++) { // each joins the one cycle at a random place
        state = state * 6364136223846793005UL + 1;
        struct line *before = &table[(state >> 33) % i];
        table[i].next = before->next;
        before->next = i;
    }
    for (long steps = 1000 * strtol(argv[2], NULL, 10); steps > 0; steps--)
        at = table[at].next;
    free(table);
    return at >= count;
}
