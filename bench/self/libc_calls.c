// libc_calls SECONDS: formats, sorts and frees strings for that much CPU time, then prints the
// time. As with most programs, its samples fall in its own code, in the C library and in the
// kernel.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    COUNT = 20000
};

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    static char *texts[COUNT];
    for (double end = argc > 1 ? strtod(argv[1], NULL) : 0; cpu_seconds() < end;) {
        for (unsigned i = 0; i < COUNT; i++)
            if (asprintf(&texts[i], "%u %g", i * 2654435761U, i / 3.0) < 0)
                return 1;
        qsort(texts, COUNT, sizeof(*texts), by_text);
        for (unsigned i = 0; i < COUNT; i++)
            free(texts[i]);
    }
    printf("%f\n", cpu_seconds());
    return 0;
}
