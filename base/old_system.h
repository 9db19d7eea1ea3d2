// What glibc before 2.36 and kernel headers before 6.0 lack. Where they are that old, the build
// includes this before every source file.
#ifndef HP_BASE_OLD_SYSTEM_H
#define HP_BASE_OLD_SYSTEM_H

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PERF_FORMAT_LOST (1U << 4)

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

#ifndef STATX_MNT_ID
#define STATX_MNT_ID 0x1000U
#ifdef _LINUX_STAT_H // else glibc has declared the struct itself
#define stx_mnt_id __spare2[0]
#else
#define stx_mnt_id __statx_pad2[0]
#endif
#endif

#if !__GLIBC_PREREQ(2, 30)
static inline pid_t gettid(void)
{
    return syscall(SYS_gettid);
}

// A step of the calendar's clock meanwhile shortens or lengthens the wait.
static inline int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock,
                                         clockid_t clock, const struct timespec *until)
{
    const long second_ns = 1000000000;
    struct timespec now, end;
    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += until->tv_nsec - now.tv_nsec + second_ns;
    end.tv_sec += until->tv_sec - now.tv_sec - 1 + end.tv_nsec / second_ns;
    end.tv_nsec %= second_ns;
    return pthread_cond_timedwait(condition, lock, &end);
}
#endif

#if !__GLIBC_PREREQ(2, 32)
static inline const char *sigabbrev_np(int signal)
{
    extern const char *const sys_sigabbrev[NSIG];
    return signal > 0 && signal < NSIG ? sys_sigabbrev[signal] : NULL;
}

// hotprof sets no locale for messages.
#define sigdescr_np strsignal
#define strerrordesc_np strerror
#endif

#if !__GLIBC_PREREQ(2, 34)
// Closes each descriptor from `first` on, or with `actions` has a spawned process do so.
static inline int hp_close_from(posix_spawn_file_actions_t *actions, int first)
{
    DIR *open_ones = opendir("/proc/self/fd");
    if (!open_ones)
        return -1;
    for (const struct dirent *entry; (entry = readdir(open_ones));) {
        int fd = strtol(entry->d_name, NULL, 10);
        if (fd < first || fd == dirfd(open_ones))
            continue;
        if (actions)
            posix_spawn_file_actions_addclose(actions, fd);
        else
            close(fd);
    }
    return closedir(open_ones);
}

#define closefrom(first) hp_close_from(NULL, first)
#define posix_spawn_file_actions_addclosefrom_np hp_close_from
#endif

#if !__GLIBC_PREREQ(2, 36)
static inline uint32_t arc4random_uniform(uint32_t bound)
{
    uint64_t bits = 0;
    return getrandom(&bits, sizeof(bits), 0) > 0 && bound ? bits % bound : 0;
}
#endif

#endif
