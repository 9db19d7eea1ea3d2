// Scope guards. Initialise every guarded variable, and keep `goto` out of its function.
#ifndef HP_BASE_CLEANUP_H
#define HP_BASE_CLEANUP_H

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HP_MUST_USE __attribute__((warn_unused_result))
#define HP_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define HP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HP_MAX(a, b) ((a) > (b) ? (a) : (b))

// Lets `HP_AUTO(type) struct type *p` call `destroy`, which must accept NULL.
#define HP_DEFINE_CLEANUP(type, destroy)                                                           \
    static inline void type##_cleanup(struct type **pointer)                                       \
    {                                                                                              \
        destroy(*pointer);                                                                         \
    }
#define HP_AUTO(type) __attribute__((cleanup(type##_cleanup)))

// Guards a struct held by value, given its `deinit` function.
#define HP_SCOPED(deinit) __attribute__((cleanup(deinit)))

static inline void hp_free_cleanup(void *pointer)
{
    free(*(void **)pointer);
}
#define HP_AUTO_FREE __attribute__((cleanup(hp_free_cleanup)))

// Closes `*fd` unless it is negative, and leaves -1.
static inline void hp_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}
#define HP_AUTO_FD __attribute__((cleanup(hp_close)))

static inline void hp_file_cleanup(FILE **file)
{
    if (*file)
        fclose(*file);
}

// Yields a guarded pointer and clears the variable.
#define HP_MOVE(pointer)                                                                           \
    ({                                                                                             \
        __typeof__(pointer) moved_ = (pointer);                                                    \
        (pointer) = NULL;                                                                          \
        moved_;                                                                                    \
    })

static inline int hp_move_fd(int *fd)
{
    int moved = *fd;
    *fd = -1;
    return moved;
}

static inline void hp_unlock(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

// Holds the mutex to the end of the scope.
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define HP_LOCK(mutex)                                                                             \
    __attribute__((cleanup(hp_unlock), unused)) pthread_mutex_t *locked_ =                         \
        (pthread_mutex_lock(mutex), mutex)
// NOLINTEND(bugprone-macro-parentheses)

#endif
