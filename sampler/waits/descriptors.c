#include "sampler/waits/descriptors.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

enum {
    MOST_EXAMINED = 16,
    // Listing an epoll set holds its lock, so a list lasts for many times what it took.
    EPOLL_REST_FACTOR = 200,
};

// Never waits for a file server.
static enum hp_wait_kind kind_of_file(const char *path)
{
    struct statx status;
    if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC | AT_NO_AUTOMOUNT, STATX_TYPE, &status) < 0)
        return HP_WAIT_DISK;
    return S_ISFIFO(status.stx_mode)  ? HP_WAIT_PIPE
           : S_ISCHR(status.stx_mode) ? HP_WAIT_OTHER
                                      : HP_WAIT_DISK;
}

void hp_describe_descriptor(struct hp_descriptors *known, pid_t pid, int fd, bool reads,
                            struct hp_polled_wait *out)
{
    HP_AUTO_FREE char *link = hp_format("/proc/%d/fd/%d", pid, fd);
    char *object = out->object;
    ssize_t length = readlink(link, object, sizeof(out->object) - 1);
    object[HP_MAX(length, 0)] = '\0';
    if (*object == '/') {
        out->kind = kind_of_file(link);
        out->awaits_work =
            reads && (hp_starts_with(object, "/dev/pts/") || hp_starts_with(object, "/dev/tty"));
    } else if (hp_starts_with(object, "socket:[")) {
        const struct hp_socket *socket = hp_sockets_find(
            &known->sockets, pid, fd, strtoull(object + strlen("socket:["), NULL, 10));
        out->kind = HP_WAIT_SOCKET;
        out->awaits_work = socket && reads && (socket->listens || socket->was_accepted);
        if (socket && *socket->name)
            snprintf(object, sizeof(out->object), "%s", socket->name);
    } else {
        out->kind = hp_starts_with(object, "pipe:") ? HP_WAIT_PIPE
                    : strstr(object, "timerfd")     ? HP_WAIT_SLEEP
                    : strstr(object, "eventfd")     ? HP_WAIT_CONDITION
                                                    : HP_WAIT_OTHER;
        out->awaits_work = strstr(object, "signalfd") || strstr(object, "inotify");
    }
}

void hp_describe_path(pid_t pid, int directory, const char *path, struct hp_polled_wait *out)
{
    HP_AUTO_FREE char *reachable = *path == '/' ? hp_format("/proc/%d/root%s", pid, path)
                                   : directory == AT_FDCWD
                                       ? hp_format("/proc/%d/cwd/%s", pid, path)
                                       : hp_format("/proc/%d/fd/%d/%s", pid, directory, path);
    out->kind = kind_of_file(reachable);
    snprintf(out->object, sizeof(out->object), "%s", path);
}

// A set that holds a server's socket waits for work. Else its object is its only socket, or its
// only descriptor.
void hp_describe_poll(struct hp_descriptors *known, pid_t pid, const struct pollfd *watched,
                      size_t count, struct hp_polled_wait *out)
{
    out->kind = count ? HP_WAIT_POLL : HP_WAIT_SLEEP;
    for (size_t i = 0, sockets = 0; i < HP_MIN(count, MOST_EXAMINED) && !out->awaits_work; i++) {
        struct hp_polled_wait one = {0};
        hp_describe_descriptor(known, pid, watched[i].fd, watched[i].events & POLLIN, &one);
        if (count > 1 && one.kind != HP_WAIT_SOCKET)
            continue;
        out->awaits_work = one.awaits_work;
        snprintf(out->object, sizeof(out->object), "%s",
                 !sockets++ || one.awaits_work ? one.object : "");
    }
}

// Each member has a line `tfd: 5 events: 19 ...`, whose bits are those of poll().
void hp_describe_epoll(struct hp_descriptors *known, pid_t pid, int fd, struct hp_polled_wait *out)
{
    struct hp_epoll_memory *memory = &known->epolls[(pid * 7U + fd) % HP_REMEMBERED_EPOLLS];
    int64_t began_ns = hp_now_ns();
    if (memory->pid != pid || memory->fd != fd || began_ns >= memory->fresh_until_ns) {
        HP_AUTO_FREE char *text = hp_read_file(NULL, "/proc/%d/fdinfo/%d", pid, fd);
        *memory = (struct hp_epoll_memory){
            pid, fd, .fresh_until_ns = began_ns + EPOLL_REST_FACTOR * (hp_now_ns() - began_ns)};
        struct pollfd watched[MOST_EXAMINED];
        size_t count = 0;
        for (char *at = text; at && count < MOST_EXAMINED && (at = strstr(at, "tfd:"));) {
            watched[count].fd = strtol(at + strlen("tfd:"), &at, 10);
            at = strchrnul(at, ':');
            watched[count++].events = (short)strtoul(at + (*at == ':'), &at, 16);
        }
        hp_describe_poll(known, pid, watched, count, &memory->wait);
    }
    out->kind = HP_WAIT_POLL;
    out->awaits_work = memory->wait.awaits_work;
    memcpy(out->object, memory->wait.object, sizeof(out->object));
}
