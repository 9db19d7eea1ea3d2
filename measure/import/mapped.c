#include "measure/import/mapped.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/clock.h"

struct hp_mapped_state {
    int fd;
    int64_t mtime_ns;
    uint8_t start[512];
};

// No mapped byte is read under the lock, so the handler may take it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HP_VEC(struct guard {
    struct hp_cursor file;
    struct hp_mapped *owner;
}) guards;
static struct sigaction usual_action;

static void on_bus_error(int signal, siginfo_t *info, void *context)
{
    (void)context;
    HP_LOCK(&lock);
    HP_EACH (guard, guards) {
        const struct hp_cursor *file = &guard->file;
        if ((uintptr_t)info->si_addr - (uintptr_t)file->next < file->left &&
            mmap((void *)file->next, file->left, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                 -1, 0) != MAP_FAILED) {
            guard->owner->faulted = true;
            return;
        }
    }
    sigaction(signal, &usual_action, NULL);
    raise(signal);
}

static void catch_bus_errors(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              &usual_action);
}

// With `fd` not set.
static struct hp_error *look_at(int fd, struct hp_mapped_state *state, size_t *size)
{
    struct stat status;
    *state = (struct hp_mapped_state){0};
    if (fstat(fd, &status) || !S_ISREG(status.st_mode))
        return hp_error_create(HP_ERROR_FAILED, "it is not a regular file");
    if (pread(fd, state->start, sizeof(state->start), 0) < 0)
        return hp_error_from_errno(errno, "cannot read it");
    state->mtime_ns = hp_timespec_ns(status.st_mtim);
    *size = status.st_size;
    return NULL;
}

struct hp_error *hp_mapped_add(struct hp_mapped *mapped, int fd)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_bus_errors);
    struct hp_mapped_state state;
    size_t size = 0;
    HP_TRY(look_at(fd, &state, &size));
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    if (bytes == MAP_FAILED)
        return hp_error_from_errno(errno, "cannot map it");
    state.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    HP_PUSH(mapped->files, hp_cursor_over(bytes, size));
    HP_PUSH(mapped->states, state);
    HP_LOCK(&lock);
    HP_PUSH(guards, {hp_cursor_over(bytes, size), mapped});
    return state.fd < 0 ? hp_error_from_errno(errno, "cannot hold it open") : NULL;
}

struct hp_error *hp_mapped_check(const struct hp_mapped *mapped)
{
    for (size_t i = 0; i < mapped->files.count; i++) {
        const struct hp_mapped_state *old = &mapped->states.items[i];
        struct hp_mapped_state now;
        size_t size = 0, old_size = mapped->files.items[i].left;
        HP_TRY(look_at(old->fd, &now, &size));
        if (size < old_size || (size == old_size && now.mtime_ns != old->mtime_ns) ||
            memcmp(now.start, old->start, HP_MIN(old_size, sizeof(now.start))) != 0)
            return hp_error_hint(
                hp_error_create(HP_ERROR_FAILED, "it changed while it was being read"),
                "import it again once it is complete");
    }
    return mapped->faulted ? hp_error_from_errno(EIO, "cannot read all of it") : NULL;
}

void hp_mapped_deinit(struct hp_mapped *mapped)
{
    pthread_mutex_lock(&lock);
    HP_KEEP(guard, guards, guard->owner != mapped);
    pthread_mutex_unlock(&lock);
    HP_EACH (file, mapped->files)
        if (file->left)
            munmap((void *)file->next, file->left);
    HP_EACH (state, mapped->states)
        hp_close(&state->fd);
    free(mapped->files.items);
    free(mapped->states.items);
}
