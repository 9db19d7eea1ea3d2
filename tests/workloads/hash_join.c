// Joins two tables by a chained hash table. `hash_join BITS` builds it of 2^BITS rows.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct row {
    uint64_t key, price;
    struct row *next;
};

static uint64_t hash(uint64_t key)
{
    key *= 0xff51afd7ed558ccd;
    return key ^ key >> 32;
}

__attribute__((noinline)) void build(struct row **buckets, struct row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct row **bucket = &buckets[hash(3 * i) & (count - 1)];
        rows[i] = (struct row){3 * i, i % 100, *bucket};
        *bucket = &rows[i];
    }
}

__attribute__((noinline)) uint64_t probe(struct row *const *buckets, const uint64_t *keys,
                                         size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const struct row *row = buckets[hash(keys[i]) & (count - 1)];
        for (; row; row = row->next)
            if (row->key == keys[i])
                total += row->price;
    }
    return total;
}

int main(int argc, char **argv)
{
    size_t count = 1UL << (argc > 1 ? atoi(argv[1]) : 24);
    struct row **buckets = calloc(count, sizeof(*buckets)), *rows = calloc(count, sizeof(*rows));
    uint64_t *keys = calloc(count, sizeof(*keys));
    for (size_t i = 0; i < count; i++)
        keys[i] = hash(i + 1) & (2 * count - 1);
    build(buckets, rows, count);
    printf("%lu\n", probe(buckets, keys, count));
    free(buckets);
    free(rows);
    free(keys);
}
