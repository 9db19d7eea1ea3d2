// Sorts through the C library for the same time in the main thread and in another.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/workloads/burn.h"

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static FRAME void *sort_words(void *unused)
{
    static char words[2000][8];
    for (double end = thread_ms() + 150; thread_ms() < end;) {
        for (int i = 0; i < 2000; i++)
            words[i][i % 7] = 'a' + (words[i / 2][0] + i * 7) % 26;
        qsort(words, 2000, sizeof(*words), by_text);
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    sort_words(NULL);
    return pthread_create(&thread, NULL, sort_words, NULL) || pthread_join(thread, NULL);
}
