// What a wait on one of a process's descriptors is a wait for. Each function sets the kind, the
// object and `awaits_work`.
#ifndef HP_SAMPLER_WAITS_DESCRIPTORS_H
#define HP_SAMPLER_WAITS_DESCRIPTORS_H

#include <poll.h>

#include "profile/event.h"
#include "sampler/waits/sockets.h"

enum {
    HP_REMEMBERED_EPOLLS = 64
};

// Zero knows nothing yet.
struct hp_descriptors {
    struct hp_sockets sockets;
    struct hp_epoll_memory {
        pid_t pid;
        int fd;
        int64_t fresh_until_ns;
        struct hp_polled_wait wait;
    } epolls[HP_REMEMBERED_EPOLLS];
};

void hp_describe_descriptor(struct hp_descriptors *known, pid_t pid, int fd, bool reads,
                            struct hp_polled_wait *out);

// `path` is relative to the descriptor `directory`, as for openat().
void hp_describe_path(pid_t pid, int directory, const char *path, struct hp_polled_wait *out);

// For any of several to become ready.
void hp_describe_poll(struct hp_descriptors *known, pid_t pid, const struct pollfd *watched,
                      size_t count, struct hp_polled_wait *out);
void hp_describe_epoll(struct hp_descriptors *known, pid_t pid, int fd, struct hp_polled_wait *out);

#endif
