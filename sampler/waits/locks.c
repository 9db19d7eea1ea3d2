// Offsets and values are those of glibc's and of Rust's locks on x86-64.
#include "sampler/waits/locks.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/remote.h"
#include "sampler/processes.h"

enum {
    CONTENDED = 2, // a mutex; with its lowest bit, glibc's read-write lock
    RUST_RWLOCK_WAITING = 1 << 30,
    MUTEX_OWNER_WORD = 2, // counting from the futex
    WRITER_WORD_FOR_WRITERS = 3,
    WRITER_WORD_FOR_READERS = 4,
};

static bool inherits_priority(const struct hp_blocked_call *call)
{
    int command = (int)call->arguments[1] & FUTEX_CMD_MASK;
    return command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
}

static bool is_sibling(const struct hp_blocked_call *call, uint32_t tid)
{
    HP_AUTO_FREE char *path = hp_format("/proc/%d/task/%u", call->pid, tid);
    return access(path, F_OK) == 0;
}

void hp_describe_futex(const struct hp_blocked_call *call, struct hp_polled_wait *out)
{
    int operation = (int)call->arguments[1];
    uint32_t expected = call->arguments[2];
    bool waits_plainly = (operation & FUTEX_CMD_MASK) == FUTEX_WAIT ||
                         (operation == FUTEX_WAIT_BITSET_PRIVATE && !call->arguments[3]);
    bool is_mutex = inherits_priority(call) || (waits_plainly && expected == CONTENDED);
    // The kernel clears a thread's id when it ends, and wakes those who wait for that.
    bool is_join =
        !(operation & FUTEX_PRIVATE_FLAG) && expected > CONTENDED + 1 && is_sibling(call, expected);
    out->is_futex = true;
    out->kind = is_mutex ? HP_WAIT_LOCK : is_join ? HP_WAIT_THREAD : HP_WAIT_CONDITION;
    out->may_be_lock = is_mutex || (expected & ~1U) == CONTENDED || expected >= RUST_RWLOCK_WAITING;
    if (out->may_be_lock)
        hp_find_futex_owner(call, out);
}

void hp_find_futex_owner(const struct hp_blocked_call *call, struct hp_polled_wait *out)
{
    uint32_t words[WRITER_WORD_FOR_READERS + 1] = {0};
    hp_peek(call->tid, call->arguments[0], words, sizeof(words));
    out->owner = inherits_priority(call) ? words[0] & FUTEX_TID_MASK : words[MUTEX_OWNER_WORD];
    // Smaller numbers are counts and flags.
    bool may_be_rwlock = (call->arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
    for (int word = WRITER_WORD_FOR_WRITERS;
         may_be_rwlock && out->owner <= 1 && word <= WRITER_WORD_FOR_READERS; word++)
        out->owner = words[word];
    if (out->owner == 1 && call->pid != 1)
        out->owner = 0;
}

// A holder's line is `1: FLOCK ADVISORY WRITE pid major:minor:inode start end`. Each of its waiters
// follows with `->` after the number.
void hp_find_file_lock_owner(const struct hp_blocked_call *call, struct hp_polled_wait *out)
{
    HP_AUTO_FREE char *link = hp_format("/proc/%d/fd/%d", call->pid, (int)call->arguments[0]);
    struct stat status;
    if (stat(link, &status) < 0)
        return;
    HP_AUTO_FREE char *locks = hp_read_file(NULL, "/proc/locks"),
                      *file = hp_format(":%ju ", (uintmax_t)status.st_ino);
    long holder = 0;
    for (char *rest = locks, *line; (line = strsep(&rest, "\n"));) {
        char *end = strstr(line, file);
        const char *space = end ? memrchr(line, ' ', end - line) : NULL;
        space = space ? memrchr(line, ' ', space - line) : NULL;
        long pid = space ? strtol(space, NULL, 10) : 0;
        if (!strstr(line, "->"))
            holder = pid;
        else if (pid == call->pid && holder > 0)
            break;
        holder = rest && *rest ? holder : 0;
    }
    struct hp_process_status process;
    if (holder <= 0 || !hp_process_read_status(holder, &process))
        return;
    snprintf(out->owner_name, sizeof(out->owner_name), "%.32s (pid %ld)", process.name, holder);
    HP_AUTO_VEC hp_pids threads = hp_process_threads(holder);
    out->owner = threads.count == 1 ? holder : 0;
}
