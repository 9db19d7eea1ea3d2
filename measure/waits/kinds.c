#include "measure/waits/kinds.h"

#include "base/text.h"

enum {
    FUTEX = HP_WAIT_KIND_COUNT,
    // A lock's own code is this near the call; further out are its users.
    MOST_PURPOSE_FRAMES = 10,
};

struct clue {
    const char *part; // of a name; a leading '^' is its start, and a final '$' its end
    int kind;
};

// Of the kernel's functions, and of libc's.
static const struct clue calls[] = {
    {"futex", FUTEX},
    {"lll_lock_wait", FUTEX},
    {"nanosleep", HP_WAIT_SLEEP},
    {"pipe_read", HP_WAIT_PIPE},
    {"pipe_write", HP_WAIT_PIPE},
    {"^fifo_open", HP_WAIT_PIPE},
    {"^unix_", HP_WAIT_SOCKET},
    {"^tcp_", HP_WAIT_SOCKET},
    {"^inet_", HP_WAIT_SOCKET},
    {"^sock_", HP_WAIT_SOCKET},
    {"^sk_", HP_WAIT_SOCKET},
    {"accept$", HP_WAIT_SOCKET},
    {"accept4$", HP_WAIT_SOCKET},
    {"recv$", HP_WAIT_SOCKET},
    {"recvfrom$", HP_WAIT_SOCKET},
    {"recvmsg$", HP_WAIT_SOCKET},
    {"epoll_", HP_WAIT_POLL},
    {"poll$", HP_WAIT_POLL},
    {"select$", HP_WAIT_POLL},
    {"^do_wait$", HP_WAIT_CHILD},
    {"wait4$", HP_WAIT_CHILD},
    {"waitpid$", HP_WAIT_CHILD},
    {"^kernel_clone", HP_WAIT_CHILD},
    {"^locks_lock", HP_WAIT_LOCK},
    {"flock$", HP_WAIT_LOCK},
    {"fcntl_setlk", HP_WAIT_LOCK},
    {"semtimedop", HP_WAIT_LOCK},
    {"^io_schedule", HP_WAIT_DISK},
    {"fsync", HP_WAIT_DISK},
    {"fdatasync", HP_WAIT_DISK},
    {"^jbd2_", HP_WAIT_DISK},
    {"^ext4_", HP_WAIT_DISK},
    {"^xfs_", HP_WAIT_DISK},
    {"^btrfs_", HP_WAIT_DISK},
    {"^filemap_", HP_WAIT_DISK},
    {"^blk", HP_WAIT_DISK},
};

// Of libc's, C++'s, Rust's, Go's and PostgreSQL's functions, in lower case.
static const struct clue purposes[] = {
    {"lll_lock_wait", HP_WAIT_LOCK},
    {"mutex_lock", HP_WAIT_LOCK},
    {"mutex_timedlock", HP_WAIT_LOCK},
    {"mutex_clocklock", HP_WAIT_LOCK},
    {"mutex_cond_lock", HP_WAIT_LOCK},
    {"rwlock", HP_WAIT_LOCK},
    {"mutex::lock", HP_WAIT_LOCK},
    {"lock_contended", HP_WAIT_LOCK},
    {"^runtime.lock", HP_WAIT_LOCK},
    {"lockacquire", HP_WAIT_LOCK},
    {"waitonlock", HP_WAIT_LOCK},
    {"^procsleep$", HP_WAIT_LOCK},
    {"acquire_lock", HP_WAIT_LOCK},
    {"pthread_cond_", HP_WAIT_CONDITION},
    {"condition_variable", HP_WAIT_CONDITION},
    {"condvar", HP_WAIT_CONDITION},
    {"barrier_wait", HP_WAIT_CONDITION},
    {"pthread_join", HP_WAIT_THREAD},
    {"pthread_clockjoin", HP_WAIT_THREAD},
    {"pthread_timedjoin", HP_WAIT_THREAD},
    {"thread::join", HP_WAIT_THREAD},
    {"^pg_sleep$", HP_WAIT_SLEEP},
};

static bool has_part(const char *name, const char *part)
{
    bool at_start = *part == '^', at_end = hp_ends_with(part, "$");
    size_t length = strlen(part += at_start) - at_end, name_length = strlen(name);
    if (!at_start && !at_end)
        return strcasestr(name, part);
    return name_length >= length && (!at_start || !at_end || name_length == length) &&
           strncasecmp(at_start ? name : name + name_length - length, part, length) == 0;
}

static int kind_of(const char *name, const struct clue *clues, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (has_part(name, clues[i].part))
            return clues[i].kind;
    return HP_WAIT_OTHER;
}

static const struct hp_function *function_of(const struct hp_profile *profile, uint32_t frame)
{
    return &profile->functions.items[profile->frames.items[frame].function];
}

enum hp_wait_kind hp_wait_kind_by_call(const struct hp_profile *profile, uint32_t stack,
                                       bool *is_futex)
{
    HP_AUTO_VEC hp_index_vec frames = {0};
    hp_profile_expand(profile, stack, &frames);
    int kind = HP_WAIT_OTHER;
    HP_EACH (frame, frames) {
        const struct hp_function *function = function_of(profile, *frame);
        enum hp_module_kind module = profile->modules.items[function->module].kind;
        if (module != HP_MODULE_KERNEL && module != HP_MODULE_LIBRARY)
            break;
        if (hp_equal(function->name, "handle_mm_fault"))
            kind = HP_WAIT_PAGE_FAULT;
        kind = kind ? kind : kind_of(function->name, calls, HP_COUNT(calls));
    }
    *is_futex = kind == FUTEX;
    return *is_futex ? HP_WAIT_CONDITION : kind;
}

enum hp_wait_kind hp_wait_kind_by_purpose(const struct hp_profile *profile, uint32_t stack,
                                          enum hp_wait_kind kind, bool is_futex)
{
    HP_AUTO_VEC hp_index_vec frames = {0};
    if (is_futex || kind == HP_WAIT_POLL)
        hp_profile_expand(profile, stack, &frames);
    HP_KEEP(frame, frames,
            profile->modules.items[function_of(profile, *frame)->module].kind != HP_MODULE_KERNEL);
    for (size_t i = 0; i < HP_MIN(frames.count, MOST_PURPOSE_FRAMES); i++) {
        int purpose =
            kind_of(function_of(profile, frames.items[i])->name, purposes, HP_COUNT(purposes));
        if (purpose)
            return purpose;
    }
    return kind;
}
